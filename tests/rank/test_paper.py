import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamer.events.queries import Query
from streamer.rank import neighbors, predict, recommend
from streamer.units import SCALE, SECOND
from tests.rank import reference
from tests.rank.worlds import contact, index_of, random_world, rating


def cases(name):
    path = Path(__file__).parents[1] / "cases" / "paper-cf" / f"{name}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def worked():
    feedbacks = {
        (post["user"], post["item"]): rating(post["stars"], post.get("confidence", 1))
        for post in sorted(cases("posts"), key=lambda post: post["time"])
    }
    contacts = [
        contact(row["user"], row["to"], row["kind"], time=row["time"] * SECOND, count=row.get("count", 1))
        for row in cases("interactions")
    ]
    return index_of(feedbacks, contacts)


@pytest.mark.parametrize("case", cases("users"), ids=lambda case: case["user"])
def test_worked_means_similarities_and_ties_match(worked, case):
    _, weight, weighted = worked.sums_of(case["user"])
    assert weighted / weight / SCALE == pytest.approx(case["mean"], abs=1e-5)
    found = neighbors(worked, case["user"], "paper", tie_weight=100)
    expected = {user: sim for user, sim in case["similarity"].items() if sim > 0 or user in case["tie"]}
    assert {row["user"]: row["similarity"] for row in found} == pytest.approx(expected, abs=1e-5)
    assert {row["user"]: row["tie"] for row in found if row["tie"]} == case["tie"]


@pytest.mark.parametrize("variant", ["paper", "paper_no_ties", "plain", "plain_no_ties"])
def test_worked_predictions_match(worked, variant):
    rows = cases("predictions")
    users, items = [row["user"] for row in rows], [row["item"] for row in rows]
    found = predict(worked, users, items, variant[:5], 0 if variant.endswith("no_ties") else None)
    assert [row["stars"] for row in found] == pytest.approx([row[variant] for row in rows], abs=1e-5)


def assert_equals_reference(world, method, tie_weight):
    people, things, feedbacks, contacts = world
    index, paper = index_of(feedbacks, contacts), reference.Paper(feedbacks, contacts, method, tie_weight)
    for user in people[:12]:
        found, weights = neighbors(index, user, method, tie_weight), paper.neighbors(user)
        assert [row["user"] for row in found] == list(weights)
        assert [row["weight"] for row in found] == pytest.approx(list(weights.values()), abs=1e-9)
        ties = reference.ties(contacts, user)
        assert [row["tie"] for row in found] == pytest.approx([ties.get(v, 0) for v in weights], abs=1e-6)

        stars = paper.predictions(user)
        for row in predict(index, [user] * len(things), things, method, tie_weight):
            assert row["stars"] == pytest.approx(stars.get(row["item"], paper.mean(user)), abs=1e-6)
            assert (row["source"] == "neighbors") == (row["item"] in stars)

        rows = recommend(index, user, Query(method=method, tie_weight=tie_weight, k=1000))
        unseen = {item: p for item, p in stars.items() if (user, item) not in feedbacks}
        head, tail = rows[: len(unseen)], rows[len(unseen) :]
        assert {row["item"]: row["score"] for row in head} == pytest.approx(unseen, abs=1e-6)
        assert head == sorted(head, key=lambda row: (-row["score"], row["item"]))
        assert {row["source"] for row in head} <= {"neighbors"}
        assert {row["source"] for row in tail} <= {"trending", "popular"}


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from(["paper", "plain"]), st.sampled_from([0, 0.5, 2]))
def test_small_generated_worlds_equal_the_reference(seed, method, tie_weight):
    assert_equals_reference(random_world(seed), method, tie_weight)


@pytest.mark.parametrize("method", ["paper", "plain"])
def test_a_crowd_is_cut_to_fifty_neighbours_as_in_the_reference(method):
    world = random_world(1, users=700, items=12, feedbacks=1500, contacts=80)
    assert len(neighbors(index_of(*world[2:]), world[0][0], method)) == 50
    assert_equals_reference(world, method, 0.5)


def test_without_neighbours_the_prediction_names_the_mean_that_stood_in():
    index = index_of({("ann", "a"): rating(5), ("bob", "b"): rating(2, 0.5)})
    found = predict(index, ["ann", "stranger"], ["b", "b"], "paper")
    assert [(row["stars"], row["source"]) for row in found] == [(5, "user-mean"), (4, "global-mean")]
