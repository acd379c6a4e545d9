import pytest

from streamer.errors import RefusedError
from streamer.events import Checkin
from streamer.ingest import Layout

VISIT = {"user": "u", "item": "i"}


@pytest.mark.parametrize(
    ("fields", "action"),
    [
        ({}, "visit"),
        ({"action": "Purchase"}, "purchase"),
        ({"action": "buy"}, "purchase"),
        ({"type": "DISLIKE"}, "dismiss"),
        ({"event": "addToCart"}, "cart"),
        ({"event_type": "like"}, "save"),
        ({"type": "track", "event": "Product Viewed"}, "view"),
        ({"event": "item_returned"}, "return"),
        ({"event": "Order Returned"}, "return"),
        ({"event": "itemDismissed"}, "dismiss"),
        ({"event": "MARKED_NOT_INTERESTED"}, "dismiss"),
        ({"event_type": "downvote"}, "dismiss"),
        ({"event_type": "reject"}, "dismiss"),
        ({"event": "view_product"}, "view"),
        ({"event": "cart.viewed"}, "view"),
        ({"type": "review"}, "visit"),
        ({"type": "restaurant"}, "visit"),
        ({"type": ["a"], "event": 7}, "visit"),
        ({"action": "click", "type": "buy"}, "click"),
    ],
)
def test_an_action_is_read_from_a_record_and_from_python_alike(fields, action):
    assert Layout(Checkin).read(VISIT | fields).action == Checkin(**VISIT, **fields).action == action


@pytest.mark.parametrize(
    "fields",
    [
        {"action": "teleport"},
        {"EventType": "remove_from_cart"},
        {"event": "item_unliked"},
        {"event": "not liked"},
    ],
)
def test_an_unknown_action_or_one_that_is_taken_back_is_refused_by_name(fields):
    with pytest.raises(RefusedError, match=f"action should be .*{next(iter(fields.values()))}"):
        Layout(Checkin).read(VISIT | fields)


def test_a_type_that_holds_no_action_is_listed_as_ignored():
    layout = Layout(Checkin)
    layout.read(VISIT | {"type": "restaurant", "event": "view"})
    assert layout.ignored == {"type"}
