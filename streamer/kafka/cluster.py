"""Getting a cluster ready for a worker or a command."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from streamer.ingest.sources import source_layouts
from streamer.kafka.agents.sources import check_source
from streamer.kafka.clients import NoConnectionError, UnreachableError, started
from streamer.kafka.log.identity import log_identity
from streamer.kafka.sender import Sender
from streamer.kafka.topics import BY_BROKER, INPUTS, NAMES, TIMESTAMPS, prepare_topics, topic_configs
from streamer.settings import Broker, Sources

_SLOW_SECONDS = 60
"""The least time to keep trying a broker that does answer."""


@dataclass(frozen=True)
class Cluster:
    """A broker with all the topics in place, and the UUID of its facts log."""

    broker: Broker
    partitions: dict[str, int]
    configs: dict[str, dict[str, str]]
    log: str

    @property
    def compaction_seconds(self) -> float:
        """How long the broker may leave a record of the facts topic uncompacted."""
        return int(self.configs[self.broker.topic("facts")]["max.compaction.lag.ms"]) / 1000

    @property
    def dated_by_producers(self) -> list[str]:
        """The input topics that could not be given the broker's timestamps."""
        return [
            topic for topic in map(self.broker.topic, INPUTS) if self.configs[topic][TIMESTAMPS] != BY_BROKER
        ]

    def sender(self) -> Sender:
        return Sender(self.broker, self.partitions, self.configs)


async def prepare(
    broker: Broker,
    sources: Sources = (),
    *,
    retry_seconds: float = 2,
    waiting: Callable[[str], None] = lambda _: None,
) -> Cluster:
    """Keeps trying for `retry_seconds`, and tells `waiting` why: a broker may be starting, or one may be down."""
    began = monotonic()
    while True:
        try:
            return await _prepare(broker, sources)
        except UnreachableError as error:
            if monotonic() - began > max(
                retry_seconds, 0 if isinstance(error, NoConnectionError) else _SLOW_SECONDS
            ):
                raise
            waiting(str(error))
            await asyncio.sleep(0.5)


async def _prepare(broker: Broker, sources: Sources) -> Cluster:
    for topic, (_, layout) in source_layouts(sources).items():
        await check_source(broker, topic, bool(layout.registry))
    partitions = await prepare_topics(broker)
    configs = await topic_configs(broker, map(broker.topic, NAMES))
    async with started(Sender(broker, partitions, configs)) as sender:
        return Cluster(broker, partitions, configs, await log_identity(broker, sender))
