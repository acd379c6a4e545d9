"""Reading the facts topic, and applying it to this worker's engine."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError, OffsetOutOfRangeError

from streamer.errors import StreamerError
from streamer.kafka.clients import reader
from streamer.kafka.compat.aiokafka_client import closed
from streamer.kafka.log.identity import IDENTITY_KEY
from streamer.kafka.log.starts import START_KEY, Starts
from streamer.kafka.log.writer import fact_records
from streamer.kafka.sender import Sender
from streamer.service import Service
from streamer.settings import Broker
from streamer.store.codec import NotAFactError, decode, is_log_key
from streamer.store.facts import Fact

log = logging.getLogger("streamer")

_MOST_BEHIND = 5_000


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
            elif not (record.key or b"").startswith(IDENTITY_KEY):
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
            facts = [*untimed.missed_rows(facts)]
            await self._sender.send("facts", fact_records(facts), shrink=lambda *_: None)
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
