"""Faust, made to carry a whole fetch in each event and to commit only finished work.

An event costs Faust 150 µs whatever it holds, hence the batches. Every override of Faust's
private parts is in this module.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress
from time import monotonic
from typing import Any

import faust
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from aiokafka.errors import KafkaError, NoOffsetForPartitionError, OffsetOutOfRangeError
from faust.app.base import BootStrategy
from faust.transport.drivers import aiokafka as driver
from faust.transport.utils import DefaultSchedulingStrategy
from mode.threads import WorkerThread

from streamer.kafka.compat.aiokafka_client import closed
from streamer.kafka.compat.faust_offsets import Batch, OffsetTracker

log = logging.getLogger("streamer")

# Faust's services log under the module of their class, and narrate each start and stop.
logging.getLogger(__name__).setLevel(logging.WARNING)

_SESSION_SECONDS = 10
_COMMIT_SECONDS = 3
_METADATA_SECONDS = 10
"""How soon a new partition is noticed."""

# (least bytes, longest wait in ms) of the next fetch. Faust's own is always (1, 1500).
_IDLE = 1, 250
_ACTIVE = 1, 25
"""A fetch that waits on idle partitions holds up the busy ones."""
_STEADY = 100_000, 10
"""A round through Kafka costs more than thirty posts, so a steady stream is fetched a hundred times a second."""
_STEADY_GAP_SECONDS = 0.03


class _OneEventPerFetch(DefaultSchedulingStrategy):
    def iterate(self, records: Any) -> Iterator[tuple[Any, Any]]:
        if isinstance(records, Batch):
            partition, fetched = next(iter(records.records.items()))
            last = fetched[-1]
            yield (
                partition,
                ConsumerRecord(*partition, last.offset, last.timestamp, 0, None, records, None, 0, 0, ()),
            )


class _NoReadOffsets(dict[Any, Any]):
    """Faust tracks gaps and drops repeats by single offsets, which makes no sense for batches."""

    def __getitem__(self, partition: Any) -> None:
        return None


class _Daemon(WorkerThread):
    """A consumer that cannot close, as in an outage, must not keep the process from ending."""

    def start(self) -> None:
        self.daemon = True
        super().start()


class _Thread(driver.AIOKafkaConsumerThread):
    app: Any
    Worker = _Daemon
    tracker = OffsetTracker()
    _tracked_assignment: Any = None
    _fetched_at = 0.0

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(
            **self.app.connection,
            group_id=self.app.conf.id,
            partition_assignment_strategy=[RoundRobinPartitionAssignor],
            enable_auto_commit=False,
            auto_offset_reset="none",
            metadata_max_age_ms=_METADATA_SECONDS * 1000,
            isolation_level="read_committed",
            max_poll_records=self.app.conf.broker_max_poll_records,
            fetch_max_wait_ms=_ACTIVE[1],
            session_timeout_ms=_SESSION_SECONDS * 1000,
            rebalance_timeout_ms=self.app.connection["request_timeout_ms"] - 5000,
            heartbeat_interval_ms=1000,
        )

    async def _fetch_records(self, consumer: Any, *arguments: Any, **options: Any) -> Any:
        try:
            records = await super()._fetch_records(consumer, *arguments, **options)
        except NoOffsetForPartitionError as error:
            (partition,) = error.args
            if partition in consumer.assignment():
                consumer.seek(partition, self.app.start_of(partition))
            return {}
        except OffsetOutOfRangeError as error:
            with suppress(KafkaError):  # the next fetch finds it out of range again
                await self._pass_gap(consumer, *error.args[0].popitem())
            return {}
        self._tune_fetch(consumer._fetcher, bool(records))
        subscription = consumer._subscription.subscription
        assignment = subscription and subscription.assignment
        if not assignment:
            return {}
        if assignment is not self._tracked_assignment:
            self.tracker, self._tracked_assignment = OffsetTracker(), assignment
        states = {partition: assignment.state_value(partition) for partition in assignment.tps}
        positions = {
            partition: state.position for partition, state in states.items() if state.has_valid_position
        }
        batch = self.tracker.track(records, positions)
        self.app.on_fetch(batch)
        return batch if records else {}

    async def _pass_gap(self, consumer: Any, partition: TopicPartition, offset: int) -> None:
        """Only removal from the head of a log leads here. Compaction and transaction markers do not."""
        first = (await consumer.beginning_offsets([partition]))[partition]
        consumer.seek(partition, first)
        if first < offset:
            self.tracker.reset(partition, first)
        self.app.on_gap(partition, offset, first)

    def _tune_fetch(self, fetcher: Any, fetched: bool) -> None:
        steady = self.app.lingers and monotonic() - self._fetched_at < _STEADY_GAP_SECONDS
        fetcher._fetch_min_bytes, fetcher._fetch_max_wait_ms = (
            _IDLE if not fetched else _STEADY if steady else _ACTIVE
        )
        if fetched:
            self._fetched_at = monotonic()

    async def try_commit(self, offsets: dict[TopicPartition, int]) -> bool:
        """A failed commit only means a replay, so unlike Faust's it does not end the process."""
        consumer = self._ensure_consumer()
        try:
            assigned = consumer.assignment()
            if ours := {partition: offset for partition, offset in offsets.items() if partition in assigned}:
                await asyncio.wait_for(consumer.commit(ours), _COMMIT_SECONDS)
        except (KafkaError, TimeoutError) as error:
            log.debug("Offsets were not committed, and will be with the next try: %r", error)
            return False
        return True

    async def check_group(self) -> None:
        """aiokafka's coordinator halts on an error until someone asks for it, and Faust never does."""
        self._ensure_consumer()._coordinator.check_errors()

    def set_shutdown(self) -> None:
        with suppress(RuntimeError):  # in an outage, the thread can end after the main loop has closed
            super().set_shutdown()

    async def on_thread_stop(self) -> None:
        await closed(super().on_thread_stop())

    async def rewind(self, tracker: OffsetTracker) -> None:
        if tracker is self.tracker and self._tracked_assignment.active:
            for partition, offset in tracker.unfinished().items():
                self._ensure_consumer().seek(partition, offset)


class _Consumer(driver.Consumer):
    app: Any
    _thread: _Thread

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._read_offset = _NoReadOffsets()
        self._last_commit: dict[TopicPartition, int] = {}
        self._waiting: dict[TopicPartition, int] = {}

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    def on_buffer_full(self, tp: Any) -> None:
        """A full queue already holds up fetching. Faust would also pause the partition, for up to a second."""

    def verify_event_path(self, now: float, tp: Any) -> None:
        """Faust's check of progress reads its own acknowledgements. The lag monitor does this job."""

    async def force_commit(self, *_: Any, **__: Any) -> bool:
        self._acked.clear()
        self._acked_index.clear()
        thread = self._thread
        await thread.call_thread(thread.check_group)
        tracker = thread.tracker
        # Records that wait through two commits while the agent is idle were dropped on their way to it.
        waiting = {} if self.app.busy else tracker.unfinished()
        if waiting.items() & self._waiting.items():
            await thread.call_thread(thread.rewind, tracker)
            waiting = {}
        self._waiting = waiting
        offsets = tracker.committable()
        if offsets != self._last_commit and await thread.call_thread(thread.try_commit, offsets):
            self._last_commit = offsets
        return offsets == self._last_commit


class _Transport(driver.Transport):
    Consumer = _Consumer


class _ConsumeOnly(BootStrategy):
    enable_kafka_producer = False


class BatchApp(faust.App):
    """One consumer group with one agent, which awaits `handle` for each batch before it counts as done.

    Each app fetches for itself, so requests never queue behind a backlog of posts. Faust would skip the event
    of an agent that raises; here `on_failure` is called and nothing more is done.
    """

    BootStrategy = _ConsumeOnly

    def __init__(
        self,
        connection: dict[str, Any],
        group: str,
        topics: Iterable[str],
        handle: Callable[[Batch], Awaitable[None]],
        on_failure: Callable[[BaseException], None],
        *,
        datadir: str,
        start_of: Callable[[TopicPartition], int] = lambda _: 0,
        on_gap: Callable[[TopicPartition, int, int], None] = lambda *_: None,
        batch_records: int = 2_000,
        lingers: bool = True,
        on_fetch: Callable[[Batch], None] = lambda _: None,
    ) -> None:
        super().__init__(
            group,
            broker="kafka://unused",  # _Thread connects
            datadir=datadir,
            store="memory://",
            web_enabled=False,
            topic_allow_declare=False,
            topic_disable_leader=True,
            key_serializer="raw",
            value_serializer="raw",
            stream_buffer_maxsize=1,
            stream_recovery_delay=0,
            broker_commit_interval=1,
            broker_max_poll_records=batch_records,
            broker_request_timeout=3600,  # how long Faust waits for a broker before it gives up
            ConsumerScheduler=_OneEventPerFetch,
            loop=asyncio.get_running_loop(),
        )
        self.connection = connection
        self.start_of = start_of
        """Where to read a partition that has no committed offset."""
        self.on_gap = on_gap
        """Told, on the consumer's thread, of an offset that its partition lacks, and of the first that it holds."""
        self.lingers = lingers
        """Whether a steady stream may wait some milliseconds, to be handled in fewer batches."""
        self.on_fetch = on_fetch
        """Sees each batch ahead of the agent, on the consumer's thread. The agent may never get it."""
        self._handling: asyncio.Future[None] | None = None
        self._halted = False
        schema: Any = faust.Schema()
        schema.loads_value = lambda app, message, **_: message.value

        async def agent(stream: Any) -> None:
            async for batch in stream:
                if self._halted or batch.follows_dropped_batch():
                    continue
                self._handling = handling = asyncio.ensure_future(handle(batch))
                await asyncio.wait([handling])
                if handling.cancelled():
                    self._halted = True
                elif error := handling.exception():
                    self._halted = True
                    on_failure(error)
                else:
                    batch.finish()
                self._handling = None

        self.agent(self.topic(*topics, schema=schema), name="agent")(agent)

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)

    @property
    def busy(self) -> bool:
        return self._handling is not None

    def abandon(self) -> None:
        """Give up the batch under way, and take no more. It is not committed, so it will come again."""
        self._halted = True
        if self._handling:
            self._handling.cancel()

    def progress(self) -> dict[TopicPartition, int]:
        """The offset up to which each assigned partition is done."""
        consumer: Any = self._consumer
        if consumer is None or self.unassigned:
            return {}
        return consumer._thread.tracker.committable()

    @property
    def settled(self) -> bool:
        """Whether it has its place in its group."""
        return self.consumer_generation_id > 0 and not self.rebalancing
