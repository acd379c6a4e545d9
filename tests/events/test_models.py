import pytest

from streamer.errors import RefusedError
from streamer.events import Checkin, Deletion, Item, Post, Query, Request, Vote
from streamer.events.fields import read_time
from streamer.ingest import Layout
from streamer.units import DAY, SECOND, now

POST = {"user": "u", "item": "i", "stars": 4}


@pytest.mark.parametrize(
    ("model", "record", "field", "value"),
    [
        (Post, POST | {"user": "é" * 128}, "user", "é" * 128),
        (Post, POST | {"text": "x" * 100_000}, "text", "x" * 100_000),
        (Post, POST | {"helpful": [2, 9]}, "helpful", 2),
        (Post, POST | {"helpful": "1,234"}, "helpful", 1234),
        (Checkin, POST | {"count": "2.0"}, "count", 2),
        (Item, {"item": "i", "description": ["Blue.", "", "Steel."]}, "description", "Blue.\nSteel."),
        (Item, {"item": "i", "image": [{"src": "/a.png"}, {"src": "/b.png"}]}, "image", "/a.png"),
        (Item, {"item": "i", "image": []}, "image", None),
        (Item, {"item": "i", "aliases": "@kettle|#kettle"}, "aliases", ["@kettle", "#kettle"]),
        (Item, {"item": "i", "categories": "Food, Bars,Food"}, "categories", ["Food", "Bars"]),
        (Item, {"item": "i", "categories": "Tea, Coffee|Food"}, "categories", ["Tea, Coffee", "Food"]),
        (Item, {"item": "i", "categories": '["Tea", 7]'}, "categories", ["Tea", "7"]),
        (Deletion, {"user": "u", "post": 7}, "post", "7"),
        (Query, {"k": 1000}, "k", 1000),
        (Query, {"near": "40.7, -74"}, "near", (40.7, -74)),
        (Query, {"exclude": 7}, "exclude", ("7",)),
        (Request, {"id": 1, "user_id": 2}, "k", 10),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_value_within_the_rules_is_kept(model, record, field, value):
    assert getattr(Layout(model).read(record), field) == value


@pytest.mark.parametrize(
    ("model", "record", "cause"),
    [
        (Post, POST | {"user": "é" * 129}, "user is too long"),
        (Post, POST | {"user": 4.5}, "user is not an id"),
        (Post, POST | {"user": True}, "user is not an id"),
        (Post, POST | {"text": "x" * 100_001}, "text is too long"),
        (Post, POST | {"stars": "1e999"}, "stars is not a number"),
        (Post, POST | {"stars": None, "text": "ok", "confidence": 1}, "confidence goes with stars"),
        (Checkin, POST | {"count": 0}, "count"),
        (Checkin, POST | {"count": 1.5}, "count"),
        (Vote, {"user": "u", "post": "p", "value": 2}, "value"),
        (Item, {"item": "i", "lat": 1}, "lat and lon go together"),
        (Item, {"item": "i", "lat": 91, "lon": 0}, "lat"),
        (Item, {"item": "i", "categories": '["a", ' + "[" * 9_000}, "categories"),
        (Deletion, {}, "a deletion names"),
        (Deletion, {"user": "u", "item": "i"}, "a deletion names"),
        (Deletion, {"post": "p"}, "a deletion names"),
        (Query, {"k": 1001}, "k should be"),
        (Query, {"k": 0}, "k should be"),
        (Query, {"method": "magic"}, "method should be"),
        (Query, {"near": "40.7"}, "near is not a latitude"),
        (Query, {"within_km": 5}, "within_km needs near"),
        (Request, {"user": "u"}, "has no id"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_value_outside_the_rules_is_refused_by_its_field(model, record, cause):
    with pytest.raises(RefusedError) as caught:
        Layout(model).read(record)
    assert cause in caught.value.cause


@pytest.mark.parametrize(
    "time",
    [
        1_700_000_000,
        1.7e9,
        "1700000000",
        1_700_000_000_000,
        "2023-11-14T22:13:20Z",
        "2023-11-15T03:43:20+05:30",
    ],
)
def test_each_spelling_of_an_instant_gives_the_same_time(time):
    assert read_time(time) == 1_700_000_000 * SECOND


@pytest.mark.parametrize("time", [2014, 201402, 20140228, "20140228", 201402281305, 20140228130500])
def test_digits_that_could_be_a_date_are_ambiguous(time):
    with pytest.raises(ValueError, match="ambiguous"):
        read_time(time)


def test_a_time_may_be_up_to_a_day_ahead():
    soon = (now() + DAY // 2) // SECOND
    assert read_time(soon) == soon * SECOND
    with pytest.raises(ValueError, match="future"):
        read_time(soon + DAY // SECOND)
