"""A second process, which reads and scores a backlog while the worker's own applies it.

It stores and sends nothing, so losing it loses nothing: the worker then does that work itself.
"""

import asyncio
import gc
import logging
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from math import inf
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any
from weakref import WeakKeyDictionary

from streamer.engine.models.scorers import Scorers
from streamer.ingest import Layout
from streamer.kafka.agents.scoring import Scored, ScoringAgent, score_records
from streamer.kafka.compat.faust_offsets import Batch
from streamer.kafka.partitioning import partition_of
from streamer.service.jobs import Job, JobKilledError

log = logging.getLogger("streamer")

_IDLE_SECONDS = 30
"""It ends after this long without work, and is started at most this often."""
_WORTH_STARTING = 20_000
"""Starting it costs about as much as scoring so many records."""
_BACKLOG_RECORDS = 500
"""So many records of one topic in one fetch mean a backlog."""
_MOST_QUEUED = 6
"""After a rebalance the agent skips batches without waiting for them, and those must not pile up."""
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""More than a batch holds. At Python's default, walking them takes a quarter of the time."""


class ParallelScoringAgent(ScoringAgent):
    """Has the process start on a large batch while those before it are handled."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._shared = {
            topic: layout
            for topic, (kind, layout) in self._layouts.items()
            if kind != "deletion" and not layout.registry  # they need the state, or the schemas
        }
        self.process = ScoringProcess(self._engine.scorers, self._shared, self._partitions)
        self._futures: WeakKeyDictionary[Batch, dict[str, Future[Scored | None] | None]] = WeakKeyDictionary()
        self.backlog_at = -inf
        """When a fetch last showed a backlog."""

    def on_fetch(self, batch: Batch) -> None:
        super().on_fetch(batch)
        groups = self._by_layout(batch)[0]
        if large := [topic for topic, records in groups.items() if len(records) >= _BACKLOG_RECORDS]:
            self.backlog_at = monotonic()
        self._futures[batch] = {
            topic: self.process.submit(topic, groups[topic])
            for topic in large
            if topic in self._shared
            if not self._engine.links.in_use  # then any post may be an edit of a linked one
        }

    async def _score(self, batch: Batch, topic: str, records: Sequence[Any]) -> AsyncIterator[Scored]:
        future = None if self._engine.links.in_use else self._futures[batch].get(topic)
        scored = await asyncio.wrap_future(future) if future else None
        if scored and scored.scorer == self._engine.scorers.current.fingerprint:
            kept = scored.encoded.without_erased(self._engine)
            may_follow_delete = scored.has_changes and (
                kept is not scored.encoded or not self._rows_are_stored
            )
            if not may_follow_delete and not await kept.refusal(self._sender):
                yield replace(scored, encoded=kept)
                return
        async for scored in super()._score(batch, topic, records):
            yield scored


class ScoringProcess:
    """`submit` may be called from one other thread than the event loop's."""

    def __init__(self, scorers: Scorers, layouts: Mapping[str, Layout[Any]], partitions: int) -> None:
        self._scorers = scorers
        self._settings = deepcopy(layouts), partitions, _IDLE_SECONDS
        self._caller = ThreadPoolExecutor(1, "scoring")
        self._started: Job | None = None
        self._job: Job | None = None  # the same, once it is ready
        self._scorer = ""
        self._next_start = 0.0
        self._submitted = 0
        self._queued: list[Future[Scored | None]] = []

    def submit(self, topic: str, records: Sequence[Any]) -> "Future[Scored | None] | None":
        """Have records scored. None, now or later, means that the caller has to."""
        if self._job:
            self._queued = [each for each in self._queued if not each.done()]
            if len(self._queued) >= _MOST_QUEUED:
                return None
            self._queued.append(self._caller.submit(self._score, topic, records))
            return self._queued[-1]
        self._submitted += len(records)
        if self._submitted >= _WORTH_STARTING and monotonic() >= self._next_start:
            self._submitted, self._next_start = 0, inf
            threading.Thread(target=self._run, daemon=True).start()
        return None

    def stop(self) -> None:
        if self._started:
            self._started.close()

    def _run(self) -> None:
        """Start the process, and wait for its end."""
        started = monotonic()
        with suppress(OSError, JobKilledError):
            self._started = job = Job("scores a backlog", _serve)
            self._scorer, self._job = job.ask(self._settings), job
            log.info("A second process helps with the backlog.")
            job.wait()
        self._job, self._next_start = None, started + _IDLE_SECONDS

    def _score(self, topic: str, records: Sequence[Any]) -> Scored | None:
        if job := self._job:
            outdated = self._scorer != self._scorers.current.fingerprint
            with suppress(Exception):  # the worker scores them itself, and meets any fault that is theirs
                scored: Scored | None = job.ask((topic, records, self._scorers.parts() if outdated else None))
                self._scorer = scored.scorer if scored else "" if outdated else self._scorer
                return scored
        return None


def _serve(pipe: Connection) -> None:
    layouts, partitions, idle_seconds = pipe.recv()
    scorers = Scorers()
    scorers.current.score(["Its kernels load before it says that it is ready."]), partition_of(b"", 1)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    pipe.send(scorers.current.fingerprint)
    while pipe.poll(idle_seconds):
        topic, records, parts = pipe.recv()
        if parts is not None:
            scorers = Scorers(parts)
        pipe.send(score_records(records, layouts[topic], scorers, partitions))
