"""From input records to the records that they lead to. It needs only the scorer, so another process can do it."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from time import perf_counter
from typing import Any

import msgspec

from streamer.engine import Engine
from streamer.engine.intake import facts_of
from streamer.engine.scorers import Scorers
from streamer.engine.stamps import Stamp
from streamer.errors import RefusedError
from streamer.events import Event
from streamer.ingest import Layout
from streamer.kafka.agents.inputs import read_record
from streamer.kafka.log.tail import fact_records
from streamer.kafka.sender import NO_HEADERS, Record, Sender, TooLargeError, by_partition, size_of
from streamer.store.codec import decode
from streamer.store.facts import Fact, PostFact
from streamer.units import LATEST, now


class Outbox:
    """Some facts and their ratings, ready to send. `partitions` is how many the ratings topic has."""

    def __init__(self, facts: Sequence[Fact], scorers: Scorers, partitions: int) -> None:
        ratings = scorers.ratings([fact for fact in facts if type(fact) is PostFact])
        self.facts = fact_records(facts)
        self.ratings = by_partition(
            [(rating["user"].encode(), msgspec.json.encode(rating), NO_HEADERS) for rating in ratings],
            partitions,
        )
        self.largest = {
            "facts": max(map(size_of, self.facts), default=0),
            "ratings": max(map(size_of, chain(*self.ratings.values())), default=0),
        }
        self._partitions = partitions
        self._oldest = min([fact.time for fact in facts], default=LATEST)
        self._first_arrival = min([fact.arrived for fact in facts], default=LATEST)

    async def refusal(self, sender: Sender) -> TooLargeError | None:
        """Asked before sending, so that an event is stored whole or not at all."""
        for name, size in self.largest.items():
            if error := await sender.refusal(name, size):
                return error
        return None

    def surviving(self, engine: Engine) -> "Outbox":
        """Less what is erased, whose text must not enter the topics again."""
        if not engine.untimed_deletions.may_reach(self._oldest, self._first_arrival):
            return self
        facts = [decode(value or b"") for _, value, _ in self.facts]
        kept = engine.untimed_deletions.surviving(facts)
        return self if kept == facts else Outbox(kept, engine.scorers, self._partitions)


async def deliver(outboxes: Sequence[Outbox], sender: Sender) -> None:
    facts: list[Record] = []
    ratings: dict[int, list[Record]] = {}
    for outbox in outboxes:
        facts += outbox.facts
        for partition, records in outbox.ratings.items():
            ratings.setdefault(partition, []).extend(records)
    await asyncio.gather(sender.send("facts", facts), sender.send_groups("ratings", ratings))


@dataclass
class Scored:
    """What became of some records of one topic."""

    outbox: Outbox
    accepted: int
    refused: list[tuple[Any, RefusedError]]
    ignored: set[str]
    posts: int
    seconds: float
    """The time that it took to validate and score them all."""
    scorer: str


def score_records(
    records: Sequence[Any],
    layout: Layout[Any],
    scorers: Scorers,
    partitions: int,
    to_facts: Callable[[Sequence[Event], Sequence[Stamp]], list[Fact]] = facts_of,
) -> Scored:
    started, clock = perf_counter(), now()
    events, stamps, refused = [], [], []
    for record in records:
        try:
            event, stamp = read_record(record, layout, clock)
        except RefusedError as error:
            refused.append((record, error))
        else:
            events.append(event)
            stamps.append(stamp)
    facts = to_facts(events, stamps)
    posts = [fact for fact in facts if type(fact) is PostFact]
    scorers.score(posts)
    seconds = perf_counter() - started
    outbox = Outbox(facts, scorers, partitions)
    return Scored(
        outbox, len(events), refused, layout.ignored, len(posts), seconds, scorers.current.fingerprint
    )
