"""Values as data frames and database drivers give them, and mistakes in a method's arguments."""

from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import numpy as np
import pytest
from pydantic import ValidationError

from streamer import Checkin, Deletion, Engine, Item, Post, StreamerError, Vote
from streamer.engine.writes.intake import facts_of
from streamer.store.codec import encode

POST = {"user": "u", "item": "a", "stars": 4}


def stored(event):
    return [encode(fact) for fact in facts_of([event], [(1, 0, 1, 0)])]


@pytest.mark.parametrize(
    ("model", "field", "value", "meant"),
    [
        (Post, "user", np.int64(1), 1),
        (Post, "user", np.uint64(2**63 + 1), 2**63 + 1),
        (Post, "user", np.str_("ann"), "ann"),
        (Post, "item", UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        (Post, "id", Decimal("12345678901234567890123"), "12345678901234567890123"),
        (Post, "stars", np.int8(4), 4),
        (Post, "stars", np.float32(4.1), 4.1),
        (Post, "stars", np.longdouble(4.5), 4.5),
        (Post, "stars", Decimal("4.5"), 4.5),
        (Post, "confidence", np.float64(0.5), 0.5),
        (Post, "text", np.str_("good"), "good"),
        (Post, "helpful", np.array([3, 4]), 3),
        (Post, "time", np.int64(1_700_000_000), 1_700_000_000),
        (Post, "time", date(2024, 3, 1), "2024-03-01"),
        (Post, "time", np.datetime64("2024-03-01"), "2024-03-01"),
        (Post, "time", np.datetime64("2024-03-01T10:00:00.123456789"), "2024-03-01T10:00:00.123456"),
        (Post, "time", datetime(2024, 3, 1, tzinfo=timezone(timedelta(hours=2))), "2024-02-29T22:00"),
        (Checkin, "count", np.float64(2), 2),
        (Checkin, "action", np.str_("view"), "view"),
        (Vote, "value", np.int64(-1), -1),
        (Item, "hidden", np.True_, True),
        (Item, "categories", np.array(["x", "y"]), ["x", "y"]),
        (Item, "categories", [np.int64(1), UUID(int=0)], [1, str(UUID(int=0))]),
    ],
)
def test_a_value_is_stored_as_the_built_in_one_that_it_stands_for(model, field, value, meant):
    usual = POST | {"post": "1"}
    assert stored(model(**usual | {field: value})) == stored(model(**usual | {field: meant}))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("user", np.True_),
        ("user", np.float64(1)),
        ("user", np.nan),
        ("user", Decimal("1.5")),
        ("user", Decimal("1e999999999")),
        ("stars", np.True_),
        ("stars", Decimal("Infinity")),
        ("stars", np.array([4, 5])),
        ("time", np.timedelta64(1_700_000_000, "ns")),
        ("time", np.datetime64("20000-01-01")),
    ],
)
def test_a_value_of_the_wrong_kind_is_still_refused(field, value):
    with pytest.raises(ValidationError, match=field):
        Post(**POST | {field: value})


@pytest.mark.parametrize("missing", [np.nan, np.float32("nan"), np.datetime64("NaT", "s"), Decimal("NaN")])
def test_a_missing_value_is_left_out_but_never_widens_a_deletion(missing):
    def left_out(model, given, optional):
        return model(**given, **dict.fromkeys(optional.split(), missing)) == model(**given)

    assert left_out(Post, POST, "text confidence helpful id time")
    assert left_out(Post, {"user": "u", "item": "a", "text": "good"}, "stars")
    assert left_out(Checkin, {"user": "u", "item": "a"}, "action count")
    assert left_out(Item, {"item": "a"}, "title categories lat lon hidden")
    with pytest.raises(ValidationError, match="post"):
        Deletion(user="u", post=missing)


@pytest.mark.parametrize("spell", [int, np.int64, Decimal, np.str_])
def test_every_method_takes_ids_as_events_do(engine, spell):
    pairs = [(1, 10), (2, 10), (2, 20), (2, 30)]
    engine.add(Post(user=user, item=item, stars=5, text="good") for user, item in pairs)

    def answers(id_, k):
        return (
            engine.recommend(id_(1), k=k, exclude=id_(30), reviews=1)["items"],
            engine.predict(zip([id_(1)], [id_(20)], strict=True)),
            engine.neighbors(id_(1)),
            engine.reviews(id_(10), id_(1), k),
            engine.similar(id_(10), id_(1), k),
            engine.explain(id_(1), id_(20)),
            engine.profile(id_(1), k),
        )

    expected = answers(str, 5)
    assert [entry["item"] for entry in expected[0]] == ["20"]
    assert repr(answers(spell, np.int64(5))) == repr(expected)


def test_methods_take_arrays(engine):
    assert engine.predict(np.array([[1, 10]])) == engine.predict([("1", "10")])
    assert engine.score(np.array(["good"])) == engine.score(["good"])


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda engine: engine.recommend(1.5), "user is not an id"),
        (lambda engine: engine.recommend("u", 5), "query is not a Query"),
        (lambda engine: engine.explain("u", 1.5), "item is not an id"),
        (lambda engine: engine.predict(("ab", "cd")), "pair is not a user and an item"),
        (lambda engine: engine.predict(None), "pairs is not a list"),
        (lambda engine: engine.neighbors(["u"]), "user is not an id"),
        (lambda engine: engine.reviews("a", k=-1), "k should be"),
        (lambda engine: engine.reviews("a", method=None), "no review method"),
        (lambda engine: engine.similar("a", reader=""), "reader is an empty id"),
        (lambda engine: engine.profile("u", "all"), "limit should be"),
        (lambda engine: engine.score("good"), "texts is not a list"),
        (lambda engine: engine.score([None]), "text should be"),
        (lambda engine: engine.add(Post(**POST)), "events is not a list"),
        (lambda engine: engine.add([Post(**POST), POST]), "events holds a dict"),
        (lambda engine: engine.configure(version="last"), "version should be"),
        (lambda engine: engine.configure(converter=[]), "converter should be"),
        (lambda engine: engine.configure(lexicon=5), "lexicon"),
        (lambda engine: Engine(5), "data"),
    ],
)
def test_a_bad_argument_is_named_and_the_engine_goes_on(engine, call, said):
    with pytest.raises(StreamerError, match=said):
        call(engine)
    engine.add([Post(**POST | {"item": "b"})])
    assert engine.status()["posts"] == 1


def test_a_closed_engine_says_so(engine):
    engine.close()
    with pytest.raises(StreamerError, match="closed"):
        engine.reviews("a")
