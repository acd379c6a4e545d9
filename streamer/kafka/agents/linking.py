"""Kafka keeps no order between topics, so a post with no item waits for the catalogue that came before it."""

import asyncio
from collections.abc import Collection
from time import monotonic

from streamer.kafka.clients import UnreachableError, admin, reader, started
from streamer.kafka.log.tail import Tail
from streamer.kafka.topics import partitions_of
from streamer.service import Service
from streamer.settings import Broker

_CHECK_SECONDS = 0.25
_PATIENCE_SECONDS = 30


class Linking:
    """One agent's readiness to link. `sources` are the user's own topics, where most posts name nothing."""

    def __init__(self, service: Service, tail: Tail, broker: Broker, sources: Collection[str]) -> None:
        self._service, self._tail, self._broker = service, tail, broker
        self.sources = sources
        self.ready = False
        """The agent unsets it when it writes items."""
        self._is_first = True

    async def prepare(self, topic: str) -> None:
        """`topic` is the one that the post is on. The agent that reads `items` cannot wait for it."""
        while self._is_first and topic in self.sources:
            try:
                await self._items_are_read()
                self._is_first = False
            except UnreachableError:
                await asyncio.sleep(_CHECK_SECONDS)
        await self._tail.catch_up()
        await self._service.load_linker()
        self.ready = True

    async def _items_are_read(self) -> None:
        """Wait until the workers have read what `items` holds now, or stop getting any further."""
        async with admin(self._broker) as client, started(reader(self._broker)) as consumer:
            partitions = await partitions_of(client, [self._broker.topic("items")])
            firsts, ends = (
                await consumer.beginning_offsets(partitions),
                await consumer.end_offsets(partitions),
            )
            before, moved = None, monotonic()
            while monotonic() - moved < _PATIENCE_SECONDS:
                group = await client.list_consumer_group_offsets(
                    self._broker.topic("scoring"), partitions=partitions
                )
                read = {each: max(firsts[each], group[each].offset) for each in partitions}
                if all(read[each] >= ends[each] for each in partitions):
                    return
                if read != before:
                    before, moved = read, monotonic()
                await asyncio.sleep(_CHECK_SECONDS)
