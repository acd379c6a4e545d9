"""The scoring agent: input records become facts and ratings, or dead letters."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from time import perf_counter
from typing import Any

from streamer.engine import Engine
from streamer.engine.items.links import NAMES_NOTHING
from streamer.engine.models.scorers import Scorers
from streamer.engine.writes.changes import facts_of_inserts
from streamer.engine.writes.intake import facts_of
from streamer.errors import RefusedError, RegistryAwayError
from streamer.events import Kind
from streamer.ingest import Layout
from streamer.ingest.decode import BinaryError
from streamer.kafka.agents.arrivals import Arrivals
from streamer.kafka.agents.dead_letters import resent_source, send_dead_letters
from streamer.kafka.agents.inputs import Read, read_records
from streamer.kafka.agents.linking import Linking
from streamer.kafka.agents.sources import load_schemas
from streamer.kafka.compat.faust_offsets import Batch
from streamer.kafka.log.tail import Tail
from streamer.kafka.log.writer import EncodedFacts, write_facts
from streamer.kafka.sender import Sender, TooLargeError
from streamer.service import Service
from streamer.store.facts import PostFact

log = logging.getLogger("streamer")

_REGISTRY_RETRY_SECONDS = 1


@dataclass
class Scored:
    """What became of some records of one topic."""

    encoded: EncodedFacts
    accepted: int
    refused: list[tuple[Any, RefusedError]]
    ignored: set[str]
    posts: int
    seconds: float
    """The time that it took to read and score them all."""
    scorer: str
    passed_over: int
    has_changes: bool


def score_records(
    records: Sequence[Any], layout: Layout[Any], scorers: Scorers, partitions: int
) -> Scored | None:
    """Read, score and encode, as another process can. None if that needs the stored rows or the catalogue."""
    read = read_records(records, layout)
    return None if read.needs_rows() or read.needs_links else _score(read, layout, scorers, partitions)


def _score(
    read: Read,
    layout: Layout[Any],
    scorers: Scorers,
    partitions: int,
    engine: Engine | None = None,
    is_source: bool = False,
) -> Scored:
    started = perf_counter()
    facts = facts_of(read.events, read.stamps)
    if engine:
        facts += engine.facts_of_changes(read.changes, read.change_stamps)
        facts, unnamed = engine.links.link(facts, from_topic=True)
        read.accepted = max(read.accepted - len(unnamed), 0)
        if is_source:
            read.passed_over += len(unnamed)
        else:
            read.refused += [(read.raw[number], RefusedError(NAMES_NOTHING)) for number in unnamed]
        facts = engine.resolve_deletions(facts, from_topic=True)
    else:
        facts += facts_of_inserts(read.changes, read.change_stamps)
    posts = [fact for fact in facts if type(fact) is PostFact]
    scorers.score(posts)
    seconds = read.seconds + perf_counter() - started
    return Scored(
        EncodedFacts(facts, scorers, partitions),
        read.accepted,
        read.refused,
        layout.ignored,
        len(posts),
        seconds,
        scorers.current.fingerprint,
        read.passed_over,
        bool(read.changes),
    )


class ScoringAgent:
    """`check_topic` is asked about a topic that sends binary records, and may stop the worker."""

    def __init__(
        self,
        service: Service,
        sender: Sender,
        tail: Tail,
        arrivals: Arrivals,
        linking: Callable[[], Linking],
        layouts: dict[str, tuple[Kind, Layout[Any]]],
        check_topic: Callable[[str], Awaitable[object]] | None = None,
    ) -> None:
        self._service = service
        self._engine = service.engine
        self._sender = sender
        self._tail = tail
        self._arrivals = arrivals
        self._linking = linking()
        self._layouts = layouts
        self._check_topic = check_topic
        self._unchecked = {topic for topic, (_, layout) in layouts.items() if not layout.registry}
        self._unsent: list[EncodedFacts] = []
        self._tracker: object = None
        self._rows_are_stored = False
        """Whether every deletion that a change led to, here or in the partitions' last worker, is applied."""
        self._partitions = sender.partitions("ratings")

    def on_fetch(self, batch: Batch) -> None:
        self._arrivals.mark(batch)

    async def __call__(self, batch: Batch) -> None:
        # 1. Wait for the tail, so that a backlog stays in the input topics.
        await self._tail.keep_up()
        self._rows_are_stored &= batch.tracker is self._tracker
        self._tracker = batch.tracker

        # 2. Read, score and send. It is done again if a topic's limit is found to have been lowered.
        groups, refused = self._by_layout(batch)
        while True:
            results, self._unsent = [], []
            with suppress(TooLargeError):
                for topic, records in self._items_first(groups):
                    await self._await_schemas(topic, records)
                    async for scored in self._score(batch, topic, records):
                        results.append((topic, scored))
                        self._unsent.append(scored.encoded)
                    self._linking.ready &= self._layouts[topic][0] != "item"
                await self._send()
                break

        # 3. Only when the dead letters are stored too is the batch done, and its offsets safe to commit.
        refused += [each for _, scored in results for each in scored.refused]
        for record, error in refused:
            if isinstance(error, BinaryError) and self._check_topic and record.topic in self._unchecked:
                await self._check_topic(record.topic)
                self._unchecked.discard(record.topic)
        await send_dead_letters(self._sender, refused)
        for record, error in refused:
            self._service.metrics.refusals.add(record.topic, error)
        for topic, scored in results:
            self._count(topic, scored)

    def _items_first(self, groups: dict[str, list[Any]]) -> list[tuple[str, list[Any]]]:
        """The posts may name them."""
        return sorted(groups.items(), key=lambda group: self._layouts[group[0]][0] != "item")

    async def _send(self) -> None:
        unsent, self._unsent = self._unsent, []
        await write_facts(unsent, self._sender)

    async def _await_schemas(self, topic: str, records: Sequence[Any]) -> None:
        """For as long as the registry is away. The records wait in their topic."""
        for attempt in count():
            try:
                await load_schemas(self._layouts[topic][1], records)
                return
            except RegistryAwayError as error:
                if attempt % 60 == 0:
                    log.warning("%s The sources wait until it does.", error)
                await asyncio.sleep(_REGISTRY_RETRY_SECONDS)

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
        """In slices that let requests through."""
        async for part in self._service.slices(len(records)):
            async for scored in self._score_fitting(topic, records[part]):
                yield scored

    async def _score_fitting(self, topic: str, records: Sequence[Any]) -> AsyncIterator[Scored]:
        """Halves the records until those are found whose facts or ratings are too large, and refuses those."""
        engine, layout = self._engine, self._layouts[topic][1]
        read = read_records(records, layout)
        if read.events and read.needs_rows():  # a change may be about one of these events, so they go first
            changing = set(map(id, read.changing))
            for some in ([record for record in records if id(record) not in changing], read.changing):
                async for scored in self._score_fitting(topic, some):
                    yield scored
            return
        if read.needs_rows() or (read.changes and not self._rows_are_stored):
            await self._send()
            await self._tail.catch_up()
            self._rows_are_stored = not read.needs_rows()
        if read.needs_links and not self._linking.ready:
            await self._send()
            await self._linking.prepare(records[0].topic)
        scored = _score(
            read, layout, engine.scorers, self._partitions, engine, topic in self._linking.sources
        )
        scored.encoded = scored.encoded.without_erased(engine)
        if not (error := await scored.encoded.refusal(self._sender)):
            yield scored
        elif len(records) == 1:
            nothing = EncodedFacts([], engine.scorers, self._partitions)
            yield replace(scored, encoded=nothing, accepted=0, posts=0, refused=[(records[0], error)])
        else:
            for half in (records[: len(records) // 2], records[len(records) // 2 :]):
                await asyncio.sleep(0)
                async for scored in self._score_fitting(topic, half):
                    yield scored

    def _count(self, topic: str, scored: Scored) -> None:
        kind, metrics = self._layouts[topic][0], self._service.metrics
        self._engine.note_ignored(scored.ignored)
        metrics.count_scoring(scored.posts, scored.seconds / max(scored.accepted, 1))
        metrics.events.labels(kind, "accepted").inc(scored.accepted)
        if scored.passed_over:
            metrics.events.labels(kind, "passed_over").inc(scored.passed_over)
        if scored.refused:
            metrics.events.labels(kind, "refused").inc(len(scored.refused))
