"""Stamps: what stands in for the time and the id that an event did not bring."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import Any

from streamer.events import Checkin, Event, Interaction
from streamer.events.changes import kind_of
from streamer.store.codec import digest
from streamer.units import UNDATED, now

Stamp = tuple[int, int, int, Any]
"""(time, order, arrived, occasion). The occasion tells repeats of a check-in or an interaction apart."""

_last_arrival = 0


def live_stamps(count: int) -> list[Stamp]:
    """Stamps for events that arrive now. Each is later than the last, even if the clock steps back."""
    global _last_arrival
    first, call = max(now(), _last_arrival + 1), os.urandom(12)
    _last_arrival = first + count
    return [(first + step, step, first + step, (call, step)) for step in range(count)]


class FileStamps:
    """Stamps for the rows of one file. Importing the file again gives every row the id it had.

    `time` dates the rows that have no time of their own.
    """

    def __init__(self, time: int | None = None) -> None:
        self._time = time
        self._started = now()
        self._rows = 0
        self._repeats: Counter[bytes] = Counter()

    def __call__(self, events: Sequence[Event]) -> list[Stamp]:
        if not events:
            return []
        time, first, arrived = self._time, self._rows, now()
        if time is None:
            time = self._started if kind_of(events[0]) in ("item", "deletion") else UNDATED
            # Reading a row takes more than a microsecond, so a later import always numbers higher.
            first += self._started
        self._rows += len(events)
        if isinstance(events[0], Checkin | Interaction):
            return [(time, first + row, arrived, self._repeat(event)) for row, event in enumerate(events)]
        return [(time, order, arrived, 0) for order in range(first, first + len(events))]

    def _repeat(self, event: Any) -> int:
        """How often the file has held this very row so far."""
        if event.time is not None or event.id is not None:
            return 0
        key = digest(tuple(vars(event).values()))
        self._repeats[key] += 1
        return self._repeats[key]
