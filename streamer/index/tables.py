"""The arrays that make up an index."""

from typing import NamedTuple

import numpy as np

from streamer.index.compiling import Rows, hot
from streamer.index.feedback import FEEDBACK
from streamer.index.ids import IdBytes

TERMS_PER_ITEM = 32
USER_COUNTS = (1, 2, 3, 4, 6, 9, 14, 22, 36, 60)

# What a query reads of every row that it meets is in the first 32 bytes, which `prefetch` loads.
_SIDE = [
    ("weight", "i8"),  # Σ confidence, over verdicts
    ("weighted", "i8"),  # Σ confidence × stars
    ("root", "u4"),  # the posting list, by time, of ratings, visits and purchases
    ("size", "i4"),  # the length of that list and the next together
    ("browsed", "i4"),  # the length of a list of the pairs that are only browsed, which so displace no others
    ("salt", "i4"),  # a checksum of the id
    ("browsed_root", "u4"),
    ("rejected_root", "u4"),  # a third list, which no method reads, of the pairs that are only rejected
    ("rejected", "i4"),  # its length
]

USER = np.dtype(
    [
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
        *_SIDE,
        ("stale", "?"),  # written to since the charts were settled
        ("hidden", "?"),
        ("placed", "?"),
        ("described", "?"),  # it has a title or a description
        ("likes", "i8"),  # Σ positive liking, in thousandths
        ("trend", "i8"),  # the key in the trending chart; 0 if not in it
        ("first_day", "f4"),  # of its oldest posting, as `short_day` gives it
        ("user_days", "f4", len(USER_COUNTS)),  # since which it has had each of USER_COUNTS
        (
            "popularity",
            "i8",
        ),  # the key in the popular chart: 2 + likes as last settled, or 1 if it is only described
        ("day", "f8"),  # since which a quorum of users has liked it, or 0
        ("lat", "f8"),  # radians
        ("lon", "f8"),
        ("term_key", "i8"),  # its key in its terms' lists
        ("texts", "i4"),  # pairs with keywords
    ],
    align=True,
)
TERM_LIST = np.dtype([("root", "u4"), ("size", "i4")], align=True)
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
            "with_terms",  # items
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
    terms: np.ndarray
    """TERMS_PER_ITEM for each item."""
    term_lists: Rows
    user_bytes: IdBytes
    item_bytes: IdBytes


@hot
def mark_stale(tables: Tables, item: int) -> None:
    """Have an item re-ranked when the charts are next settled."""
    if not tables.items[item].stale:
        tables.items[item].stale, tables.stale[tables.totals[0].stale] = True, item
        tables.totals[0].stale += 1
