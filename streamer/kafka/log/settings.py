"""The scorer's settings as the facts topic has them, for a command that has no state folder."""

from collections.abc import Sequence
from time import monotonic
from typing import cast

from aiokafka import TopicPartition

from streamer.engine.models.scorers import Scorers
from streamer.kafka.clients import UnreachableError, reader, started
from streamer.settings import Broker
from streamer.store.codec import decode, log_key_prefix
from streamer.store.facts import ScorerFact

_TIMEOUT_SECONDS = 120


class LoggedSettings:
    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._offset = 0
        self._parts: list[ScorerFact] = []

    async def superseding(self, settings: Sequence[ScorerFact]) -> list[ScorerFact]:
        """As `Scorers.superseding`. Each call reads the log from where the last one ended."""
        await self._catch_up()
        names = {fact.name for fact in settings}
        parts = sorted((part for part in self._parts if part.name in names), key=ScorerFact.version)
        return Scorers(parts).superseding(settings)

    async def _catch_up(self) -> None:
        partition, prefix = TopicPartition(self._broker.topic("facts"), 0), log_key_prefix(ScorerFact.table)
        async with started(reader(self._broker, isolation_level="read_uncommitted")) as consumer:
            consumer.assign([partition])
            consumer.seek(partition, self._offset)
            end, moved = (await consumer.end_offsets([partition]))[partition], monotonic()
            while self._offset < end:
                for record in (await consumer.getmany(timeout_ms=1000)).get(partition, ()):
                    if record.value and (record.key or b"").startswith(prefix):
                        self._parts.append(cast(ScorerFact, decode(record.value)))
                if (offset := await consumer.position(partition)) > self._offset:
                    self._offset, moved = offset, monotonic()
                elif monotonic() - moved > _TIMEOUT_SECONDS:
                    raise UnreachableError(
                        f"Nothing came from {partition.topic} for {_TIMEOUT_SECONDS} seconds."
                    )
