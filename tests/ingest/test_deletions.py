"""No record that is meant to erase one post erases more."""

import pytest
from pydantic import ValidationError

from streamer.errors import RefusedError
from streamer.events import Deletion, Post, Vote
from streamer.ingest import Layout
from streamer.ingest.sources import own_flags


@pytest.mark.parametrize(
    ("record", "flags", "named"),
    [
        ({"user_id": "a", "reviewUuid": "r1"}, {}, "'reviewUuid'"),
        ({"user": "a", "reviewUuid": None}, {}, "'reviewUuid'"),
        ({"item": "i", "written_by": "a"}, {}, "'written_by'"),
        ({"user": "a", "post_id": None, "review_id": "r1"}, {}, "'review_id'"),
        ({"by": {"id": "a", "review": "r1"}}, {"mapping": {"user": "by.id"}}, "'by.review'"),
        ({"user": "a", "post": "r1"}, {"mapping": {"id": "uuid"}}, "'post'"),
        ({"user": "a", "post": None}, {}, "post is empty"),
        ({"user": "a", "review_id": ""}, {}, "post is an empty id"),
        ({"user": None, "item": "i"}, {}, "user is empty"),
        ({"user": "a", "item": None}, {}, "item is empty"),
        ({"user": "a", "uuid": None}, {"mapping": {"id": "uuid"}}, "post is empty"),
        ({"user": "a", "review": {}}, {"mapping": {"post": "review.id"}}, "post is empty"),
        ({"user": "a", "review": "r1"}, {"mapping": {"post": "review.id"}}, "post is empty"),
        ({}, {"fixed": {"item": "app"}}, "a deletion names"),
    ],
)
def test_a_field_that_is_unknown_or_empty_refuses_the_deletion_by_name(record, flags, named):
    with pytest.raises(RefusedError, match=named):
        Layout(Deletion, **flags).read(record)


@pytest.mark.parametrize(("field", "value"), [("review", "r1"), ("post", None)])
def test_from_python_it_is_refused_too(field, value):
    with pytest.raises(ValidationError, match=field):
        Deletion(user="a", **{field: value})


def test_a_source_can_name_fields_to_ignore():
    layout = Layout(Deletion, mapping={"user": "by.id"}, ignore=["Reason", "by.name"])
    assert layout.read({"by": {"id": "a", "name": "Ann"}, "reason": "asked", "time": None}) == Deletion(
        user="a"
    )


def test_the_id_that_sources_share_is_a_deletions_post():
    flags = {"mapping": {"id": "reviewUuid", "text": "said"}, "fixed": {}}
    post, deletion, vote = (
        Layout(model, **own_flags(model, [Post, Deletion, Vote], **flags)) for model in (Post, Deletion, Vote)
    )
    assert post.read({"user": "a", "item": "i", "said": "Good", "reviewUuid": "r1"}).id == "r1"
    assert deletion.read({"user_id": "a", "reviewUuid": "r1"}) == Deletion(user="a", post="r1")
    assert deletion.read({"user_id": "a"}) == Deletion(user="a")
    assert vote.fields.mapping == {}


def test_a_deletion_that_is_written_out_can_be_read_again():
    assert Layout(Deletion).read(Deletion(user="a").model_dump(mode="json")) == Deletion(user="a")
