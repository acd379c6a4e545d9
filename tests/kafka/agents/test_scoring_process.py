"""The second process that scores a backlog."""

import os
import pickle
import signal

import pytest

from streamer import Deletion, Engine, Post
from streamer.engine.models.scorers import Scorers, setting_facts
from streamer.ingest import Layout
from streamer.kafka.agents.scoring import score_records
from streamer.kafka.agents.scoring_process import ScoringProcess
from streamer.kafka.compat.aiokafka_fetcher import ConsumerRecord, Unreadable
from tests.support.basics import eventually
from tests.support.processes import has_ended, jobs_of
from tests.support.topics import as_bytes

POSTS = [
    {"user": f"u{n % 7}", "item": f"i{n}", "text": "very good " * (n % 4), "time": 10**9} for n in range(40)
]
RECORDS = [
    ConsumerRecord("posts", 0, offset, 10**12, 0, None, value, None, 0, 0, ())
    for offset, value in enumerate([*map(as_bytes, POSTS), b"\x00\x01avro", Unreadable(), b'{"extra": 1}'])
]
EAGER = """
import sys
if "serve" in sys.orig_argv:
    from streamer.kafka.agents import scoring_process
    scoring_process._WORTH_STARTING = scoring_process._BACKLOG_RECORDS = 1
    scoring_process._IDLE_SECONDS = 3600
"""


def outcome(scored):
    refusals = [(record.offset, type(error), error.cause, str(error)) for record, error in scored.refused]
    return (
        scored.encoded.facts,
        scored.encoded.ratings,
        refusals,
        scored.accepted,
        scored.ignored,
        scored.scorer,
    )


@pytest.fixture
def running():
    scorers = Scorers()
    process = ScoringProcess(scorers, {"posts": Layout(Post)}, 4)
    eventually(lambda: process.submit("posts", RECORDS * 500))
    yield process, scorers
    process.stop()


def test_it_gives_what_the_worker_would_under_each_scorer(running):
    process, scorers = running
    seen = set()
    for converter in ("auto", "vader", "auto"):
        scorers.update(setting_facts(converter=converter))
        scored = process.submit("posts", RECORDS).result()
        assert outcome(scored) == outcome(score_records(RECORDS, Layout(Post), scorers, 4))
        assert (scored.accepted, len(scored.refused), scored.ignored) == (30, 13, {"extra"})
        seen.add(scored.scorer)
    assert len(seen) == 2


def test_once_it_is_killed_the_work_comes_back(running):
    process, _ = running
    (pid,) = jobs_of(os.getpid())
    os.kill(pid, signal.SIGSTOP)
    future = process.submit("posts", RECORDS)
    os.kill(pid, signal.SIGKILL)
    assert future.result() is None


def test_work_does_not_pile_up_for_it(running):
    process, _ = running
    (pid,) = jobs_of(os.getpid())
    os.kill(pid, signal.SIGSTOP)
    assert sum(process.submit("posts", RECORDS) is not None for _ in range(50)) <= 6


def test_what_it_scored_loses_what_has_been_erased():
    with Engine() as engine:
        encoded = pickle.loads(
            pickle.dumps(score_records(RECORDS, Layout(Post), engine._state.scorers, 4))
        ).encoded
        assert encoded.without_erased(engine) is encoded
        engine.add([Deletion(user="u1")])
        kept = encoded.without_erased(engine)
    authors = [key for records in kept.ratings.values() for key, _, _ in records]
    assert len(authors) == len(kept.facts) == 26 and b"u1" not in authors


def test_a_backlog_is_applied_whole_though_it_dies_and_it_never_outlives_a_worker(topics, server, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(EAGER)
    worker, sent = server(*topics.prepare().flags, "--no-train", env={"PYTHONPATH": str(tmp_path)}), 0

    def produce():
        nonlocal sent
        posts = [{"user": f"u{n % 300}", "item": f"i{n}", "text": "good"} for n in range(sent, sent + 3_000)]
        topics.produce("posts", [*posts, b"not JSON"])
        sent += len(posts)

    def start_with_help(times):
        produce()
        worker.start()
        eventually(lambda: worker.output.count("A second process helps") == times)
        return jobs_of(worker.process.pid)[0]

    first = start_with_help(1)
    produce()
    eventually(lambda: worker.status()["posts"] == sent)
    os.kill(first, signal.SIGSTOP)
    produce()
    os.kill(first, signal.SIGKILL)
    eventually(lambda: worker.status()["posts"] == sent)
    eventually(lambda: len({record.value for record in topics.records("ratings")}) == sent)
    eventually(lambda: len(topics.records("dead-letters")) >= 3)

    assert worker.stop() == 0
    second = start_with_help(2)
    worker.kill()
    eventually(lambda: has_ended(second))
    assert "Traceback" not in worker.output
