"""What the recommendations topic last said to each user of this worker's partitions."""

import asyncio
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec
from aiokafka import TopicPartition

from streamer.events.answers import Recommendations
from streamer.kafka.clients import UnreachableError, reader, started
from streamer.kafka.publish.summaries import UNREADABLE, codes_of, summary_of, which_hold
from streamer.kafka.sender import Headers
from streamer.settings import Broker

_OWNER_HEADER = "streamer.tenure"
_SEARCHED_PER_STEP = 4_000
_READ_AT_ONCE = 40
_decode = msgspec.json.Decoder(Recommendations).decode


@dataclass
class Partition:
    """One partition, for as long as this worker owns it. `headers` mark what it wrote in that time."""

    last: dict[str, bytes] = field(default_factory=dict)
    headers: Headers = field(default_factory=lambda: [(_OWNER_HEADER, os.urandom(6).hex().encode())])
    read: bool = False
    _contested: set[bytes] = field(default_factory=set)
    """Keys whose entry in `last` is another writer's, though a record of this worker may already follow it."""

    def users_with(self, items: Iterable[str]) -> Iterator[list[str]]:
        """Short steps, each with some of the users whose list holds any of these items."""
        codes, users = codes_of(items), list(self.last)
        for start in range(0, len(users), _SEARCHED_PER_STEP):
            some = users[start : start + _SEARCHED_PER_STEP]
            yield [some[at] for at in which_hold([self.last.get(user, b"") for user in some], codes)]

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
            self.last[user] = UNREADABLE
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
