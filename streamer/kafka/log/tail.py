"""The facts topic: its identity, and the tail that every worker keeps on it.

Facts all go to partition 0. One worker applies them all anyway, and one order makes one offset enough.
"""

import asyncio
import logging
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError, OffsetOutOfRangeError

from streamer.engine.log import LogState
from streamer.errors import StreamerError
from streamer.kafka.clients import UnreachableError, reader, started
from streamer.kafka.compat.aiokafka_client import closed
from streamer.kafka.log.starts import START_KEY, Starts
from streamer.kafka.sender import NO_HEADERS, Record, Sender, leave_out
from streamer.service import Service
from streamer.settings import Broker
from streamer.store.codec import NotAFactError, decode, encode, is_log_key, log_key
from streamer.store.facts import Fact

log = logging.getLogger("streamer")

_IDENTITY = b"streamer-log/"
_MOST_BEHIND = 5_000
_TOMBSTONES_AT_ONCE = 500


def fact_records(facts: Iterable[Fact]) -> list[Record]:
    return [(log_key(fact), encode(fact), NO_HEADERS) for fact in facts]


async def log_identity(broker: Broker, sender: Sender) -> str:
    """The UUID in the log's first record. If two writers race to start the log, the first one names it."""
    partition = TopicPartition(broker.topic("facts"), 0)
    async with started(reader(broker, max_partition_fetch_bytes=1024, fetch_max_wait_ms=10)) as consumer:
        consumer.assign([partition])
        if not (await consumer.end_offsets([partition]))[partition]:
            name = str(uuid.uuid4()).encode()
            await sender.send("facts", [(_IDENTITY + name, name, NO_HEADERS)])
        first = (await consumer.getmany(timeout_ms=20_000, max_records=1)).get(partition)
        if not first and not (await consumer.beginning_offsets([partition]))[partition]:
            raise UnreachableError(f"The first record of {partition.topic} did not come within 20 seconds.")
    if not first or not (first[0].key or b"").startswith(_IDENTITY):
        raise StreamerError(
            f"The topic {partition.topic} does not start with a log's identity: something else wrote to it, or "
            "records were deleted from it. Use another --prefix."
        )
    return first[0].value.decode()


def _facts_in(records: Sequence[Any], starts: Starts) -> list[Fact]:
    facts = []
    for record in records:
        if record.value is None:  # a tombstone only collects garbage
            continue
        try:
            facts.append(decode(record.value))
        except NotAFactError as error:
            if is_log_key(record.key or b""):
                raise StreamerError(
                    f"Offset {record.offset} of {record.topic} cannot be read. {error}"
                ) from None
            if (record.key or b"").startswith(START_KEY):
                starts.note(record)
            elif not (record.key or b"").startswith(_IDENTITY):
                log.warning("Skipping offset %d of %s. %s", record.offset, record.topic, error)
    return facts


class Tail:
    """Applies the log from the store's offset on. It has no consumer group: the offset is stored with the rows."""

    def __init__(self, broker: Broker, service: Service, sender: Sender) -> None:
        self.partition = TopicPartition(broker.topic("facts"), 0)
        self._service = service
        self._sender = sender
        self._log = service.engine.log
        self._consumer = reader(broker, auto_offset_reset="none", isolation_level="read_uncommitted")
        self._advanced = asyncio.Event()
        self.starts = Starts(self._log)

    async def start(self) -> None:
        await self._consumer.start()
        self._consumer.assign([self.partition])
        self._consumer.seek(self.partition, self._log.offset)

    async def stop(self) -> None:
        await closed(self._consumer.stop())

    async def run(self) -> None:
        while True:
            try:
                fetched = await self._consumer.getmany(timeout_ms=1000, max_records=self._service.slice_size)
            except OffsetOutOfRangeError:
                raise self._cut_short() from None
            # The position can pass the last record, where compaction has removed some.
            offset = await self._consumer.position(self.partition)
            if offset != self._log.offset:
                await self._apply(_facts_in(fetched.get(self.partition, ()), self.starts), offset)
                self._advanced.set()
                await asyncio.sleep(0)

    async def _apply(self, facts: list[Fact], offset: int) -> None:
        """The offset moves only once the log has the deletions that these facts lead to, so a crash loses none."""
        untimed = self._service.engine.untimed_deletions
        if untimed.concerns(facts):
            await self._service.apply(facts)
            facts = [*untimed.overtaken(facts)]
            await self._sender.send("facts", fact_records(facts), shrink=leave_out)
        await self._service.apply(facts, offset)

    async def _reach(self, offset: int) -> None:
        while self._log.offset < offset:
            self._advanced.clear()
            await self._advanced.wait()

    async def _end(self) -> int:
        while True:
            with suppress(KafkaError):
                return (await self._consumer.end_offsets([self.partition]))[self.partition]
            await asyncio.sleep(0.5)

    def _cut_short(self) -> StreamerError:
        return StreamerError(
            f"The state folder is at offset {self._log.offset}, which {self.partition.topic} does not hold: "
            "the topic has lost records. The folder was left as it is, and may be the better copy; "
            "`streamer export dump` saves it."
        )

    async def check_reaches_store(self) -> None:
        """Before the worker writes anything: that would grow the log back, and hide the loss."""
        if await self._end() < self._log.offset:
            raise self._cut_short()

    async def catch_up(self) -> None:
        """Wait until all that is in the log now has been applied."""
        await self._reach(await self._end())

    async def keep_up(self) -> None:
        """Wait while the tail is far behind, so that a backlog stays in the input topics."""
        await self._reach((self._consumer.highwater(self.partition) or 0) - _MOST_BEHIND)


async def collect_garbage(state: LogState, sender: Sender) -> None:
    """Tombstone the versions that lost or were erased, so that compaction takes their text out of the log."""
    too_large: set[bytes | None] = set()
    while True:
        start = b""
        too_large.clear()
        while rows := state.garbage(start, _TOMBSTONES_AT_ONCE):
            tombstones: list[Record] = [(key, None, NO_HEADERS) for key, _ in rows]
            await sender.send("facts", tombstones, shrink=lambda record, _: too_large.add(record[0]))
            state.forget_garbage([row for row in rows if row[0] not in too_large])
            start = rows[-1][0] + b"\0"
        await asyncio.sleep(1)


async def keep_rolling(sender: Sender, compaction_seconds: float) -> None:
    """Kafka never compacts the segment that it is writing to, and starts a new one only on a write.

    Without these empty records, erased text would stay in a quiet log for ever.
    """
    while True:
        await sender.send("facts", [(b"streamer-tick", None, NO_HEADERS)])
        await asyncio.sleep(max(0.5, compaction_seconds / 24))
