"""The scorer's settings as the facts topic has them, for a command that has no state folder."""

from collections.abc import Sequence
from typing import cast

from aiokafka import TopicPartition

from streamer.engine.models.scorers import Scorers
from streamer.kafka.clients import read_to_end
from streamer.settings import Broker
from streamer.store.codec import decode, log_key_prefix
from streamer.store.facts import ScorerFact


class LoggedSettings:
    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._offset = 0
        self._parts: list[ScorerFact] = []

    async def superseding(self, settings: Sequence[ScorerFact]) -> list[ScorerFact]:
        """As `Scorers.superseding`. Each call reads the log from where the last one ended."""
        partition, prefix = TopicPartition(self._broker.topic("facts"), 0), log_key_prefix(ScorerFact.table)
        async for record in read_to_end(self._broker, partition, self._offset):
            self._offset = record.offset + 1
            if record.value and (record.key or b"").startswith(prefix):
                self._parts.append(cast(ScorerFact, decode(record.value)))
        names = {fact.name for fact in settings}
        parts = sorted((part for part in self._parts if part.name in names), key=ScorerFact.version)
        return Scorers(parts).superseding(settings)
