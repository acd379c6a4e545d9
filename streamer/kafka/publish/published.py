"""What the recommendations topic last said to each user of this worker's partitions."""

import asyncio
import os
import zlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import compress
from typing import Any

import msgspec
import numpy as np
from aiokafka import TopicPartition

from streamer.events.answers import Recommendation, Recommendations
from streamer.kafka.clients import UnreachableError, reader, started
from streamer.kafka.sender import Headers
from streamer.settings import Broker
from streamer.store.codec import pack

_OWNER_HEADER = "streamer.tenure"
_DIGEST_BYTES = 8
_READ_AT_ONCE = 40
_decode = msgspec.json.Decoder(Recommendations).decode


def _code(item: str) -> int:
    return zlib.crc32(item.encode())


def summary_of(method: str, items: Sequence[Recommendation]) -> bytes:
    """A hash of the items, their order, labels and reasons; then a short code of each item."""
    said = [
        (
            entry["item"],
            entry.get("title"),
            entry.get("categories"),
            entry["source"],
            entry["reason"],
            *entry["because"].values(),
        )
        for entry in items
    ]
    codes = array("I", [_code(entry["item"]) for entry in items])
    return blake2b(pack((method, said)), digest_size=_DIGEST_BYTES).digest() + codes.tobytes()


@dataclass
class Partition:
    """One partition, for as long as this worker owns it. `headers` mark what it wrote in that time."""

    last: dict[str, bytes] = field(default_factory=dict)
    headers: Headers = field(default_factory=lambda: [(_OWNER_HEADER, os.urandom(6).hex().encode())])
    read: bool = False
    _contested: set[bytes] = field(default_factory=set)
    """Keys whose entry in `last` is another writer's, though a record of this worker may already follow it."""

    def users_with(self, items: Iterable[str]) -> list[str]:
        """The users whose list holds any of these items, and now and then one more."""
        words = np.frombuffer(b"".join(self.last.values()), np.uint32)
        sizes = np.fromiter(map(len, self.last.values()), np.int64, len(self.last)) // words.itemsize
        found = np.flatnonzero(np.isin(words, [_code(item) for item in items]))
        hit = np.zeros(len(sizes), bool)
        hit[sizes.cumsum().searchsorted(found, "right")] = True
        return list(compress(self.last, hit.tolist()))

    def note(self, record: Any) -> str | None:
        """Take in a record from the topic. Returns its user if that may have changed what `last` says."""
        own = self.headers[0] in record.headers
        if not record.key or (own and record.key not in self._contested):
            return None
        try:
            user = record.key.decode()
        except UnicodeDecodeError:
            return None
        if own:
            self._contested.discard(record.key)
        elif self.read:
            self._contested.add(record.key)
        if record.value is None:
            self.last.pop(user, None)
            return user
        try:
            answer = _decode(record.value)
            self.last[user] = summary_of(answer["method"], answer["items"])
        except (msgspec.DecodeError, UnicodeDecodeError):
            self.last[user] = bytes(_DIGEST_BYTES)
        return user


async def follow(
    broker: Broker,
    number: int,
    partition: Partition,
    on_read: Callable[[], None],
    on_foreign: Callable[[str], None],
) -> None:
    """Read a partition from its start, and then watch it: a frozen worker that wakes may write an old list."""
    where = TopicPartition(broker.topic("recommendations"), number)
    while True:
        # Waiting for many bytes keeps this from waking for each list that the worker itself writes.
        consumer = reader(broker, fetch_min_bytes=500_000, fetch_max_wait_ms=200)
        with suppress(UnreachableError):
            async with started(consumer):
                consumer.assign([where])
                end = (await consumer.end_offsets([where]))[where]
                while True:
                    if not partition.read and await consumer.position(where) >= end:
                        partition.read = True
                        on_read()
                    fetched = await consumer.getmany(timeout_ms=1000, max_records=_READ_AT_ONCE)
                    for record in fetched.get(where, ()):
                        if (user := partition.note(record)) and partition.read:
                            on_foreign(user)
                    await asyncio.sleep(0)
        await asyncio.sleep(1)
