"""What makes Kafka's compaction take erased text out of the facts topic."""

import asyncio

from streamer.engine.log import LogState
from streamer.kafka.sender import NO_HEADERS, Record, Sender

_TOMBSTONES_AT_ONCE = 500


async def send_tombstones(state: LogState, sender: Sender) -> None:
    """Tombstone the versions that lost or were erased."""
    too_large: set[bytes | None] = set()
    while True:
        start = b""
        too_large.clear()
        while rows := state.garbage(start, _TOMBSTONES_AT_ONCE):
            tombstones: list[Record] = [(key, None, NO_HEADERS) for key, _ in rows]
            await sender.send("facts", tombstones, shrink=lambda record, _: too_large.add(record[0]))
            state.forget_garbage([row for row in rows if row[0] not in too_large])
            start = rows[-1][0] + b"\0"
        await asyncio.sleep(1)


async def roll_segments(sender: Sender, compaction_seconds: float) -> None:
    """Kafka never compacts the segment that it is writing to, and starts a new one only on a write.

    Without these empty records, erased text would stay in a quiet log for ever.
    """
    while True:
        await sender.send("facts", [(b"streamer-tick", None, NO_HEADERS)])
        await asyncio.sleep(max(0.5, compaction_seconds / 24))
