"""What holds for every method."""

import json
import math
import random

import pytest

from streamer.events.queries import Query
from streamer.index import Index
from streamer.rank import explain, neighbors, predict, recommend
from streamer.rank.answers import page_of
from tests.rank.worlds import METHODS, contact, index_of, listed, random_world, rating, visit

pytestmark = pytest.mark.parametrize("method", METHODS)

PEOPLE, THINGS, FEEDBACKS, CONTACTS = random_world(5, users=150, items=900, feedbacks=2500, contacts=200)
USER = PEOPLE[40]
_rng = random.Random(0)
PLACES = {
    item: (60 + _rng.uniform(-1, 1), (_rng.uniform(179, 181) + 180) % 360 - 180) for item in THINGS[::2]
}
CATEGORIES = {
    item: ["common"] * (n % 4 > 0) + ["rare", "odd"] * (n % 61 == 60) for n, item in enumerate(THINGS)
}

TWINS = {
    **{(user, item): rating(stars) for user in ("ann", "bob") for item, stars in (("a", 5), ("b", 1))},
    ("bob", "tip"): rating(5),
}


@pytest.fixture(scope="module")
def town():
    index = index_of(FEEDBACKS, CONTACTS)
    for item in THINGS:
        index.describe(item, "categories", CATEGORIES[item])
        index.describe(item, "place", PLACES.get(item))
    return index


def km(a, b):
    (lat1, lon1), (lat2, lon2) = (map(math.radians, place) for place in (a, b))
    cosine = math.sin(lat1) * math.sin(lat2) + math.cos(lat1) * math.cos(lat2) * math.cos(lon1 - lon2)
    return 6371.0088 * math.acos(cosine)


def test_an_empty_index_lists_nothing_and_predicts_the_middle(method):
    assert recommend(Index(), "ann", Query(method=method)) == []
    assert predict(Index(), ["ann"], ["a"], method) == [
        {"user": "ann", "item": "a", "stars": 3, "source": "global-mean"}
    ]


def test_a_stranger_gets_a_full_labelled_fallback(town, method):
    rows = recommend(town, "stranger", Query(method=method, k=50))
    assert len(rows) == 50
    assert {row["source"] for row in rows} <= {"trending", "popular"}
    assert all(row["because"] == {"items": [], "neighbors": 0, "friends": 0} for row in rows)


@pytest.mark.parametrize("user", [PEOPLE[0], USER, "stranger"])
def test_the_whole_list_holds_each_unseen_item_once_with_falling_scores(town, method, user):
    rows = recommend(town, user, Query(method=method, k=1000))
    items, scores = [row["item"] for row in rows], [row["score"] for row in rows]
    assert sorted(items) == sorted({item for _, item in FEEDBACKS if (user, item) not in FEEDBACKS})
    assert scores == sorted(scores, reverse=True)
    predicted = predict(town, [user] * len(items), items, method)
    rated = {item for _, item in FEEDBACKS if town.item_map.row(item)["weight"]}
    assert [row["stars"] for row in rows] == [
        row["stars"] if row["item"] in rated else None for row in predicted
    ]
    assert all(1 <= row["stars"] <= 5 for row in predicted)


def test_seen_items_are_listed_on_request(town, method):
    assert set(listed(town, USER, method=method, k=1000, include_seen=True)) == {
        item for _, item in FEEDBACKS
    }


@pytest.mark.parametrize("k", [1, 7, 100])
def test_pages_are_slices_of_one_order(town, method, k):
    whole = recommend(town, USER, Query(method=method, k=1000))
    pages = [recommend(town, USER, Query(method=method, k=k, offset=offset)) for offset in range(0, 1000, k)]
    assert [row for page in pages for row in page] == whole


@pytest.mark.parametrize("user", [USER, "stranger"])
@pytest.mark.parametrize("k", [1, 10, 1000])
@pytest.mark.parametrize(
    ("options", "passes"),
    [
        ({"exclude": THINGS[:300]}, lambda item: item not in THINGS[:300]),
        ({"category": ["common"]}, lambda item: "common" in CATEGORIES[item]),
        ({"category": ["rare", "odd", "unknown"]}, lambda item: "rare" in CATEGORIES[item]),
        ({"category": ["unknown"]}, lambda item: False),
        ({"near": (60, 180)}, lambda item: item in PLACES and km(PLACES[item], (60, 180)) <= 10),
        (
            {"near": (60, -179.9), "within_km": 40},
            lambda i: i in PLACES and km(PLACES[i], (60, -179.9)) <= 40,
        ),
        ({"near": (90, 0), "within_km": 3300}, lambda i: i in PLACES and km(PLACES[i], (90, 0)) <= 3300),
        (
            {"near": (0, 0), "within_km": 1e9, "category": "rare"},
            lambda i: i in PLACES and "rare" in CATEGORIES[i],
        ),
    ],
)
def test_filters_apply_before_the_cut(town, method, user, k, options, passes):
    whole = recommend(town, user, Query(method=method, k=1000))
    expected = [row for row in whole if passes(row["item"])][:k]
    assert recommend(town, user, Query(method=method, k=k, **options)) == expected


def test_a_hidden_item_leaves_every_list_until_it_is_shown_again(method):
    index = index_of(TWINS)
    index.describe("tip", "hidden", True)
    assert index.is_hidden("tip")
    assert listed(index, "ann", method=method) == []
    assert listed(index, "stranger", method=method) == ["a", "b"]
    index.describe("tip", "hidden", None)
    assert listed(index, "ann", method=method) == ["tip"]


def test_reasons_hold_only_the_users_own_items_and_counts(town, method):
    rows = [row for row in recommend(town, USER, Query(method=method, k=200)) if row["source"] == "neighbors"]
    assert any(row["because"]["items"] for row in rows)
    for because in (row["because"] for row in rows):
        assert all((USER, item) in FEEDBACKS for item in because["items"])
        assert len(set(because["items"])) == len(because["items"]) <= 3
        assert 0 <= because["friends"] <= because["neighbors"] > 0


@pytest.mark.parametrize("pair", [("ann", "bob"), ("bob", "ann")])
@pytest.mark.parametrize("tie_weight", [None, 0])
def test_a_block_works_both_ways_until_it_is_lifted(method, pair, tie_weight):
    index = index_of(TWINS, [contact("ann", "bob", "friend"), contact(*pair, "block")])
    assert neighbors(index, "ann", method, tie_weight) == neighbors(index, "bob", method, tie_weight) == []
    index.add_interactions([contact(*pair, "unblock")])
    assert neighbors(index, "ann", method, tie_weight) == []
    index.add_interactions([contact(*pair, "unblock", order=1)])
    assert [row["user"] for row in neighbors(index, "ann", method, tie_weight)] == ["bob"]


def test_a_friend_counts_with_no_item_in_common_unless_ties_are_off(method):
    index = index_of({("bob", "tip"): rating(5)}, [contact("ann", "bob", "friend")])
    [row] = recommend(index, "ann", Query(method=method))
    assert (row["source"], row["because"]) == ("neighbors", {"items": [], "neighbors": 1, "friends": 1})
    assert recommend(index, "ann", Query(method=method, tie_weight=0))[0]["source"] == "popular"


def test_a_one_way_tie_shows_nothing_of_where_someone_has_been(method):
    feedbacks = {("bob", "clinic"): visit(), ("cy", "park"): visit(9), ("bob", "cafe"): rating(5)}
    watching = index_of(feedbacks, [contact("ann", "bob", "friend")])
    rows = {row["item"]: row for row in recommend(watching, "ann", Query(method=method))}
    assert list(rows) == ["cafe", "park", "clinic"]
    assert rows["clinic"]["source"] == rows["park"]["source"] != "neighbors"
    assert rows["clinic"]["because"] == rows["park"]["because"]


def test_ties_to_oneself_do_nothing(method):
    ties = [contact("ann", "bob")]
    selfish = [contact("ann", "ann", kind, time=2**60, count=9) for kind in ("like", "friend", "block")]
    assert neighbors(index_of(TWINS, ties + selfish), "ann", method) == neighbors(
        index_of(TWINS, ties), "ann", method
    )


def test_the_neighbours_behind_a_list_are_the_users_neighbours(town, method):
    _, behind = page_of(town, PEOPLE[0], Query(method=method), None)
    named = {row["user"]: row for row in neighbors(town, PEOPLE[0], method)}
    assert sorted(users := town.user_map.ids_of(behind["user"])) == sorted(named)
    for field in ("overlap", "similarity", "tie"):
        assert behind[field].tolist() == pytest.approx([named[user][field] for user in users], abs=1e-6)


@pytest.mark.parametrize("rank", [1, 10, 11, 400, 700])
def test_an_explanation_agrees_with_the_list(town, method, rank):
    [row] = recommend(town, USER, Query(method=method, k=1, offset=rank - 1))
    account = json.loads(json.dumps(explain(town, USER, row["item"], Query(method=method))))
    assert (account["rank"], account["listed"]) == (rank, rank <= 10)
    assert {field: account[field] for field in row} == row | {
        "reason": account["reason"],
        "stars": row["stars"] or account["stars"],
    }
    assert sum(account["parts"].values()) == pytest.approx(row["score"], abs=1e-5)
    assert sum(voice["share"] > 0 for voice in account["neighbors"]) == row["because"]["neighbors"]


@pytest.mark.parametrize(
    ("item", "options", "reason"),
    [
        ("a", {}, "already rated"),
        ("unknown", {}, "Nobody"),
        ("tip", {"exclude": "tip"}, "excludes"),
        ("tip", {"category": "books"}, "categories"),
        ("tip", {"near": (0, 0)}, "distance"),
    ],
)
def test_an_explanation_says_what_keeps_an_item_out(method, item, options, reason):
    account = explain(index_of(TWINS), "ann", item, Query(method=method, **options))
    assert (account["listed"], account["rank"]) == (False, None)
    assert reason in account["reason"]
    assert [voice["user"] for voice in account["neighbors"]] == ["bob"] * (item != "unknown")
