"""The integer units that facts and the index are kept in, so that sums never drift."""

import time
from datetime import UTC, datetime, timedelta

import msgspec

SCALE = 10_000
"""Stars and confidence are stored in ten-thousandths."""

TERM_BITS = 20
"""The size of a word's hash."""

SECOND = 1_000_000
DAY = 86_400 * SECOND

UNDATED = -(2**62)
"""The time of a file row that has none: older than any date, yet safe to subtract in 64 bits."""

MICROSECOND = timedelta(microseconds=1)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
NAIVE_EPOCH = EPOCH.replace(tzinfo=None)
EARLIEST = -62_135_596_800 * SECOND  # the start of the year 1
LATEST = 253_402_300_799 * SECOND  # the end of the year 9999


def now() -> int:
    """The clock, in microseconds since the epoch."""
    return time.time_ns() // 1000


def iso(micros: int) -> str:
    """A time as ISO 8601 in UTC.

    >>> iso(1_700_000_000 * SECOND)
    '2023-11-14T22:13:20Z'
    """
    return msgspec.to_builtins(EPOCH + MICROSECOND * micros)


def iso_or_none(micros: int) -> str | None:
    """As `iso`, with None for an undated row."""
    return None if micros < EARLIEST else iso(micros)
