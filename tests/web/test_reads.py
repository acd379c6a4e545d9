"""The routes that answer, on a generated community."""

import math

import numpy as np
import pytest

from streamer.engine.profiles import busiest
from streamer.index.ids import IdMap
from streamer.index.tables import USER as USER_ROW
from tests.web.sending import names, rated

USER = "user-1"
METHODS = ["default", "paper", "plain"]


def everything(town, **options):
    return names(town.items(USER, k=1000, **options))


def km_between(a, b):
    north, east = a.lat - b.lat, (a.lon - b.lon) * math.cos(math.radians((a.lat + b.lat) / 2))
    return 111.195 * math.hypot(north, east)


@pytest.mark.parametrize("method", METHODS)
def test_a_list_has_ten_unseen_items_best_first_and_names_nobody_else(town, method):
    response = town.http.get(f"/v1/users/{USER}/recommendations", params={"method": method})
    answer, seen = response.json(), rated(town, USER)
    assert (answer["user"], answer["method"], len(answer["items"])) == (USER, method, 10)
    scores = [entry["score"] for entry in answer["items"]]
    assert scores == sorted(scores, reverse=True)
    assert not seen.keys() & set(names(answer["items"]))
    assert answer["items"][0]["source"] == "neighbors"
    assert response.text.count("user-") == 1


def test_an_unknown_user_gets_a_labelled_fallback_and_is_not_stored(town):
    entries = town.items("nobody")
    assert len(entries) == 10
    assert {entry["source"] for entry in entries} <= {"trending", "popular"}
    assert town.http.get("/v1/users/nobody").status_code == 404


@pytest.mark.parametrize("method", METHODS)
def test_pages_join_up_to_the_whole_list_with_no_repeat(town, method):
    pages = [names(town.items(USER, k=7, offset=offset, method=method)) for offset in range(0, 98, 7)]
    joined = [item for page in pages for item in page]
    assert joined == everything(town, method=method)
    assert len(joined) == len(set(joined)) > 50
    assert pages[-1] == []


def test_exclusions_by_comma_or_repetition_leave_a_full_list(town):
    whole = everything(town)
    assert names(town.items(USER, exclude=",".join(whole[:12]))) == whole[12:22]
    assert names(town.items(USER, exclude=whole[:12])) == whole[12:22]


@pytest.mark.parametrize("wanted", [["ramen"], ["ramen", "cafe"]])
def test_categories_leave_a_full_list_of_their_best(town, wanted):
    kept = [item for item in everything(town) if town.catalogue[item].categories[0] in wanted]
    assert len(kept) > 5
    assert names(town.items(USER, k=5, category=wanted)) == kept[:5]
    assert town.items(USER, category="no such thing") == []


@pytest.mark.parametrize("within", [{"within_km": 4}, {}])
def test_a_distance_leaves_a_full_list_of_the_best_near_items(town, within):
    centre, whole = town.catalogue["ramen-1"], everything(town)
    kept = [item for item in whole if km_between(town.catalogue[item], centre) <= within.get("within_km", 10)]
    options = {"near": f"{centre.lat},{centre.lon}", **within}
    assert everything(town, **options) == kept
    assert names(town.items(USER, k=5, **options)) == kept[:5]
    assert len(kept) > 5


def test_include_seen_adds_what_the_user_rated(town):
    assert set(everything(town, include_seen="true")) >= set(everything(town)) | rated(town, USER).keys()


def test_a_tie_weight_of_zero_changes_who_weighs_most(town):
    def heaviest(**options):
        return [town.get(f"/v1/users/user-{n}/neighbors", **options)["neighbors"] for n in range(1, 6)]

    assert heaviest(tie_weight=0) != heaviest(tie_weight=5)
    assert town.items(USER, tie_weight=0) != town.items(USER, tie_weight=5)


def test_attached_reviews_are_those_that_the_reviews_route_gives(town):
    for entry in town.items(USER, k=3, reviews=2):
        assert len(entry["reviews"]) == 2
        assert entry["reviews"] == town.get(f"/v1/items/{entry['item']}/reviews", reader=USER, k=2)["reviews"]
    assert "reviews" not in town.items(USER)[0]


def test_a_profile_has_the_mean_of_its_ratings_weighted_by_confidence(town):
    profile = town.get(f"/v1/users/{USER}")
    stars, weights = zip(*[(each["stars"], each["confidence"]) for each in profile["ratings"]], strict=True)
    assert profile["count"] == len(stars)
    assert profile["mean"] == pytest.approx(np.average(stars, weights=weights))


@pytest.mark.parametrize("method", METHODS)
def test_neighbours_come_heaviest_first_and_a_prediction_agrees_with_the_list(town, method):
    neighbors = town.get(f"/v1/users/{USER}/neighbors", method=method)["neighbors"]
    weights = [abs(each["weight"]) for each in neighbors]
    assert weights == sorted(weights, reverse=True) != []
    assert USER not in [each["user"] for each in neighbors]
    best = town.items(USER, method=method)[0]
    prediction = town.get(f"/v1/users/{USER}/predictions", item=best["item"], method=method)
    assert prediction["stars"] == pytest.approx(best["stars"], abs=1e-4)


@pytest.mark.parametrize("method", ["default", "empathy", "votes"])
@pytest.mark.parametrize("reader", [{"reader": USER}, {}])
def test_reviews_come_best_first_with_or_without_a_reader(town, method, reader):
    item = town.get("/v1/sample")["items"][0]
    answer = town.get(f"/v1/items/{item}/reviews", k=4, method=method, **reader)
    scores = [review["score"] for review in answer["reviews"]]
    assert (answer["item"], len(scores)) == (item, 4)
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("reader", [{"reader": USER}, {}])
def test_similar_items_leave_out_the_item_itself(town, reader):
    item = town.get("/v1/sample")["items"][0]
    similar = names(town.get(f"/v1/items/{item}/similar", k=4, **reader)["items"])
    assert len(set(similar) - {item}) == 4


def test_an_unknown_item_has_no_reviews_and_nothing_similar(town):
    assert (
        town.get("/v1/items/nothing/reviews")["reviews"]
        == town.get("/v1/items/nothing/similar")["items"]
        == []
    )


def test_scoring_gives_terms_and_stores_nothing(town):
    before = town.status()["posts"]
    good, bad = town.post("/v1/score", [{"text": "really good"}, {"text": "not good"}])
    assert good["stars"] > 3 > bad["stars"]
    assert bad["terms"] == [{"term": "good", "polarity": -1, "negated": True}]
    assert town.post("/v1/score", {"text": "not good"}) == bad
    assert town.http.post("/v1/score", json=[{"text": "good"}, {}]).json()["error"].startswith("entry 2:")
    assert town.status()["posts"] == before


def test_the_sample_has_the_busiest_users_first(town):
    sample = town.get("/v1/sample", k=20)
    profiles = [town.get(f"/v1/users/{user}") for user in sample["users"]]
    sizes = [profile["count"] + profile["visited"] for profile in profiles]
    assert sizes == sorted(sizes, reverse=True)
    assert len(sizes) == len(set(sample["items"]) & town.catalogue.keys()) == 20


def test_a_sample_of_many_ids_reads_few_of_them_and_skips_the_erased():
    many = IdMap(USER_ROW)
    many.add([str(number) for number in range(50_000)])
    many.rows["size"][25_001:] = 1
    found = busiest(many, 50_000)
    assert 500 < len(found) <= 1_000
    assert min(map(int, found)) >= 25_000


def test_metrics_count_requests_by_route_and_hold_no_id(town):
    labels = {"route": "/v1/users/{user}/recommendations", "outcome": "ok"}
    before = town.metric("streamer_requests_total", **labels)
    town.items(USER)
    town.http.get("/v1/items/ramen-1/reviews")
    town.http.get("/v1/no-such-route/user-2")
    assert town.metric("streamer_requests_total", **labels) == before + 1
    text = town.http.get("/metrics").text
    assert [name for name in ("user-", *town.catalogue) if name in text] == []


def test_an_array_of_requests_gets_each_ones_list_in_order(town):
    top = names(town.items(USER, k=3))
    asked = [
        {"user": USER, "k": 3, "id": 7},
        {"history": top},
        {"user": USER, "candidates": ["x", *top[::-1]]},
    ]
    stored, visitor, ordered = town.http.post("/v1/recommendations", json=asked).json()
    assert (stored["id"], names(stored["items"]), names(ordered["items"])) == ("7", top, [*top, "x"])
    assert (visitor["user"], len(set(names(visitor["items"])) - set(top))) == (None, 10)
    assert town.http.post("/v1/recommendations", json=asked[1]).json()["items"] == visitor["items"]
    assert 'route="/v1/recommendations"' in town.http.get("/metrics").text


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ([{}, {"histroy": ["a"]}], 422, "histroy"),
        ({"k": 0}, 422, "k "),
        ([3], 422, "object"),
        ([{}] * 1001, 413, "1,000"),
    ],
)
def test_a_bad_request_for_lists_is_refused_with_its_cause(town, body, status, cause):
    response = town.http.post("/v1/recommendations", json=body)
    assert (response.status_code, cause in response.json()["error"]) == (status, True)


@pytest.mark.parametrize(
    "path", ["/v1/trending", "/v1/items/cafe-1/similar", f"/v1/users/{USER}/recommendations"]
)
def test_every_list_takes_the_filters_and_rules(town, path):
    rules = {"category": "Cafe,RAMEN", "exclude_category": "late", "boost": ["ramen:2", "cafe:1.5"], "k": 4}
    entries = town.get(path, near="52.05,5.05", **rules)["items"]
    assert len(entries) == 4
    assert all(each["categories"][0] in ("cafe", "ramen") and each["reason"] for each in entries)
    assert not any("late" in each["categories"] for each in entries)
    assert town.http.get(path, params={"boost": "cafe"}).status_code == 422
