import time

import pytest

from streamer.engine import Engine
from streamer.evaluate.data import gather
from streamer.evaluate.erasing import stored_facts
from streamer.events import Checkin, Deletion, Interaction, Item, Post, Vote

START = 1_700_000_000
AHEAD = int(time.time()) + 3_600
EVENTS = [
    Post(user="ann", item="cafe", id="old", text="Lovely coffee", time=START),
    Post(user="ann", item="bar", id="new", text="Too loud", stars=2, time=START + 10),
    Post(user="ann", item="inn", id="ahead", stars=5, time=AHEAD),
    Post(user="bob", item="cafe", id="undated", text="Good cake"),
    Checkin(user="bob", item="bar", id="visit", time=START),
    Interaction(user="bob", to="ann", id="tie", time=START),
    Vote(user="ann", post="undated", value=1, time=START),
    Item(item="cafe", title="The Cafe"),
]
ALL = {"old", "new", "ahead", "undated", "visit", "tie", "vote", "title"}


def names(data):
    found = {fact.id for fact in data.posts + data.interactions} | {fact.field for fact in data.items}
    assert {review.id for review in data.reviews} == found & {"old", "new", "undated"}
    return found | {"vote" for _ in data.votes}


@pytest.mark.parametrize(
    ("deletion", "gone"),
    [
        (Deletion(user="ann"), {"old", "new", "ahead", "tie", "vote"}),
        (Deletion(user="ann", time=START + 5), {"old", "tie", "vote"}),
        (Deletion(user="ann", post="new"), {"new"}),
        (Deletion(item="cafe"), {"old", "undated", "title"}),
        (Deletion(user="nobody"), set()),
    ],
)
def test_a_deletion_among_the_files_erases_what_it_does_in_an_engine(deletion, gone):
    with Engine() as engine:
        engine.add(EVENTS)
        before = list(stored_facts(engine.folder))
        engine.add([deletion])
        after = list(stored_facts(engine.folder))
    files = [[[event]] for event in EVENTS]
    assert names(gather([*files, [[deletion]]])) == ALL - gone
    assert names(gather([[before], [[deletion]]])) == ALL - gone
    assert names(gather([[after]])) == ALL - gone


def test_a_dumps_deletion_erases_from_a_file_that_follows_it():
    with Engine() as engine:
        engine.add([Deletion(user="bob")])
        dumped = list(stored_facts(engine.folder))
    assert names(gather([[dumped], [EVENTS]])) == ALL - {"undated", "visit", "tie"}


def test_an_item_keeps_its_description_with_no_feedback_but_is_never_hidden():
    files = [
        [EVENTS[:5]],
        [[Item(item=item, title="A name", hidden=True) for item in ("cafe", "inn", "new")]],
    ]
    assert [(fact.item, fact.field) for fact in gather(files).items] == [
        (item, "title") for item in ("cafe", "inn", "new")
    ]
    assert [fact.item for fact in gather(files, min_item_ratings=2).items] == ["cafe"]
