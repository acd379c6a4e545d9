from types import SimpleNamespace

from streamer.kafka.agents.offsets import Ledger


def fetch(ledger, *offsets, position=None):
    records = {"p": [SimpleNamespace(offset=offset) for offset in offsets]} if offsets else {}
    return ledger.hand_over(records, {"p": position or offsets[-1] + 1})


def test_fetched_records_are_not_safe_until_their_batch_is_finished():
    ledger = Ledger()
    first, second = fetch(ledger, 5, 6), fetch(ledger, 7)
    assert ledger.safe() == {"p": 5}
    first.finish()
    assert ledger.safe() == {"p": 7}
    second.finish()
    assert ledger.safe() == {"p": 8}


def test_a_batch_after_a_dropped_one_leaves_a_hole_until_the_consumer_goes_back():
    ledger = Ledger()
    fetch(ledger, 0, 1).finish()
    fetch(ledger, 2, 3)
    assert fetch(ledger, 4).leaves_a_hole()
    assert ledger.unfinished() == ledger.safe() == {"p": 2}
    again = fetch(ledger, 2, 3, 4)
    assert not again.leaves_a_hole()
    again.finish()
    assert ledger.safe() == {"p": 5}


def test_offsets_that_kafka_skips_are_no_hole_and_no_lag():
    ledger = Ledger()
    fetch(ledger, 0).finish()
    later = fetch(ledger, 9)
    assert not later.leaves_a_hole()
    later.finish()
    fetch(ledger, position=11)
    assert ledger.safe() == {"p": 11}
