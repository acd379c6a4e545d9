"""Divides the posts among the workers that have a transformer loaded, by a consumer group of their own."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache

from aiokafka import ConsumerRebalanceListener, TopicPartition

from streamer.kafka.clients import reader, started
from streamer.service.neural import Owns, Share
from streamer.settings import Broker


class _Assignment(ConsumerRebalanceListener):
    """The partitions of `requests` stand for shares of the posts. None of their records is read."""

    def __init__(self, broker: Broker) -> None:
        self.consumer = reader(broker, group_id=broker.topic("neural"), auto_offset_reset="latest")
        self.numbers: frozenset[int] = frozenset()

    def on_partitions_revoked(self, revoked: list[TopicPartition]) -> None:
        self.numbers = frozenset()

    def on_partitions_assigned(self, assigned: list[TopicPartition]) -> None:
        self.consumer.pause(*assigned)
        self.numbers = frozenset(each.partition for each in assigned)


@asynccontextmanager
async def share_of_posts(broker: Broker, partitions: int) -> AsyncIterator[Share]:
    assignment = _Assignment(broker)

    @lru_cache(maxsize=1)
    def owner_of(numbers: frozenset[int]) -> Owns:
        return lambda number: number % partitions in numbers

    async def share() -> Owns:
        await assignment.consumer.getmany()  # a member that never polls is put out of the group
        return owner_of(assignment.numbers)

    assignment.consumer.subscribe([broker.topic("requests")], listener=assignment)
    async with started(assignment.consumer):
        yield share
