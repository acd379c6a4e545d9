import os
import random
import subprocess
import sys

import numpy as np
import pytest

from streamer.index import ABSENT, FEEDBACK, Index
from streamer.units import SECOND
from tests.rank.worlds import NOW, Feedback, contact, index_of, listed, put, random_feedback, rating, visit
from tests.support.basics import ROOT


def test_feedback_comes_back_as_it_was_put():
    feedbacks = {
        ("ann", "a"): Feedback(12_345, 678, 3, 15, 65_535, 2**31 - 1, -5, NOW),
        ("ann", "b"): visit(3),
    }
    found = index_of(feedbacks).get(["ann", "ann", "ann", "bob"], ["a", "b", "c", "a"])
    assert found.tolist() == [*feedbacks.values(), (0,) * 11, (0,) * 11]


def test_reading_or_removing_unknown_ids_stores_nothing():
    index = Index()
    assert index.get(["ann"], ["a"])["grade"].tolist() == [ABSENT]
    put(index, {("ann", "a"): Feedback()})
    index.remove_interactions([contact("ann", "bob")])
    index.describe("a", "place", None)
    assert listed(index, "ann", exclude=("a",), category=("c",)) == []
    assert (index.feedback_of("ann")[0], len(index.feedback_on("a")[0]), index.sums_of("ann")) == (
        [],
        0,
        (0, 0, 0),
    )
    assert (index.user_ids, index.item_ids) == (Index().user_ids, Index().item_ids)


def test_sums_and_counts_follow_edits_and_leave_visits_out():
    index = index_of({("ann", "a"): rating(5), ("ann", "b"): rating(2, 0.5), ("bob", "a"): visit()})
    put(index, {("ann", "a"): rating(4), ("ann", "c"): visit()})
    assert index.sums_of("ann") == (2, 15_000, 10_000 * 40_000 + 5_000 * 20_000)
    assert index.counts() == {"users": 2, "items": 3, "ratings": 2, "visits": 2}


def test_a_user_exists_through_feedback_or_an_interaction_of_their_own():
    index = index_of({("ann", "a"): visit()}, [contact("ann", "cy"), contact("bob", "cy")] * 2)
    assert (sorted(index.users()), index.contacts_of("cy"), index.has_user("cy")) == (["ann", "bob"],) * 2 + (
        False,
    )
    put(index, {("ann", "a"): Feedback()})
    index.remove_interactions([contact("ann", "cy"), contact("bob", "cy"), contact("bob", "cy")])
    assert (sorted(index.users()), index.contacts_of("cy"), index.counts()["users"]) == (["ann"], ["ann"], 1)


@pytest.mark.parametrize("order", ["rising", "falling", "shuffled"])
def test_a_long_posting_list_stays_in_time_order_through_writes_and_removals(order):
    rng, times = random.Random(0), list(range(5000))
    if order != "rising":
        times = times[::-1] if order == "falling" else rng.sample(times, len(times))
    index = index_of({(f"u{n}", "hit"): rating(4, time=NOW + n * SECOND) for n in times})
    gone = {*rng.sample(times, 2000), *range(1000), *range(4500, 5000)}
    put(index, {(f"u{n}", "hit"): Feedback() for n in gone})
    put(index, {("u0", "hit"): rating(4, time=NOW)})
    users, feedbacks = index.feedback_on("hit")
    expected = sorted({*times} - gone | {0}, reverse=True)
    assert [index.user_ids[user] for user in users] == [f"u{n}" for n in expected]
    assert feedbacks["time"].tolist() == [NOW + n * SECOND for n in expected]


def test_removed_feedback_gives_its_memory_to_later_feedback():
    rng = random.Random(0)
    feedbacks = {(f"u{n % 50}", f"i{n % 701}"): random_feedback(rng) for n in range(20_000)}
    index, sizes = Index(), []
    for _ in range(5):
        put(index, feedbacks)
        put(index, dict.fromkeys(feedbacks, Feedback()))
        sizes.append(index.nbytes)
    assert sizes[-1] == sizes[1]


def test_ids_of_any_characters_are_distinct_and_sort_as_in_python():
    items = ["a", "a\0", "a\0b", "Z", "é", "\uffff", "😀", "007", "7", "x" * 256]
    index = index_of({(f"u{n}", item): rating(5) for n, item in enumerate(items)})
    assert listed(index, "stranger") == sorted(items)


def test_columns_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="differ in length"):
        Index().put(["ann", "bob"], ["a"], np.array([rating(5)] * 2, FEEDBACK))


@pytest.mark.skipif(os.environ.get("CI") != "true", reason="compiles every kernel again; set CI=true")
@pytest.mark.long
def test_with_bounds_checks_on_no_kernel_reads_outside_an_array(tmp_path):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path), "CI": ""}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-qx",
        "-p",
        "no:cacheprovider",
        "--basetemp",
        tmp_path / "tests",
    ]
    command += [ROOT / "tests/rank", ROOT / "tests/store/test_codec.py"]
    result = subprocess.run(command, env=checked, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
