"""Sends lists in batches, one batch at a time, which keeps each user's lists in order."""

import asyncio
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from streamer.kafka.sender import Record, Sender, TooLargeError
from streamer.service.metrics import Metrics, seconds_since

_LINGER_SECONDS = 0.05


@dataclass
class Batch:
    """What one send carries, by partition, and when the posts behind it arrived."""

    records: dict[int, list[Record]] = field(default_factory=dict)
    arrivals: list[int] = field(default_factory=list)
    outcomes: Counter[str] = field(default_factory=Counter)
    opened: asyncio.Event = field(default_factory=asyncio.Event)
    complete: asyncio.Event = field(default_factory=asyncio.Event)
    sent: asyncio.Event = field(default_factory=asyncio.Event)


async def wait(event: asyncio.Event, seconds: float | None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


def _shorter(record: Record, _: TooLargeError) -> Record | None:
    """The list less its last tenth. Left out, it would leave an older one in force, with what was erased since."""
    key, value, headers = record
    if not value or not (items := (answer := msgspec.json.decode(value))["items"]):
        return None
    return key, msgspec.json.encode(answer | {"items": items[: len(items) * 9 // 10]}), headers


class Outbox:
    """`batch` is the one being filled. Once opened, it goes when it is complete, or after a short while."""

    def __init__(self, sender: Sender, metrics: Metrics) -> None:
        self._sender, self._metrics = sender, metrics
        self.batch = Batch()
        for outcome in ("published", "unchanged", "erased"):
            metrics.lists.labels(outcome)

    async def run(self) -> None:
        while True:
            batch = self.batch
            await batch.opened.wait()
            await wait(batch.complete, _LINGER_SECONDS)
            self.batch = Batch()
            await self._sender.send_groups("recommendations", batch.records, _shorter)
            for outcome, count in batch.outcomes.items():
                self._metrics.lists.labels(outcome).inc(count)
            if batch.arrivals:
                self._metrics.published.observe(seconds_since(batch.arrivals))
            batch.sent.set()
