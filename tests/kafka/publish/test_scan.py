import numpy as np
import pytest

from streamer.kafka.publish import scan as module
from streamer.kafka.publish.scan import EXACT_SECONDS, PASS_SECONDS, Scan


class Clock:
    now = 1.0

    def __call__(self):
        self.now += 1e-6
        return self.now


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(module, "monotonic", clock)
    monkeypatch.setattr(module, "_AT_ONCE", 1)
    return clock


@pytest.fixture
def scan(clock):
    """It has made its first pass over c, a and b."""

    def order():
        yield
        return np.array([2, 0, 1])

    scan = Scan(order, "abc".__getitem__, lambda: "")
    scan.restart()
    assert rest(scan) == "cab" and scan.idle
    return scan


def next_user(scan):
    return next(filter(None, iter(scan.take, None)), None)


def rest(scan):
    taken = "".join(iter(scan.take, None))
    scan.delivered()
    return taken


def test_passes_repeat_until_one_sees_no_change_and_that_one_holds_nothing_back(scan):
    scan.changed()
    assert next_user(scan) == "c"
    scan.changed()
    assert scan.may_hold_back and rest(scan) == "ab"
    assert scan.take() == "" and not scan.may_hold_back
    assert rest(scan) == "cab" and scan.idle and scan.age() == 0


@pytest.mark.parametrize("cause", ["an item", "an hour", "a new partition"])
def test_under_steady_changes_one_pass_holds_nothing_back_after(cause, scan, clock):
    clock.now += EXACT_SECONDS * (cause == "an hour")
    scan.changed(exact=cause == "an item")
    if cause == "a new partition":
        scan.restart()
    for holds_back in (False, True):
        scan.take()
        scan.changed()
        assert scan.may_hold_back == holds_back
        rest(scan)


def test_a_pass_counts_only_once_its_lists_are_delivered(scan, clock):
    scan.changed()
    list(iter(scan.take, None))
    clock.now += 5
    assert scan.ended and scan.age() == pytest.approx(5, abs=0.1)
    scan.delivered()
    assert scan.idle


def test_a_list_refreshed_out_of_turn_is_skipped_and_then_waits_no_longer_than_the_others(scan, clock):
    scan.changed()
    assert next_user(scan) == "c"
    scan.changed()
    clock.now += 10
    scan.refreshed(1)
    clock.now += 10
    assert rest(scan) == "a"
    ages = {next_user(scan): round(scan.age()) for _ in range(3)}
    assert list(ages.items()) == [("c", 20), ("b", pytest.approx(10, abs=1)), ("a", pytest.approx(0, abs=1))]


def test_a_pass_is_behind_once_it_has_had_more_than_its_share_of_the_time(scan, clock):
    scan.changed()
    next_user(scan)
    assert not scan.behind
    clock.now += PASS_SECONDS / 2
    assert scan.behind
    next_user(scan)
    assert not scan.behind
