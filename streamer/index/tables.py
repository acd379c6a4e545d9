"""The arrays that make up an index."""

from typing import NamedTuple

import numpy as np

from streamer.index.compiling import Row, Rows, hot
from streamer.index.feedback import FEEDBACK
from streamer.index.names import Spelling

_SIDE = [
    ("weight", "i8"),  # Σ confidence, over verdicts
    ("weighted", "i8"),  # Σ confidence × stars
    ("root", "u4"),  # the posting list, by time
    ("size", "i4"),  # its length
    ("salt", "i4"),  # a checksum of the id
    ("rejected_root", "u4"),  # a second list, which no method reads, of the feedbacks that are only rejected
    ("rejected", "i4"),  # its length
]

# What a query reads of every row that it meets is in the first 32 bytes, which `prefetch` loads.
USER = np.dtype(
    [
        ("ticket", "i8"),  # scratch: see `take_slot`
        *_SIDE,
        ("rated", "i4"),  # ratings
        ("stars", "i8"),  # Σ stars
        ("unread", "i8"),  # Σ confidence, over unread texts
        ("contacts", "i4"),  # users towards whom this one has an interaction
        ("talked", "i8"),  # the newest interaction that counts towards a tie
    ],
    align=True,
)
ITEM = np.dtype(
    [
        ("ticket", "i8"),
        ("popularity", "i8"),  # the key in the popular chart: 1 + likes as last settled; 0 if not in it
        ("heat", "i8"),  # the key in the trending chart; 0 if not in it
        *_SIDE,
        ("stale", "?"),  # written to since the charts were settled
        ("hidden", "?"),
        ("placed", "?"),
        ("likes", "i8"),  # Σ positive liking, in thousandths
        ("day", "f8"),  # of its newest wave of likes; 0 if it has none
        ("lat", "f8"),  # radians
        ("lon", "f8"),
    ],
    align=True,
)
PAIR = np.dtype([("user", "i4"), ("item", "i4"), ("next", "i4"), ("feedback", FEEDBACK)])
"""A stored feedback, chained to the next in its hash bucket. Row 0 stays empty and ends every chain."""

TOTALS = np.dtype(
    [
        (name, "i8")
        for name in (
            *("users", "items", "size", "rated", "stars", "weight", "weighted", "unread"),
            *("rejected", "visited", "verdicts", "read"),  # feedbacks of each kind
            "squares",  # Σ confidence × stars², in millionths
            "user_groups",  # users with a rating
            "user_squares",  # that sum, if each gave only their mean
            *("item_groups", "item_squares"),
            "pairs",  # rows of `pairs` ever used, after row 0
            "vacant",  # the first of a chain of rows to use again
            "stale",  # the used length of `stale`
            "popular",  # the roots of the two charts
            "trending",
            "wave",  # what the trending chart was computed with
            "tickets",  # how many were given out
        )
    ],
    align=True,
)


class Tables(NamedTuple):
    """What kernels see of an index. The arrays grow in place, so this is built once."""

    users: Rows
    items: Rows
    pairs: Rows
    buckets: np.ndarray
    pool: Rows
    stale: np.ndarray
    totals: Rows
    user_spelling: Spelling
    item_spelling: Spelling


@hot
def mark_stale(tables: Tables, item: int) -> None:
    """Have an item re-ranked when the charts are next settled."""
    if not tables.items[item].stale:
        tables.items[item].stale, tables.stale[tables.totals[0].stale] = True, item
        tables.totals[0].stale += 1


@hot
def new_tickets(totals: Row, count: int) -> int:
    """The first of `count` numbers that are higher than any row's ticket."""
    totals.tickets += count
    return totals.tickets - count + 1


@hot
def take_slot(row: Row, first: int, count: int) -> tuple[int, int]:
    """A row's place among the `count` that a query has gathered, or else the next place; and the new count.

    The row's ticket is the query's `first` plus that place, so nothing needs clearing between queries.
    """
    is_new = row.ticket < first
    row.ticket = max(row.ticket, (first + count) * is_new)
    return row.ticket - first, count + is_new
