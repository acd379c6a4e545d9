"""Getting a cluster ready for a worker or a command."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from streamer.kafka.agents.sources import check_source
from streamer.kafka.clients import NoConnectionError, UnreachableError, started
from streamer.kafka.log.tail import log_identity
from streamer.kafka.sender import Sender
from streamer.kafka.topics import NAMES, compaction_seconds, dated_by_producers, prepare_topics, size_limits
from streamer.settings import Broker

_SLOW_SECONDS = 60
"""The least patience with a broker that does answer."""


@dataclass(frozen=True)
class Cluster:
    """A broker with all the topics in place, and the UUID of its facts log."""

    broker: Broker
    partitions: dict[str, int]
    log: str
    compaction_seconds: float
    limits: dict[str, int]
    dated_by_producers: list[str]

    def sender(self) -> Sender:
        return Sender(self.broker, self.partitions, self.limits)


async def prepare(
    broker: Broker,
    sources: tuple[str, ...] = (),
    *,
    patience: float = 2,
    waiting: Callable[[str], None] = lambda _: None,
) -> Cluster:
    """Keeps trying for `patience` seconds, and tells `waiting` why: a broker may be starting, or one may be down."""
    began = monotonic()
    while True:
        try:
            return await _prepare(broker, sources)
        except UnreachableError as error:
            if monotonic() - began > max(
                patience, 0 if isinstance(error, NoConnectionError) else _SLOW_SECONDS
            ):
                raise
            waiting(str(error))
            await asyncio.sleep(0.5)


async def _prepare(broker: Broker, sources: tuple[str, ...]) -> Cluster:
    partitions = await prepare_topics(broker, sources)
    for topic in sources:
        await check_source(broker, topic)
    limits = await size_limits(broker, map(broker.topic, NAMES))
    async with started(Sender(broker, partitions, limits)) as sender:
        log = await log_identity(broker, sender)
    return Cluster(
        broker, partitions, log, await compaction_seconds(broker), limits, await dated_by_producers(broker)
    )
