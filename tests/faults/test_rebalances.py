"""Workers that join, leave, freeze and drain."""

import signal
import time

import pytest

from tests.faults.judge import judge
from tests.faults.load import KafkaLoad
from tests.support.basics import eventually

UNHURRIED = """
import asyncio
from streamer.kafka.compat import faust_app
from streamer.kafka.log import tail as facts
from streamer.kafka import worker
worker._DRAIN_SECONDS = faust_app._COMMIT_SECONDS = 100
facts.Tail.keep_up = lambda self: asyncio.sleep(0.3)
"""


def test_one_worker_becomes_three_and_one_again(topics, server, rng, long):
    first = server(*topics.flags, name="a").start()
    with KafkaLoad(topics, rng) as load:
        eventually(first.scored)
        for _ in range(5 if long else 1):
            others = [server(*topics.flags, name=name).launch() for name in "bc"]
            eventually(lambda: all(worker.scored() for worker in others))  # noqa: B023
            for worker in others:
                time.sleep(rng.uniform(0, 1))
                assert worker.stop() == 0
    judge(topics, [first], load)


@pytest.mark.long
def test_a_frozen_worker_that_wakes_does_not_have_the_last_word(topics, server, rng, long):
    frozen, other = (server(*topics.flags, name=name).start() for name in "ab")
    load = KafkaLoad(topics, rng)
    for _ in range(3 if long else 1):
        with load:
            published = frozen.metric("streamer_lists_total", outcome="published")
            eventually(lambda: frozen.metric("streamer_lists_total", outcome="published") > published + 50)  # noqa: B023
            frozen.process.send_signal(signal.SIGSTOP)
            time.sleep(3)
        judge(topics, [other], load)  # so the other has taken over and gone quiet
        frozen.process.send_signal(signal.SIGCONT)
        judge(topics, [other, frozen], load)

    # The same late write, made certain: an old list lands after the owner has gone quiet.
    old = next(record for record in topics.records("recommendations") if record.value)
    topics.produce("recommendations", [old.value], key=old.key, partition=old.partition)
    judge(topics, [other, frozen], load)


def test_sigterm_drains_so_that_a_restart_repeats_nothing(topics, server, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(UNHURRIED)
    worker = server(*topics.prepare().flags, env={"PYTHONPATH": str(tmp_path)})
    topics.produce("posts", [{"user": f"u{n % 500}", "item": f"i{n}", "text": "good"} for n in range(40_000)])
    worker.start()
    eventually(worker.scored, every=0.01)
    assert worker.stop() == 0
    assert 0 < len(topics.records("ratings")) < 40_000
    worker.start()
    eventually(lambda: worker.status()["posts"] == 40_000)
    eventually(lambda: len(topics.records("ratings")) >= 40_000)
    assert len(topics.records("ratings")) == 40_000


def test_sigterm_while_joining_its_groups_ends_a_worker_cleanly(topics, server):
    worker = server(*topics.flags).start()
    assert worker.stop() == 0
    assert "Traceback" not in worker.output
