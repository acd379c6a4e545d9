"""What the candidate step hands to the later ones."""

from typing import NamedTuple

import numpy as np

from streamer.index.charts import Present
from streamer.index.compiling import Rows, hot, int64

NEIGHBOR = np.dtype(
    [
        ("user", "i4"),
        ("overlap", "i4"),
        ("size", "i4"),
        ("link", "i4"),  # the shared item that added most, and how much
        ("link_weight", "f4"),
        ("follows", "?"),  # whether they are tied to the user
        ("mean", "f8"),
        ("product", "f8"),  # Σ d(u,i) · d(v,i), and the two sums of squares
        ("own_squares", "f8"),
        ("squares", "f8"),
        ("shared", "f8"),  # the overlap, each item weighed by what it tells
        ("tie", "f8"),
        ("similarity", "f8"),
        ("weight", "f8"),  # for `default`, from shared items alone
        ("tie_weight", "f8"),  # for `default`, what the tie to them adds
        ("follower_weight", "f8"),  # and what their tie to the user adds
    ],
    align=True,
)
"""Another user, as this one's neighbour or as one who may become so."""

CANDIDATE = np.dtype(
    [("item", "i4"), ("term", "i4"), ("support", "f8"), ("friends", "f8"), ("social", "f8")], align=True
)
"""An item, the first of the chain of its terms, and their sums. `social` is `friends` with followers added."""

TERM = np.dtype(
    [("neighbor", "i4"), ("opinion", "u4"), ("next", "i4"), ("support", "f4"), ("social", "f4")], align=True
)
"""One neighbour's part in one item: `support` from shared items; `social`, for `default`, from ties."""

END = -1


class Evidence(NamedTuple):
    """A user's neighbours, the candidates, and the terms between them. It holds until the next write or query."""

    user: int
    method: int
    present: Present
    away: float
    """The days from the user's newest posting to the present."""
    first_mark: int
    neighbors: Rows
    candidates: Rows
    terms: Rows


@hot
def slot_of(items: Rows, evidence: Evidence, item: int) -> int:
    """An item's place among the candidates, or `END`."""
    return max(items[item].mark - evidence.first_mark, END)


@hot
def first_term(items: Rows, evidence: Evidence, item: int) -> int:
    slot = slot_of(items, evidence, item)
    return END if slot == END else int64(evidence.candidates[slot].term)
