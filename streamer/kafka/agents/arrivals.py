"""When records arrived on topics that keep only their producers' timestamps.

The worker keeps asking where each partition ends, which puts each record's arrival between two answers.
"""

import asyncio
import logging
from bisect import bisect_right
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from streamer.engine.log import LogState
from streamer.kafka.clients import admin, reader, started
from streamer.kafka.compat.faust_offsets import Batch
from streamer.kafka.topics import partitions_of
from streamer.settings import Broker
from streamer.units import LATEST, SECOND, now

log = logging.getLogger("streamer")

_POLL = SECOND // 10
_POLLS_PER_LISTING = 50
_LONGEST_POLL = 2 * SECOND
"""A longer window means that the worker or the broker was away."""
_KEPT, _STORED = 3_000, 30


class Window(NamedTuple):
    """The offsets from `start` up to `end` arrived between the times `after` and `by`. An `after` of 0 is unknown."""

    start: int
    end: int
    after: int
    by: int

    @property
    def watched(self) -> bool:
        return self.by - self.after <= _LONGEST_POLL

    def arrival(self, timestamp: int) -> int:
        """The producer's word where it can be true, and otherwise the nearest time that can."""
        if self.after < timestamp <= self.by:
            return timestamp
        if self.after and timestamp <= self.after and not self.watched:
            return self.after + _POLL  # the worker may have stored things until its next poll was due
        return self.by


class Arrivals:
    """`topics` are those to watch, `sources` the user's own, and `deletions` those that hold deletions."""

    def __init__(
        self,
        broker: Broker,
        state: LogState,
        topics: Collection[str],
        sources: Collection[str],
        deletions: Collection[str],
    ) -> None:
        self._broker, self._state = broker, state
        self._topics, self._deletions = topics, deletions
        self._dated_by_broker = set(sources) - set(deletions)
        self._windows = {
            TopicPartition(topic, number): [Window(*each) for each in windows]
            for topic, number, windows in state.noted("arrivals", ())
            if topic in topics
        }
        self._asked: int = state.noted("arrivals_asked", 0)
        self.first_polled = asyncio.Event()

    async def run(self) -> None:
        if not self._topics:
            self.first_polled.set()
            return
        partitions: list[TopicPartition] = []
        async with admin(self._broker) as client, started(reader(self._broker)) as consumer:
            for turn in count():
                with suppress(KafkaError):
                    if not partitions or turn % _POLLS_PER_LISTING == 0:
                        partitions = await partitions_of(client, self._topics)
                    asked = now()
                    self._note(await consumer.end_offsets(partitions), asked)
                    self.first_polled.set()
                await asyncio.sleep(_POLL / SECOND)

    def _note(self, ends: dict[TopicPartition, int], asked: int) -> None:
        """Stored, so that after a restart it is known what came while the worker was down."""
        answered, windows = now(), {}
        for partition, end in ends.items():
            known = self._windows.get(partition)
            if not known or end < known[-1].end:
                known = [Window(0, end, 0, answered)]
            elif end > known[-1].end:
                known = [*known[-_KEPT:], Window(known[-1].end, end, self._asked, answered)]
            windows[partition] = known
        newest = [(*where, known[-_STORED:]) for where, known in windows.items()]
        self._state.note(arrivals_asked=asked, **({} if windows == self._windows else {"arrivals": newest}))
        self._windows = windows
        self._asked = asked  # last, so that `mark` never pairs it with older windows

    def mark(self, batch: Batch) -> None:
        """Give each record its arrival. Called on the consumer's thread, as soon as the batch is fetched."""
        fetched = now()
        for partition, records in batch.records.items():
            window = None
            for record in records:
                if record.arrived:
                    if partition.topic in self._dated_by_broker:
                        record.created = None
                    continue
                if not window or record.offset >= window.end:
                    window = self._window_of(partition, record.offset, fetched)
                record.arrived = window.arrival(timestamp := record.timestamp * 1000)
                if partition.topic in self._deletions and record.arrived != timestamp and not window.watched:
                    log.warning(
                        f"The deletion at {partition.topic}[{partition.partition}]@{record.offset} has a wrong "
                        "timestamp and came while no worker watched, so its arrival is an estimate. "
                        "Set message.timestamp.type=LogAppendTime on that topic."
                    )

    def _window_of(self, partition: TopicPartition, offset: int, fetched: int) -> Window:
        asked = self._asked
        known: Sequence[Any] = self._windows.get(partition, ())
        if (at := bisect_right(known, offset, key=lambda window: window.end)) == len(known):
            return Window(offset, LATEST, asked if known else 0, fetched)
        start, end, after, by = known[at]
        return Window(start, end, after, min(by, fetched)) if offset >= start else Window(0, start, 0, by)
