"""Which offsets are safe to commit.

Faust drops fetched events in a rebalance and acknowledges some of them unprocessed. So its acknowledgements
are not used: an offset is safe only once every batch before it in its partition has been finished.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from aiokafka import TopicPartition


@dataclass(eq=False)
class Batch:
    """One fetch. `after` is the offset where the fetch before it ended, in each partition that went on."""

    tracker: "OffsetTracker"
    records: Mapping[TopicPartition, Sequence[Any]]
    after: dict[TopicPartition, int]

    def follows_dropped_batch(self) -> bool:
        """Whether an earlier batch never arrived. The consumer will then go back for both."""
        return any(self.tracker.done[partition] < offset for partition, offset in self.after.items())

    def finish(self) -> None:
        """Everything that these records led to is stored in Kafka."""
        done = self.tracker.done
        for partition, records in self.records.items():
            done[partition] = max(done[partition], records[-1].offset + 1)


class OffsetTracker:
    """The progress of one assignment. The consumer's thread calls `track`; the event loop does the rest."""

    def __init__(self) -> None:
        self.done: dict[TopicPartition, int] = {}
        self.held: set[tuple[TopicPartition, int]] = set()
        """Records that an agent is still at, though their batch may be finished."""
        self._fetched: dict[TopicPartition, int] = {}
        self._positions: Mapping[TopicPartition, int] = {}

    def track(
        self, records: Mapping[TopicPartition, Sequence[Any]], positions: Mapping[TopicPartition, int]
    ) -> Batch:
        after = {}
        for partition, fetched in records.items():
            first = fetched[0].offset
            self.done.setdefault(partition, first)
            if first >= self._fetched.get(partition, first + 1):
                after[partition] = self._fetched[partition]
            self._fetched[partition] = fetched[-1].offset + 1
        self._positions = (
            positions  # last, so that `committable` never pairs a new position with an old `_fetched`
        )
        return Batch(self, records, after)

    def reset(self, partition: TopicPartition, offset: int) -> None:
        """The partition's offsets went back, as when its topic is made anew."""
        self.done[partition] = self._fetched[partition] = offset

    def unfinished(self) -> dict[TopicPartition, int]:
        """The partitions with records that were fetched and are not done, and where those start."""
        return {
            partition: self.done[partition]
            for partition, end in self._fetched.copy().items()
            if self.done[partition] < end
        }

    def committable(self) -> dict[TopicPartition, int]:
        """Where to resume. With nothing under way that is the consumer's position, past any transaction marker."""
        positions = dict(self._positions) | self.unfinished()
        for partition, offset in self.held:
            positions[partition] = min(offset, positions.get(partition, offset))
        return positions
