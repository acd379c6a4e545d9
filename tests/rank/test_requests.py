"""Reasons, visitors, candidates, business rules, trending and similar items, seen through the engine."""

from collections import Counter

import pytest

from streamer import Checkin, Deletion, Engine, Interaction, Item, Post, Vote
from streamer.errors import StreamerError
from streamer.sample import Community

USER = "user-1"
every_method = pytest.mark.parametrize("method", ["default", "paper", "plain"])


@pytest.fixture
def engine():
    with Engine() as opened:
        yield opened


@pytest.fixture(scope="module")
def town():
    community = Community(users=100, items=90)
    with Engine() as opened:
        opened.add([*community.catalogue(), *community.history(1_500)], sync=False)
        yield opened


def names(answer):
    return [entry["item"] for entry in answer["items"]]


def entry_for(item, answer):
    return next(entry for entry in answer["items"] if entry["item"] == item)


def fans(*items, count=4, stars=5):
    return [Post(user=f"{items[0]}-fan-{n}", item=item, stars=stars) for n in range(count) for item in items]


def mutual(*friends):
    pairs = [pair for friend in friends for pair in (("ann", friend), (friend, "ann"))]
    return [Interaction(user=user, to=to, kind="friend") for user, to in pairs]


@pytest.mark.parametrize(
    ("event", "said"),
    [
        (Post(user="ann", item="kettle", stars=5), "you liked"),
        (Post(user="ann", item="kettle", stars=3), "you reviewed"),
        (Checkin(user="ann", item="kettle"), "you visited"),
        (Checkin(user="ann", item="kettle", action="purchase"), "you bought"),
        (Checkin(user="ann", item="kettle", action="view"), "you viewed"),
    ],
)
def test_a_reason_says_what_the_user_really_did(engine, event, said):
    engine.add([Item(item="kettle", title="Blue {Kettle}"), *fans("kettle", "mug"), event])
    assert entry_for("mug", engine.recommend("ann"))["reason"] == f"Because {said} Blue {{Kettle}}"


@every_method
def test_only_friends_who_liked_an_item_are_said_to(engine, method):
    stars = {"bob": 5, "cy": 4, "di": 3.2, "ed": 1}
    engine.add([*mutual(*stars), *(Post(user=user, item="mug", stars=n) for user, n in stars.items())])
    assert entry_for("mug", engine.recommend("ann", method=method))["reason"] == "2 friends liked it"


def test_one_friends_visit_is_no_reason_but_two_are(engine):
    engine.add([*mutual("bob", "cy"), Checkin(user="bob", item="clinic")])
    assert entry_for("clinic", engine.recommend("ann"))["reason"] == "More to discover"
    engine.add([Checkin(user="cy", item="clinic")])
    assert entry_for("clinic", engine.recommend("ann"))["reason"] == "2 friends chose it"


def test_only_a_liked_item_is_called_trending_and_an_unrated_one_has_no_stars(engine):
    engine.add(Item(item=item, title=item, categories=["Home", "Kitchen"]) for item in ("hit", "flop", "new"))
    engine.add(fans("hit") + fans("flop", stars=1))
    found = engine.trending(category="KITCHEN")["items"]
    assert [(each["item"], each["reason"], each["stars"] is None) for each in found] == [
        ("hit", "Trending in Kitchen", False),
        ("flop", "More in Kitchen", False),
        ("new", "New in Kitchen", True),
    ]


def test_a_history_brings_a_list_counts_as_seen_and_stores_nothing(engine):
    engine.add(fans("kettle", "mug") + fans("saw", "drill", count=9))
    users, answer = engine.users(), engine.recommend(history=["never-heard-of", "kettle"])
    assert (answer["user"], names(answer)[0]) == (None, "mug")
    assert answer["items"][0]["reason"] == "Because of your interest in kettle"
    assert "kettle" not in names(answer)
    assert "kettle" in names(engine.recommend(history=["kettle"], include_seen=True))
    assert engine.users() == users


def test_a_long_history_adds_to_a_users_own(town):
    everything = names(town.recommend(k=1000))
    listed = names(town.recommend(USER, history=everything[:60] * 2, k=1000))
    assert set(listed) == set(names(town.recommend(USER, k=1000))) - set(everything[:60]) != set()


@every_method
@pytest.mark.parametrize("user", [USER, None])
def test_candidates_keep_the_lists_order_with_unknown_ones_last(town, method, user):
    top = names(town.recommend(user, method=method, k=12))
    asked = {"method": method, "candidates": ["z", *reversed(top), "a", top[0]]}
    assert names(town.recommend(user, **asked)) == [*top, "z", "a"]
    pages = [names(town.recommend(user, k=5, offset=offset, **asked)) for offset in (0, 5, 10, 13, 15)]
    assert pages == [top[:5], top[5:10], [*top[10:], "z", "a"], ["a"], []]
    assert names(town.recommend(user, method=method, candidates=[])) == []


def test_candidates_lose_only_what_is_hidden_or_dismissed_and_an_erased_one_is_unknown(engine):
    engine.add(fans("seen", "dismissed", "hidden", "erased") + fans("unmet", count=1))
    engine.add(
        [Post(user="ann", item="seen", stars=5), Checkin(user="ann", item="dismissed", action="dismiss")]
    )
    engine.add([Item(item="hidden", hidden=True), Deletion(item="erased")])
    answer = engine.recommend("ann", candidates=["x", "erased", "hidden", "dismissed", "unmet", "seen"])
    assert (set(names(answer)[:2]), names(answer)[2:]) == ({"seen", "unmet"}, ["x", "erased"])
    assert entry_for("unmet", answer)["score"] > 2


@every_method
@pytest.mark.parametrize(
    "rules",
    [
        {"max_per_category": 4},
        {"boost": {"ramen": 5, "cafe": 0.3}},
        {"boost": "tacos:9", "max_per_category": 6},
    ],
    ids=str,
)
def test_pages_under_business_rules_are_slices_of_one_order(town, method, rules):
    whole = town.recommend(USER, method=method, k=1000, **rules)["items"]
    pages = [town.recommend(USER, method=method, k=3, offset=at, **rules)["items"] for at in range(0, 30, 3)]
    assert [entry for page in pages for entry in page] == whole[:30]
    assert whole == sorted(whole, key=lambda entry: -entry["score"])
    counts = Counter(name for entry in whole for name in entry["categories"])
    assert max(counts.values()) == rules.get("max_per_category", max(counts.values()))


def test_a_category_is_boosted_or_left_out_in_any_letter_case(town):
    def places(**rules):
        listed = town.recommend(USER, k=1000, **rules)["items"]
        return [place for place, entry in enumerate(listed) if "ramen" in entry["categories"]]

    assert sum(places(boost={"RAMEN": 3})) < sum(places()) < sum(places(boost={"Ramen": 0.3}))
    assert places(exclude_category="Ramen") == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"history": ["a"] * 1001}, "history"),
        ({"candidates": ["a"] * 1001}, "candidates"),
        ({"candidates": ["a", " "]}, "empty id"),
        ({"history": ["a"], "method": "paper"}, "default method"),
        ({"boost": "cafe"}, "Kitchen:2"),
        ({"boost": {"cafe": 101}}, "boost"),
        ({"boost": {str(n): 2 for n in range(101)}}, "boost"),
        ({"max_per_category": 0}, "max_per_category"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(town, options, cause):
    with pytest.raises(StreamerError, match=cause):
        town.recommend(USER, **options)


def test_similar_items_are_alike_or_taken_together_and_never_just_bestsellers(engine):
    titles = {
        "kettle": "Blue steel kettle",
        "new": "Red steel kettle",
        "hit": "Chess",
        "flop": "Blue steel kettle",
    }
    engine.add(Item(item=item, title=title, categories=[title.split()[-1]]) for item, title in titles.items())
    engine.add(fans("kettle", "mug") + fans("hit", count=50) + fans("flop", stars=1))
    answer = engine.similar("kettle")
    assert (set(names(answer)[:2]), names(answer)[2:]) == ({"new", "mug"}, ["flop"])
    assert entry_for("new", answer)["reason"] == "Similar to Blue steel kettle"
    assert names(engine.similar("new")) == ["kettle", "flop"]
    assert names(engine.similar("kettle", method="paper")) == ["mug"]
    for method in ("default", "paper"):
        assert names(engine.similar("kettle", method=method, exclude="mug", exclude_category="Kettle")) == []


def test_a_readers_trust_in_a_reviewer_lifts_that_reviewers_items(engine):
    for user, item in ("bob", "a"), ("cy", "b"):
        engine.add([Post(user=user, item="book", text="Fine", stars=5, id=user, time=1_700_000_000)])
        engine.add([Post(user=user, item=item, stars=5, time=1_700_000_000)])
    engine.add([Vote(user="ann", post="cy", value=1), Vote(user="di", post="bob", value=1)])
    assert [names(engine.similar("book", reader)) for reader in ("ann", "di")] == [["b", "a"], ["a", "b"]]
