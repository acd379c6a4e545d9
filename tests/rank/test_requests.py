"""Reasons, visitors, candidates, business rules, trending and similar items, seen through the engine."""

from collections import Counter
from functools import partial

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
        (Checkin(user="ann", item="kettle", action="view"), "of your interest in"),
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


@pytest.mark.parametrize(("deed", "verb"), [(partial(Post, stars=5), "liked"), (Checkin, "chose")])
@pytest.mark.parametrize(
    ("doing", "friends", "who"),
    [
        (1, 1, ""),
        (1, 5, ""),
        (2, 2, ""),
        (2, 3, "Friends of yours"),
        (3, 3, "Friends of yours"),
        (3, 5, "3 friends"),
    ],
)
def test_a_reason_never_shows_what_a_certain_friend_did(engine, deed, verb, doing, friends, who):
    engine.add([*mutual(*map(str, range(friends))), *(deed(user=n, item="clinic") for n in range(doing))])
    reason = entry_for("clinic", engine.recommend("ann"))["reason"]
    assert (reason == f"{who} {verb} it") if who else ("friend" not in reason.lower())


def test_a_reason_names_the_item_that_is_alike_before_the_one_with_more_support(engine):
    titles = {"saw": "Hand saw", "kettle": "Blue steel kettle", "other": "Red steel kettle", "mug": "Mug"}
    engine.add(
        [*(Item(item=item, title=title) for item, title in titles.items()), *fans("saw", "other", "mug")]
    )
    engine.add(Post(user="ann", item=item, stars=5) for item in ("kettle", "saw"))
    answer = engine.recommend("ann")
    assert entry_for("other", answer)["reason"] == "Because you liked Blue steel kettle"
    assert entry_for("other", answer)["because"]["items"] == ["kettle", "saw"]
    assert entry_for("mug", answer)["reason"] == "Because you liked Hand saw"


@pytest.mark.parametrize(
    ("stars", "reason"), [(5, "People who liked kettle also liked this"), (3.2, "Trending now")]
)
def test_an_item_that_only_neighbours_link_to_is_worded_by_what_they_did(engine, stars, reason):
    """Both had many other items between the two."""
    for user, given in ("bob", 5), ("cy", stars):
        engine.add([Post(user=user, item="kettle", stars=given)])
        engine.add(Post(user=user, item=f"{user}{n}", stars=4) for n in range(8))
        engine.add([Post(user=user, item="mug", stars=5)])
    engine.add([Post(user="ann", item="kettle", stars=5), *fans("mug")])
    assert entry_for("mug", engine.recommend("ann"))["reason"] == reason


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
@pytest.mark.parametrize("user", ["ann", None])
def test_business_rules_hold_for_candidates_that_have_only_categories(engine, method, user):
    kinds = {"rated": "Tea", "tea-1": "Tea", "tea-2": "Tea", "saw": "Tools"}
    engine.add(Item(item=item, categories=[kind]) for item, kind in kinds.items())
    engine.add([*fans("rated", "mug"), Post(user="ann", item="mug", stars=5)])
    ask = partial(engine.recommend, user, method=method, candidates=["x", *kinds])
    assert names(ask(max_per_category=1)) == ["rated", "saw", "x"]
    assert names(ask(boost={"Tools": 9}, exclude="tea-2")) == ["saw", "rated", "tea-1", "x"]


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
