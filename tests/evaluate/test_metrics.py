from math import log2

import numpy as np
import pytest

from streamer.evaluate.experiments.features import by_threshold
from streamer.evaluate.metrics import mae, ndcg, quality, reduction, rmse
from streamer.evaluate.splits import Case


def test_errors_match_a_worked_example():
    assert mae([3, -4, 0, 1]) == 2
    assert rmse([3, -4, 0, 0]) == 2.5


def test_a_reduction_from_no_error_is_absent():
    assert reduction(0.5, 0) is None


def test_ndcg_discounts_by_place_and_divides_by_the_best_order():
    assert ndcg(["x", "a", "y", "b"], {"a", "b", "c"}) == pytest.approx(
        (1 / log2(3) + 1 / log2(5)) / (1 + 1 / log2(3) + 1 / 2)
    )


def test_ten_hits_are_perfect_however_many_more_were_liked():
    items = list("abcdefghijklmno")
    assert ndcg(items, set(items)) == pytest.approx(1)
    assert ndcg(items, {"k"}) == 0


def test_quality_of_two_lists_matches_a_worked_example():
    cases = [Case("ann", frozenset("ab"), frozenset("xz")), Case("bob", frozenset("c"))]
    found = quality(cases, [["a", "x", "z", "y"], ["y"]], catalogue=8)
    assert found == pytest.approx((1 / (1 + 1 / log2(3)) / 2, 0.25, 0.05, 1 / 3, 0.5))


def test_lists_with_nothing_that_was_rated_have_no_judged_precision():
    assert quality([Case("ann", frozenset("a"))], [[]], catalogue=1) == (0, 0, 0, None, 0)


def test_a_threshold_keeps_reviews_at_or_above_it_and_gives_no_error_for_too_few():
    values = np.repeat([0, 5, 9], [40, 30, 10])
    misses = np.repeat([-1.5, 0.5, -0.5], [40, 30, 10])
    assert by_threshold(values, [0, 5, 6, 10, 20], [misses]) == [
        [0, 100, 1, 0],
        [5, 50, 0.5, 50],
        [6, 12.5, None, None],
        [10, 0, None, None],
    ]
