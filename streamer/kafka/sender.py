"""Producing in batches. Every send is awaited, so nothing is acknowledged that Kafka has not stored."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from time import monotonic
from typing import Any

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from streamer.errors import RefusedError, StreamerError
from streamer.kafka.clients import UnreachableError, connection
from streamer.kafka.compat.aiokafka_client import closed
from streamer.kafka.compat.aiokafka_producer import BatchProducer, build_batch
from streamer.kafka.partitioning import partition_of
from streamer.kafka.topics import DEAD_LETTER_BYTES, topic_configs
from streamer.settings import Broker
from streamer.units import now

Headers = list[tuple[str, bytes]]
Record = tuple[bytes | None, bytes | None, Headers]
"""Key, value and headers."""

NO_HEADERS: Headers = []
_BATCH_BYTES = 950_000
_FRAMING_BYTES = 80
"""The most that a batch adds to the key and value of its one record."""
_HEADER_FRAMING_BYTES = 8
_LEAST_FACT_BYTES = 256
_LIMIT_SECONDS = 1


class TooLargeError(RefusedError):
    def __init__(self, topic: str, size: int, limit: int) -> None:
        super().__init__(
            f"the record is too large for the max.message.bytes of {topic}",
            f"{size:,} bytes; it takes {limit:,}",
        )
        self.topic = topic


Shrink = Callable[[Record, TooLargeError], Record | None]
"""Gives a smaller record in place of one that its topic will not take, or None to leave it out."""


def size_of(record: Record) -> int:
    """No less than the bytes of a batch that holds only this record."""
    key, value, headers = record
    size = _FRAMING_BYTES + len(key or b"") + len(value or b"")
    for name, content in headers:
        size += len(name.encode()) + len(content or b"") + _HEADER_FRAMING_BYTES
    return size


def largest_size(records: Iterable[Any]) -> int:
    """The largest `size_of` among records with a key, a value and no headers, without a call for each."""
    return max([len(key) + len(value) + _FRAMING_BYTES for key, value, _ in records], default=0)


def by_partition(records: Iterable[Record], partitions: int) -> dict[int, list[Record]]:
    groups: dict[int, list[Record]] = {}
    for record in records:
        groups.setdefault(partition_of(record[0] or b"", partitions), []).append(record)
    return groups


def _size_limits(configs: Mapping[str, Any]) -> dict[str, int]:
    return {topic: int(config["max.message.bytes"]) for topic, config in configs.items()}


class Sender:
    """An idempotent producer with acks=all. It outlasts an outage by retrying; a refusal raises.

    Batches are cut to each topic's `max.message.bytes`, which may change at any time. A record that is too
    large by itself goes to `shrink`; with none, TooLargeError is raised once those before it are stored.
    """

    def __init__(self, broker: Broker, partitions: dict[str, int], configs: Mapping[str, Any] = {}) -> None:
        self._broker = broker
        self._partitions = partitions
        self._limits = defaultdict(lambda: _BATCH_BYTES, _size_limits(configs))
        self._limit_read: dict[str, float] = {}
        self._locks: dict[TopicPartition, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.on_shrunk: Callable[[TooLargeError], None] = lambda _: None
        self._producer = BatchProducer(**connection(broker), max_request_size=2 * DEAD_LETTER_BYTES)

    async def start(self) -> None:
        await self._producer.start()

    async def stop(self) -> None:
        """Whatever is still undelivered was never acknowledged to anyone, so it is not waited for."""
        await closed(self._producer.stop())

    def partitions(self, name: str) -> int:
        return self._partitions[self._broker.topic(name)]

    async def refusal(self, name: str, size: int) -> TooLargeError | None:
        """Why a topic will not take a record of this size, if it will not. Its limit may have been raised."""
        topic = self._broker.topic(name)
        if (
            size > self._limits[topic]
            and monotonic() - self._limit_read.get(topic, -math.inf) > _LIMIT_SECONDS
        ):
            await self._read_limit(topic)
        if size <= (limit := self._limits[topic]):
            return None
        if name == "facts" and limit < _LEAST_FACT_BYTES:  # every event would become a dead letter
            raise StreamerError(
                f"Kafka refused a write to {topic}: no event fits in its max.message.bytes of {limit}. Raise it."
            )
        return TooLargeError(topic, size, limit)

    async def _read_limit(self, topic: str) -> None:
        with suppress(UnreachableError):
            self._limits.update(_size_limits(await topic_configs(self._broker, [topic])))
        self._limit_read[topic] = monotonic()

    async def send(
        self, name: str, records: Sequence[Record], partition: int = 0, shrink: Shrink | None = None
    ) -> None:
        """Store records, in order, in one partition of one of the product's topics."""
        where = TopicPartition(self._broker.topic(name), partition)
        if not records:
            return
        try:
            async with self._locks[where]:
                await self._send(name, where, list(records), shrink)
        except KafkaError as error:
            raise StreamerError(f"Kafka refused a write to {where.topic}: {error}.") from error

    async def send_by_key(self, name: str, records: Sequence[Record], shrink: Shrink | None = None) -> None:
        await self.send_groups(name, by_partition(records, self.partitions(name)), shrink)

    async def send_groups(
        self, name: str, groups: Mapping[int, Sequence[Record]], shrink: Shrink | None = None
    ) -> None:
        await asyncio.gather(
            *[self.send(name, records, number, shrink) for number, records in groups.items()]
        )

    async def _send(
        self, name: str, where: TopicPartition, records: list[Record], shrink: Shrink | None
    ) -> None:
        topic, timestamp, done, most = where.topic, now() // 1000, 0, _BATCH_BYTES
        while done < len(records):
            batch = build_batch(islice(records, done, None), min(most, self._limits[topic]), timestamp)
            size, count = batch.size(), batch.record_count()
            error = await self.refusal(name, size)
            if not error:
                if await self._producer.store(batch, where):
                    done += count
                    continue
                await self._read_limit(topic)
                if count == 1 and size <= self._limits[topic]:  # another setting, such as segment.bytes
                    self._limits[topic], self._limit_read[topic] = size - 1, monotonic() + 60
                error = await self.refusal(name, size)
            if count > 1 or not error:
                most = size // 2
            elif shrink:
                self.on_shrunk(error)
                records[done : done + 1] = await self._shrunk(name, records[done], error, shrink)
            else:
                raise error

    async def _shrunk(self, name: str, record: Record, error: TooLargeError, shrink: Shrink) -> list[Record]:
        while smaller := shrink(record, error):
            if not await self.refusal(name, size_of(record := smaller)):
                return [record]
        return []
