import pytest

from streamer.errors import RefusedError, StreamerError
from streamer.events import MODELS, Interaction, Post
from streamer.ingest import Layout, parse_json
from streamer.ingest.mapping import MAX_IGNORED_NAMES
from streamer.ingest.names import names_of

POST = {"user": "u", "item": "i", "stars": 4}


@pytest.mark.parametrize("name", ["user", "USER", "user_id", "userId", "User ID", "reviewerID", "author-id"])
def test_a_usual_name_is_read_in_any_spelling(name):
    assert Layout(Post).read({name: "u", "asin": "i", "overall": 4}) == Post(**POST)


@pytest.mark.parametrize("model", MODELS.values())
def test_no_name_stands_for_two_fields_of_one_event(model):
    names = [name for field in model.model_fields for name in set(names_of(model.__name__, field))]
    assert len(names) == len(set(names))


def test_only_the_best_name_counts_even_if_it_is_null():
    layout = Layout(Post)
    post = layout.read(
        {"user": "u", "asin": "v", "parent_asin": "i", "text": "ok", "stars": None, "score": 1}
    )
    assert (post.item, post.stars, layout.ignored) == ("i", None, {"asin", "score"})


def test_a_mapped_column_does_not_also_fill_the_field_it_usually_names():
    post = Layout(Post, mapping={"helpful": "score"}).read(
        {"user": "u", "item": "i", "text": "ok", "score": 3}
    )
    assert (post.helpful, post.stars) == (3, None)


def test_a_path_that_leads_nowhere_counts_as_absent():
    with pytest.raises(RefusedError, match="has no user"):
        Layout(Post, mapping={"user": "by.id"}).read(POST | {"by": "text"})


def test_a_fixed_value_overrides_the_record():
    assert (
        Layout(Interaction, fixed={"kind": "Friend"}).read({"from": 1, "to": 2, "kind": "like"}).kind
        == "friend"
    )


def test_a_scale_maps_its_ends_to_one_and_five_and_refuses_the_rest():
    layout = Layout(Post, scale=(0, 10))
    assert [layout.read(POST | {"stars": stars}).stars for stars in (0, "5", 10)] == [1, 3, 5]
    with pytest.raises(RefusedError, match="off the scale of 0 to 10"):
        layout.read(POST | {"stars": 11})


@pytest.mark.parametrize(
    ("flags", "said"), [({"mapping": {"usr": "a"}}, "no field 'usr'"), ({"scale": (5, 1)}, "lowest")]
)
def test_a_layout_that_cannot_work_is_an_error(flags, said):
    with pytest.raises(StreamerError, match=said):
        Layout(Post, **flags)


def test_endless_new_names_do_not_grow_the_ignored_set():
    layout = Layout(Post)
    for n in range(2 * MAX_IGNORED_NAMES):
        layout.read(POST | {f"extra{n}": 1})
    assert len(layout.ignored) == MAX_IGNORED_NAMES


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'"' + b"x" * 1_000_000 + b'"', "too large"),
        ('"' + "é" * 500_000 + '"', "too large"),
        (b"[" * 9_000, "not JSON"),
        (b'"\xff"', "not JSON"),
    ],
    ids=["bytes", "characters", "nesting", "not utf-8"],
)
def test_a_record_past_a_limit_is_not_parsed(data, cause):
    with pytest.raises(RefusedError, match=cause):
        parse_json(data)
