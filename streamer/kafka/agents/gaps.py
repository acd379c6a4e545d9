"""Reporting the records that Kafka removed before they were read."""

import logging
from collections.abc import Iterable

from aiokafka import TopicPartition

from streamer.service.metrics import Metrics

log = logging.getLogger("streamer")


class Gaps:
    def __init__(self, metrics: Metrics, topics: Iterable[str]) -> None:
        self._removed = {topic: metrics.removed_unread.labels(topic) for topic in topics}
        self._reported: dict[TopicPartition, int] = {}
        """A rebalance can meet a gap again."""

    def report(self, partition: TopicPartition, wanted: int, first: int) -> None:
        where = f"{partition.topic}[{partition.partition}]"
        if first < wanted:
            self._reported.pop(partition, None)
            log.warning(
                f"{where} ends before offset {wanted}, so it was cut short or made anew. Reading it from its start."
            )
        elif (start := max(wanted, self._reported.get(partition, 0))) < first:
            self._reported[partition] = first
            self._removed[partition.topic].inc(first - start)
            log.error(
                f"Up to {first - start:,} records of {where}, at offsets {start} to {first - 1}, were removed "
                "unread, by retention or by hand. Send them again."
            )
