"""The scoring agent: input records become facts and ratings, or dead letters."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from streamer.engine.intake import facts_of
from streamer.engine.stamps import Stamp
from streamer.errors import RefusedError
from streamer.events import Event, Kind
from streamer.ingest import Layout
from streamer.ingest.decode import BinaryError
from streamer.kafka.agents.arrivals import Arrivals
from streamer.kafka.agents.assistant import Assistant
from streamer.kafka.agents.dead_letters import resent_source, send_dead_letters
from streamer.kafka.agents.outbox import Outbox, Scored, deliver, score_records
from streamer.kafka.compat.faust_offsets import Batch
from streamer.kafka.log.tail import Tail
from streamer.kafka.sender import Sender, TooLargeError
from streamer.service import Service
from streamer.store.facts import Fact

_WORTH_ASSISTING = 500
"""So many records of one topic in one fetch mean a backlog."""


class ScoringAgent:
    """`check_topic` is asked about a topic that sends binary records, and may stop the worker."""

    def __init__(
        self,
        service: Service,
        sender: Sender,
        tail: Tail,
        arrivals: Arrivals,
        layouts: dict[str, tuple[Kind, Layout[Any]]],
        check_topic: Callable[[str], Awaitable[None]] | None = None,
    ) -> None:
        self._service = service
        self._engine = service.engine
        self._sender = sender
        self._tail = tail
        self._arrivals = arrivals
        self._layouts = layouts
        self._check_topic = check_topic
        self._unchecked = set(layouts) if check_topic else set()
        self._partitions = sender.partitions("ratings")
        bare = {topic: layout for topic, (_, layout) in layouts.items()}
        self.assistant = Assistant(self._engine.scorers, bare, self._partitions)

    def look_ahead(self, batch: Batch) -> None:
        """Start on a large batch while those before it are handled. Deletions need the state, so they stay."""
        self._arrivals.mark(batch)
        for topic, records in self._by_layout(batch)[0].items():
            if len(records) >= _WORTH_ASSISTING and self._layouts[topic][0] != "deletion":
                batch.begun[topic] = self.assistant.offer(topic, records)

    async def __call__(self, batch: Batch) -> None:
        # 1. Wait for the tail, so that a backlog stays in the input topics.
        await self._tail.keep_up()

        # 2. Validate, score and deliver. It is done again if a topic's limit is found to have been lowered.
        groups, refused = self._by_layout(batch)
        while True:
            results = [
                (topic, scored)
                for topic, records in groups.items()
                async for scored in self._score(batch, topic, records)
            ]
            with suppress(TooLargeError):
                await deliver([scored.outbox for _, scored in results], self._sender)
                break

        # 3. Only when the dead letters are stored too is the batch done, and its offsets safe to commit.
        refused += [each for _, scored in results for each in scored.refused]
        for record, error in refused:
            if isinstance(error, BinaryError) and self._check_topic and record.topic in self._unchecked:
                await self._check_topic(record.topic)
                self._unchecked.discard(record.topic)
        await send_dead_letters(self._sender, refused)
        for topic, scored in results:
            self._count(topic, scored)

    def _by_layout(self, batch: Batch) -> tuple[dict[str, list[Any]], list[tuple[Any, RefusedError]]]:
        """Records by the topic whose layout reads them, and the resent letters of sources that are not read."""
        groups: dict[str, list[Any]] = {}
        for (topic, _), records in batch.records.items():
            if not any(record.headers for record in records):
                groups.setdefault(topic, []).extend(records)
            else:
                for record in records:
                    groups.setdefault(resent_source(record) or topic, []).append(record)
        return groups, [
            (record, RefusedError("the letter is from a topic that this worker has no --source for", topic))
            for topic in groups.keys() - self._layouts.keys()
            for record in groups.pop(topic)
        ]

    async def _score(self, batch: Batch, topic: str, records: Sequence[Any]) -> AsyncIterator[Scored]:
        """From the assistant, or else here, in slices that let requests through."""
        begun = batch.begun.get(topic)
        scored = await asyncio.wrap_future(begun) if begun else None
        if scored and scored.scorer == self._engine.scorers.current.fingerprint:
            scored.outbox = scored.outbox.surviving(self._engine)
            if not await scored.outbox.refusal(self._sender):
                yield scored
                return
        async for part in self._service.slices(len(records)):
            async for scored in self._score_fitting(topic, records[part]):
                yield scored

    async def _score_fitting(self, topic: str, records: Sequence[Any]) -> AsyncIterator[Scored]:
        """Halves the records until those are found whose facts or ratings are too large, and refuses those."""
        engine, layout = self._engine, self._layouts[topic][1]
        scored = score_records(records, layout, engine.scorers, self._partitions, self._facts_of)
        scored.outbox = scored.outbox.surviving(engine)
        if not (error := await scored.outbox.refusal(self._sender)):
            yield scored
        elif len(records) == 1:
            nothing = Outbox([], engine.scorers, self._partitions)
            yield replace(scored, outbox=nothing, accepted=0, posts=0, refused=[(records[0], error)])
        else:
            for half in (records[: len(records) // 2], records[len(records) // 2 :]):
                await asyncio.sleep(0)
                async for scored in self._score_fitting(topic, half):
                    yield scored

    def _facts_of(self, events: Sequence[Event], stamps: Sequence[Stamp]) -> list[Fact]:
        return self._engine.untimed_deletions.received(facts_of(events, stamps))

    def _count(self, topic: str, scored: Scored) -> None:
        kind, metrics = self._layouts[topic][0], self._service.metrics
        self._engine.note_ignored(scored.ignored)
        metrics.count_scoring(scored.posts, scored.seconds / max(scored.accepted, 1))
        metrics.events.labels(kind, "accepted").inc(scored.accepted)
        if scored.refused:
            metrics.events.labels(kind, "refused").inc(len(scored.refused))
