"""The arrays that make up an index."""

from typing import NamedTuple

import numpy as np

from streamer.index.compiling import Row, Rows, hot
from streamer.index.feedback import FEEDBACK
from streamer.index.ids import IdBytes

_SIDE = [
    ("weight", "i8"),  # Σ confidence, over verdicts
    ("weighted", "i8"),  # Σ confidence × stars
    ("root", "u4"),  # the posting list, by time
    ("size", "i4"),  # its length
    ("salt", "i4"),  # a checksum of the id
    ("rejected_root", "u4"),  # a second list, which no method reads, of the pairs that are only rejected
    ("rejected", "i4"),  # its length
]

# What a query reads of every row that it meets is in the first 32 bytes, which `prefetch` loads.
USER = np.dtype(
    [
        ("mark", "i8"),  # a query's scratch space: see `take_slot`
        *_SIDE,
        ("rated", "i4"),  # ratings
        ("stars", "i8"),  # Σ stars
        ("unread", "i8"),  # Σ confidence, over unread texts
        ("contacts", "i4"),  # users towards whom this one has an interaction
        ("last_contact", "i8"),  # the newest interaction that counts towards a tie
    ],
    align=True,
)
ITEM = np.dtype(
    [
        ("mark", "i8"),
        ("popularity", "i8"),  # the key in the popular chart: 1 + likes as last settled; 0 if not in it
        ("trend", "i8"),  # the key in the trending chart; 0 if not in it
        *_SIDE,
        ("stale", "?"),  # written to since the charts were settled
        ("hidden", "?"),
        ("placed", "?"),
        ("likes", "i8"),  # Σ positive liking, in thousandths
        ("day", "f8"),  # since which a quorum of users has liked it, or 0
        ("lat", "f8"),  # radians
        ("lon", "f8"),
    ],
    align=True,
)
PAIR = np.dtype([("user", "i4"), ("item", "i4"), ("next", "i4"), ("feedback", FEEDBACK)])
"""One user's feedback on one item, chained to the next in its hash bucket. Row 0 stays empty and ends every chain."""

TOTALS = np.dtype(
    [
        (name, "i8")
        for name in (
            *("users", "items", "size", "rated", "stars", "weight", "weighted", "unread"),
            *("rejected", "visited", "verdicts", "read"),  # pairs of each kind
            "squares",  # Σ confidence × stars², in millionths
            "user_groups",  # users with a rating
            "user_squares",  # that sum, if each gave only their mean
            *("item_groups", "item_squares"),
            "pairs",  # rows of `pairs` ever used, after row 0
            "vacant",  # the first of a chain of rows to use again
            "stale",  # the used length of `stale`
            "popular",  # the roots of the two charts
            "trending",
            "quorum",  # what the trending chart was computed with
            "marks",  # how many were given out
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
    user_bytes: IdBytes
    item_bytes: IdBytes


@hot
def mark_stale(tables: Tables, item: int) -> None:
    """Have an item re-ranked when the charts are next settled."""
    if not tables.items[item].stale:
        tables.items[item].stale, tables.stale[tables.totals[0].stale] = True, item
        tables.totals[0].stale += 1


@hot
def new_marks(totals: Row, count: int) -> int:
    """The first of `count` numbers that are higher than any row's mark."""
    totals.marks += count
    return totals.marks - count + 1


@hot
def take_slot(row: Row, first: int, count: int) -> tuple[int, int]:
    """A row's place among the `count` that a query has gathered, or else the next place; and the new count.

    The row's mark is the query's `first` plus that place, so nothing needs clearing between queries.
    """
    is_new = row.mark < first
    row.mark = max(row.mark, (first + count) * is_new)
    return row.mark - first, count + is_new
