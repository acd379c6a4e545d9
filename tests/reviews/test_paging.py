"""Pages of an item's reviews, what each review says of itself, and their order with no votes."""

import pytest

from streamer import Checkin, Deletion, Engine, Post, Vote
from streamer.reviews import items, unvoted

T, YEAR = 1_700_000_000, 365 * 86_400
LONG = "The handle stays cool, it boils a litre in three minutes, and the lid opens wide enough for cleaning."


@pytest.fixture
def engine():
    with Engine() as opened:
        yield opened


def post(id, text="Good kettle", **fields):
    return Post(**{"user": id, "item": "k", "id": id, "text": text, "stars": 4, "time": T} | fields)


@pytest.mark.parametrize("shortlist", [items.SHORTLIST, 5])
@pytest.mark.parametrize("method", ["default", "empathy", "votes"])
def test_pages_hold_every_review_once(engine, monkeypatch, shortlist, method):
    monkeypatch.setattr(items, "SHORTLIST", shortlist)
    monkeypatch.setattr(items, "EXTRA", 2)
    monkeypatch.setattr(items, "LEADING", 6)
    monkeypatch.setattr(unvoted, "REVIEWERS", shortlist)

    def assert_paged(ids):
        pages = [engine.reviews("k", "r", 4, method, offset) for offset in range(0, 52, 4)]
        reviews = [review for page in pages for review in page["reviews"]]
        assert sorted(review["id"] for review in reviews) == sorted(ids)
        assert {page["total"] for page in pages} == {len(ids)} == {engine.item("k")["reviews"]}
        assert reviews == engine.reviews("k", "r", 100, method)["reviews"]
        assert reviews == sorted(reviews, key=lambda review: -review["score"])

    posts = [post(f"p{n}", user=f"u{n % 30}", helpful=n % 7, time=T + n) for n in range(45)]
    engine.add([*posts, Post(user="x", item="k", stars=5), Checkin(user="u1", item="k")])
    engine.add([Vote(user="r", post="p3", value=1)])
    assert_paged([each.id for each in posts])
    engine.add([Deletion(user="u0"), post("late", user="u20")])
    assert_paged([each.id for each in posts if each.user != "u0"] + ["late"])


@pytest.mark.parametrize(
    "worse",
    [{"text": "Good"}, {"text": "good " * 300}, {"confidence": 0.2}, {"stars": None}, {"time": T - YEAR}],
    ids=["short", "repetitive", "unsure", "unread", "old"],
)
def test_with_no_votes_the_informative_confident_and_recent_lead_until_one_vote(engine, worse):
    engine.add([post("a", **{"text": LONG} | worse), post("b", LONG), post("c", **{"text": LONG} | worse)])
    assert engine.reviews("k")["reviews"][0]["id"] == "b"
    engine.add([Vote(user="r", post="c", value=1)])
    assert engine.reviews("k")["reviews"][0]["id"] == "c"


def test_a_review_says_when_where_its_stars_are_from_and_why_it_stands_there(engine):
    engine.add([post("a", helpful=2), post("b", "Awful", stars=None), post("c", "чайник", stars=None)])
    engine.add([Vote(user="r", post="a", value=1), Vote(user="s", post="b", value=-1)])

    def said(reader, *fields):
        return {
            each["id"]: [each[name] for name in fields] for each in engine.reviews("k", reader)["reviews"]
        }

    assert said("r", "source", "read", "helpful", "vote") == {
        "a": ["stars", True, 3, 1],
        "b": ["text", True, 0, 0],
        "c": ["text", False, 0, 0],
    }
    assert said("s", "vote", "reason")["b"] == [-1, "You voted against it"]
    assert said(None, "reason") == {
        "a": ["3 readers found it helpful"],
        "b": ["0 of 1 reader found it helpful"],
        "c": ["No votes yet, but it is among the newest"],
    }
    assert said(None, "time")["a"][0].startswith("2023-11-14T22:13:20")
