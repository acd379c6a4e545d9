from types import SimpleNamespace

from streamer.kafka.compat.faust_offsets import OffsetTracker


def fetch(tracker, *offsets, position=None):
    records = {"p": [SimpleNamespace(offset=offset) for offset in offsets]} if offsets else {}
    return tracker.track(records, {"p": position or offsets[-1] + 1})


def test_fetched_records_are_not_safe_until_their_batch_is_finished():
    tracker = OffsetTracker()
    first, second = fetch(tracker, 5, 6), fetch(tracker, 7)
    assert tracker.committable() == {"p": 5}
    first.finish()
    assert tracker.committable() == {"p": 7}
    second.finish()
    assert tracker.committable() == {"p": 8}


def test_a_batch_after_a_dropped_one_waits_until_the_consumer_goes_back():
    tracker = OffsetTracker()
    fetch(tracker, 0, 1).finish()
    fetch(tracker, 2, 3)
    assert fetch(tracker, 4).follows_dropped_batch()
    assert tracker.unfinished() == tracker.committable() == {"p": 2}
    again = fetch(tracker, 2, 3, 4)
    assert not again.follows_dropped_batch()
    again.finish()
    assert tracker.committable() == {"p": 5}


def test_offsets_that_kafka_skips_are_no_hole_and_no_lag():
    tracker = OffsetTracker()
    fetch(tracker, 0).finish()
    later = fetch(tracker, 9)
    assert not later.follows_dropped_batch()
    later.finish()
    fetch(tracker, position=11)
    assert tracker.committable() == {"p": 11}


def test_a_held_record_is_not_committed_with_its_batch():
    tracker = OffsetTracker()
    tracker.held.add(("p", 6))
    fetch(tracker, 5, 6, 7).finish()
    assert tracker.committable() == {"p": 6}
    tracker.held.clear()
    assert tracker.committable() == {"p": 8}
