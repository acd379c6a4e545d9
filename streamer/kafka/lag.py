"""Consumer lag, measured with a client of its own so that it still moves when a consumer is stuck."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from time import monotonic

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from streamer.kafka.clients import reader, started
from streamer.service.metrics import Metrics
from streamer.settings import Broker

log = logging.getLogger("streamer")

CHECK_SECONDS = 0.5
_TIMEOUT_SECONDS = 3


class LagMonitor:
    """`progress` gives the offset that this worker has reached in each of its partitions."""

    def __init__(
        self, broker: Broker, metrics: Metrics, progress: Callable[[], dict[TopicPartition, int]]
    ) -> None:
        self._broker = broker
        self._metrics = metrics
        self._progress = progress
        self.lag: Counter[str] = Counter()
        self.unreachable_at = monotonic()
        """When the broker last failed to answer."""
        self._stuck: dict[TopicPartition, tuple[int, float]] = {}

    def longest_stall(self) -> tuple[float, str]:
        """For how many seconds a partition with records waiting has not moved, and its topic."""
        stalls = [(monotonic() - since, partition.topic) for partition, (_, since) in self._stuck.items()]
        return max(stalls, default=(0.0, ""))

    async def run(self) -> None:
        up = self._metrics.broker_up.labels(self._broker.prefix)
        answering = True
        async with started(reader(self._broker)) as consumer:
            while True:
                try:
                    async with asyncio.timeout(_TIMEOUT_SECONDS):
                        ends = await consumer.end_offsets(list(self._progress()))
                except (KafkaError, TimeoutError):
                    if answering:
                        log.warning("Kafka does not answer. Reads go on from the state as it is.")
                    answering = False
                    self.unreachable_at = monotonic()
                    self._stuck = {}  # restarting the worker would not bring the broker back
                else:
                    if not answering:
                        log.info("Kafka answers again.")
                    answering = True
                    self.measure(ends)
                up.set(answering)
                await asyncio.sleep(CHECK_SECONDS)

    def measure(self, ends: dict[TopicPartition, int]) -> None:
        lag, stuck = Counter(dict.fromkeys(self.lag, 0)), {}
        for partition, offset in self._progress().items():
            waiting = max(0, ends.get(partition, 0) - offset)
            lag[partition.topic] += waiting
            if waiting:
                before = self._stuck.get(partition)
                stuck[partition] = before if before and before[0] == offset else (offset, monotonic())
        self.lag, self._stuck = lag, stuck
        for topic, waiting in lag.items():
            self._metrics.lag.labels(topic).set(waiting)
