"""Writing facts to the facts topic, and the ratings of their posts to the ratings topic."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import chain

import msgspec

from streamer.engine import Engine
from streamer.engine.models.scorers import Scorers
from streamer.kafka.sender import NO_HEADERS, Record, Sender, TooLargeError, by_partition, largest_size
from streamer.store.codec import decode, encode, log_key
from streamer.store.facts import Fact, PostFact
from streamer.units import LATEST


def fact_records(facts: Iterable[Fact]) -> list[Record]:
    return [(log_key(fact), encode(fact), NO_HEADERS) for fact in facts]


class EncodedFacts:
    """Some facts and their ratings, ready to send. `partitions` is how many the ratings topic has."""

    def __init__(self, facts: Sequence[Fact], scorers: Scorers, partitions: int) -> None:
        ratings = scorers.ratings([fact for fact in facts if type(fact) is PostFact])
        self.facts = fact_records(facts)
        self.ratings = by_partition(
            [(rating["user"].encode(), msgspec.json.encode(rating), NO_HEADERS) for rating in ratings],
            partitions,
        )
        self._largest = {
            "facts": largest_size(self.facts),
            "ratings": largest_size(chain(*self.ratings.values())),
        }
        self._partitions = partitions
        self._oldest = min([fact.time for fact in facts], default=LATEST)
        self._first_arrival = min([fact.arrived for fact in facts], default=LATEST)

    async def refusal(self, sender: Sender) -> TooLargeError | None:
        """Asked before sending, so that an event is stored whole or not at all."""
        for name, size in self._largest.items():
            if error := await sender.refusal(name, size):
                return error
        return None

    def without_erased(self, engine: Engine) -> "EncodedFacts":
        """Erased text must not enter the topics again."""
        if not engine.untimed_deletions.may_reach(self._oldest, self._first_arrival):
            return self
        facts = [decode(value or b"") for _, value, _ in self.facts]
        kept = engine.untimed_deletions.without_erased(facts)
        return self if kept == facts else EncodedFacts(kept, engine.scorers, self._partitions)


async def write_facts(parts: Sequence[EncodedFacts], sender: Sender, *, ratings_first: bool = False) -> None:
    """Raises TooLargeError before anything is sent, unless a topic's limit has just been lowered."""
    facts: list[Record] = []
    ratings: dict[int, list[Record]] = {}
    for part in parts:
        if error := await part.refusal(sender):
            raise error
        facts += part.facts
        for partition, records in part.ratings.items():
            ratings.setdefault(partition, []).extend(records)
    if ratings_first:
        await sender.send_groups("ratings", ratings)
        await sender.send("facts", facts)
    else:
        await asyncio.gather(sender.send("facts", facts), sender.send_groups("ratings", ratings))
