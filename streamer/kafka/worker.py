"""The service as a Kafka worker: the tail, the two agents and the publisher, around one engine."""

import asyncio
import logging
from collections.abc import Iterable, Sequence
from functools import partial
from time import monotonic
from typing import Any

from aiokafka import TopicPartition

from streamer.engine import Engine
from streamer.errors import StreamerError
from streamer.ingest.sources import source_layouts
from streamer.kafka.agents.arrivals import Arrivals
from streamer.kafka.agents.gaps import Gaps
from streamer.kafka.agents.inputs import own_layouts
from streamer.kafka.agents.linking import Linking
from streamer.kafka.agents.neural import share_of_posts
from streamer.kafka.agents.prediction import PredictionAgent
from streamer.kafka.agents.scoring_process import ParallelScoringAgent
from streamer.kafka.agents.sources import check_source
from streamer.kafka.clients import connection, explained
from streamer.kafka.cluster import Cluster
from streamer.kafka.compat.faust_app import BatchApp
from streamer.kafka.lag import CHECK_SECONDS, LagMonitor
from streamer.kafka.log.compaction import roll_segments, send_tombstones
from streamer.kafka.log.tail import Tail
from streamer.kafka.log.writer import EncodedFacts, write_facts
from streamer.kafka.publish.publisher import Publisher
from streamer.kafka.sender import TooLargeError
from streamer.service import Service, UnavailableError
from streamer.settings import Sources, Work
from streamer.store.facts import Fact, PostFact, ScorerFact

log = logging.getLogger("streamer")

_BACKLOG_RECORDS = 3_000
_WRITE_SECONDS = 10
_DRAIN_SECONDS = 8
_LEAVE_SECONDS = 4
_WARNING_SECONDS = 60


class Worker(Service):
    def __init__(
        self,
        engine: Engine,
        settings: Iterable[ScorerFact],
        cluster: Cluster,
        sources: Sources,
        work: Work,
        neural_cores: int | None = None,
    ) -> None:
        super().__init__(engine, settings, neural_cores)
        broker = cluster.broker
        self._compaction_seconds = cluster.compaction_seconds
        self._stall_seconds = work.stall_seconds
        self._sender = sender = cluster.sender()
        sender.on_shrunk = self._on_shrunk
        self._warned: dict[str, float] = {}
        for name in ("facts", "recommendations", "responses", "dead-letters"):
            self.metrics.too_large.labels(broker.topic(name))
        self._tail = tail = Tail(broker, self, sender)
        self._publisher = Publisher(self, broker, sender, work)
        self._monitor = LagMonitor(broker, self.metrics, self._progress)
        self._settled_at = monotonic()
        self._late_writes: set[asyncio.Task[None]] = set()
        self._broker, self._sources = broker, sources
        self.neural.join = lambda: share_of_posts(broker, sender.partitions("requests"))

        layouts, from_sources = own_layouts(broker), source_layouts(sources)
        app = partial(
            BatchApp,
            connection(broker),
            on_failure=self.fail,
            datadir=str(engine.folder / "faust"),
            start_of=tail.starts.of,
            on_gap=Gaps(self.metrics, [*layouts, *from_sources, broker.topic("requests")]).report,
        )
        prediction = app(
            broker.topic("prediction"),
            [broker.topic("requests")],
            PredictionAgent(self, sender),
            batch_records=100,
            lingers=False,
        )
        prediction.on_partitions_assigned.connect(self._on_requests_assigned)
        self._arrivals = Arrivals(
            broker,
            engine.log,
            [*from_sources, *cluster.dated_by_producers],
            from_sources,
            [topic for topic, (kind, _) in (layouts | from_sources).items() if kind == "deletion"],
        )
        linking = partial(Linking, self, tail, broker, set(from_sources))
        scoring = partial(ParallelScoringAgent, self, sender, tail, self._arrivals, linking)
        self._agents = [agent := scoring(layouts | from_sources)]
        self._apps = [prediction, app(broker.topic("scoring"), layouts, agent, on_fetch=agent.on_fetch)]
        if from_sources:
            self._agents.append(agent := scoring(from_sources, partial(check_source, broker)))
            self._apps.append(app(broker.topic("sources"), from_sources, agent, on_fetch=agent.on_fetch))

    @property
    def backlog(self) -> bool:
        """The lag is measured only now and then, so a large fetch counts until that has been done."""
        since = monotonic() - max(agent.backlog_at for agent in self._agents)
        return since < CHECK_SECONDS or self._monitor.lag.total() > _BACKLOG_RECORDS

    @property
    def leads(self) -> bool:
        return 0 in self._publisher.owned

    def stalled(self) -> str | None:
        seconds, topic = self._monitor.longest_stall()
        if seconds > self._stall_seconds:
            return f"records have waited in {topic} for {seconds:.0f} seconds with no progress"
        seconds = monotonic() - max(self._settled_at, self._monitor.unreachable_at)
        # A rebalance may wait out a dead worker's session.
        if self.ready and seconds > self._stall_seconds + 15:
            return f"a consumer has been without its group for {seconds:.0f} seconds"
        return None

    def _on_shrunk(self, error: TooLargeError) -> None:
        self.metrics.too_large.labels(error.topic).inc()
        if monotonic() >= self._warned.get(error.topic, 0):
            self._warned[error.topic] = monotonic() + _WARNING_SECONDS
            log.error("A record was shortened or left out: %s. Raise that setting.", error)

    def _progress(self) -> dict[TopicPartition, int]:
        progress = {self._tail.partition: self.engine.log.offset}
        for app in self._apps:
            progress |= app.progress()
        return progress

    async def _on_requests_assigned(self, _: Any, /, *assigned: Any, **__: Any) -> None:
        self._publisher.assign({partition.partition for partition in assigned[0]})

    async def deliver(self, facts: Sequence[Fact]) -> None:
        """Applied here as soon as the broker has them. The tail later meets a duplicate."""
        if self._late_writes:  # they would only pile up in memory
            raise UnavailableError("Kafka is not taking writes. Nothing was stored; try again shortly.")
        engine, partitions = self.engine, self._sender.partitions("ratings")
        parts = [
            EncodedFacts(facts[part], engine.scorers, partitions).without_erased(engine)
            async for part in self.slices_of(facts)
        ]
        # After a crash, a text is read again only if its fact is missing, so the rating must not be the later one.
        has_readings = any(type(fact) is PostFact and fact.reading for fact in facts)
        refusal: TooLargeError | None = None

        async def send() -> None:
            nonlocal refusal
            try:
                await write_facts(parts, self._sender, ratings_first=has_readings)
            except TooLargeError as error:  # the caller's to hear of; any other error stops the worker
                refusal = error

        delivery = self.spawn(send())
        await asyncio.wait([delivery], timeout=_WRITE_SECONDS)
        if not delivery.done():
            self._late_writes.add(delivery)
            delivery.add_done_callback(self._late_writes.discard)
            raise UnavailableError("Kafka has not acknowledged the write. It may still take effect.")
        delivery.result()
        if refusal:
            raise refusal
        await self.apply(facts)

    async def start(self) -> None:
        with explained():
            await asyncio.gather(self._sender.start(), self._tail.start())
        await self._tail.check_reaches_store()
        self.spawn(self._tail.run())
        self.spawn(self._monitor.run())
        self.spawn(self._arrivals.run())
        await self._arrivals.first_polled.wait()
        await self._tail.catch_up()
        if starts := await self._tail.starts.missing(self._broker, self._sources):
            await self._sender.send("facts", starts)
            await self._tail.catch_up()
        await super().start()
        self.spawn(send_tombstones(self.engine.log, self._sender))
        self.spawn(roll_segments(self._sender, self._compaction_seconds))
        self.spawn(self._publisher.run())
        self.spawn(self._supervise())
        # Reads need not wait for the groups, which after a crash first wait out the old session.
        for app in self._apps:
            self.spawn(app.start())

    async def _supervise(self) -> None:
        """Faust only marks a crashed app, and leaves the process running."""
        while True:
            for app in self._apps:
                if cause := app.crash_reason:
                    raise StreamerError(f"The consumer {app.conf.id} failed: {cause!r}.") from cause
            if not self.ready or all(app.settled for app in self._apps):
                self._settled_at = monotonic()
            await asyncio.sleep(0.5)

    async def stop(self) -> None:
        """Finish the batches under way, commit, and leave the groups, so that others take over at once."""
        self.ready = False
        if leaving := [asyncio.create_task(app.stop()) for app in self._apps if app.started]:
            await asyncio.wait(leaving, timeout=0 if self.failure else _DRAIN_SECONDS)
            for app in self._apps:
                app.abandon()
            if (await asyncio.wait(leaving, timeout=_LEAVE_SECONDS))[1]:
                log.warning(
                    "Stopping without a last commit. The next start will harmlessly repeat some records."
                )
        for agent in self._agents:
            agent.process.stop()
        await super().stop()
        await asyncio.gather(self._tail.stop(), self._sender.stop())
