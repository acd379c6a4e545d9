"""aiokafka's idempotent producer, made to outlast an outage and a batch that the broker finds too large."""

import asyncio
import math
from collections.abc import Iterable
from typing import Any

from aiokafka import AIOKafkaProducer, TopicPartition, errors
from aiokafka.producer.message_accumulator import BatchBuilder


def build_batch(records: Iterable[Any], most_bytes: int, timestamp: int) -> BatchBuilder:
    """As many of the records as fit, and at least one. aiokafka's `create_batch` has one size for all topics."""
    batch = BatchBuilder(most_bytes, 0)
    for key, value, headers in records:
        if batch.append(timestamp=timestamp, key=key, value=value, headers=headers) is None:
            break
    batch.close()
    return batch


class BatchProducer(AIOKafkaProducer):
    def __init__(self, **options: Any) -> None:
        super().__init__(acks="all", enable_idempotence=True, **options)
        # aiokafka gives up on a batch that has had no leader for one request timeout, even with idempotence.
        self._message_accumulator._batch_ttl = math.inf

    async def store(self, batch: BatchBuilder, where: TopicPartition) -> bool:
        """False if the broker finds it too large. No other batch for the partition may be under way."""
        delivery = None
        while delivery is None:
            try:
                delivery = await self.send_batch(batch, where.topic, partition=where.partition)
            except (errors.KafkaTimeoutError, errors.UnknownTopicOrPartitionError):
                # In an outage the queue stays full, or the topic cannot be looked up. The batch is not queued.
                await asyncio.sleep(0.1)
        try:
            await delivery
        except (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError):
            # aiokafka keeps the sequence numbers of a refused batch, so the broker would refuse every later one.
            self._txn_manager.increment_sequence_number(where, -batch.record_count())
            return False
        return True
