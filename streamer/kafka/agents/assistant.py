"""A second process, which validates and scores a backlog while the worker's own applies it.

It stores and sends nothing, so losing it loses nothing: the worker then does that work itself.
"""

import logging
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from copy import deepcopy
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any

from streamer.engine.scorers import Scorers
from streamer.ingest import Layout
from streamer.kafka.agents.outbox import Scored, score_records
from streamer.kafka.partitioning import partition_of
from streamer.service.jobs import Job, JobKilledError

log = logging.getLogger("streamer")

_IDLE_SECONDS = 30
"""It ends after this long without work, and is started at most this often."""
_WORTH_STARTING = 20_000
"""Starting it costs about as much as scoring so many records."""
_MOST_QUEUED = 6
"""After a rebalance the agent skips batches without waiting for them, and those must not pile up."""


class Assistant:
    """`offer` may be called from one other thread than the event loop's."""

    def __init__(self, scorers: Scorers, layouts: Mapping[str, Layout[Any]], partitions: int) -> None:
        self._scorers = scorers
        self._settings = deepcopy(layouts), partitions, _IDLE_SECONDS
        self._caller = ThreadPoolExecutor(1, "assistant")
        self._started: Job | None = None
        self._job: Job | None = None  # the same, once it is ready
        self._scorer = ""
        self._next_start = 0.0
        self._offered = 0
        self._queued: list[Future[Scored | None]] = []

    def offer(self, topic: str, records: Sequence[Any]) -> "Future[Scored | None] | None":
        """Have records scored. None, now or later, means that the caller has to."""
        if self._job:
            self._queued = [each for each in self._queued if not each.done()]
            if len(self._queued) >= _MOST_QUEUED:
                return None
            self._queued.append(self._caller.submit(self._score, topic, records))
            return self._queued[-1]
        self._offered += len(records)
        if self._offered >= _WORTH_STARTING and monotonic() >= self._next_start:
            self._offered, self._next_start = 0, float("inf")
            threading.Thread(target=self._keep, daemon=True).start()
        return None

    def stop(self) -> None:
        if self._started:
            self._started.close()

    def _keep(self) -> None:
        """Start the process, and wait for its end."""
        started = monotonic()
        with suppress(OSError, JobKilledError):
            self._started = job = Job("scores a backlog", _assist)
            self._scorer, self._job = job.ask(self._settings), job
            log.info("A second process helps with the backlog.")
            job.wait()
        self._job, self._next_start = None, started + _IDLE_SECONDS

    def _score(self, topic: str, records: Sequence[Any]) -> Scored | None:
        if job := self._job:
            outdated = self._scorer != self._scorers.current.fingerprint
            with suppress(JobKilledError):
                scored: Scored = job.ask((topic, records, self._scorers.parts() if outdated else None))
                self._scorer = scored.scorer
                return scored
        return None


def _assist(pipe: Connection) -> None:
    layouts, partitions, idle_seconds = pipe.recv()
    scorers = Scorers()
    scorers.current.score(["Its kernels load before it says that it is ready."]), partition_of(b"", 1)
    pipe.send(scorers.current.fingerprint)
    while pipe.poll(idle_seconds):
        topic, records, parts = pipe.recv()
        if parts is not None:
            scorers = Scorers(parts)
        pipe.send(score_records(records, layouts[topic], scorers, partitions))
