"""What the candidate step hands to the later ones."""

from typing import NamedTuple

import numpy as np

from streamer.index.charts import Present
from streamer.index.compiling import Row, Rows, hot, inner
from streamer.rank.context import NONE

NEIGHBOR = np.dtype(
    [
        ("user", "i4"),
        ("overlap", "i4"),
        ("link", "i4"),  # the place, among the user's own items, of the shared one that added most; or NONE
        ("link_weight", "f4"),
        ("mean", "f8"),
        ("product", "f8"),  # Σ d(u,i) · d(v,i), and the two sums of squares
        ("own_squares", "f8"),
        ("squares", "f8"),
        ("weight", "f8"),  # for `default`, from shared items alone
        ("similarity", "f8"),
        ("tie", "f8"),
        ("tie_weight", "f4"),  # for `default`, what the tie to them adds
        ("follower_weight", "f4"),  # and what their tie to the user adds
        ("niche", "f4"),  # the overlap, each item over the size of its audience
        ("size", "i4"),
        ("follows", "?"),  # whether they are tied to the user
    ],
    align=True,
)
"""Another user, as this one's neighbour or as one who may become so."""

CANDIDATE = np.dtype(
    [
        ("item", "i4"),
        *((source, "f4") for source in ("neighbors", "friends", "together", "content")),
        *((flag, "?") for flag in ("browsed", "charted", "seen", "shortlisted")),
    ],
    align=True,
)
"""An item that some source met, and how strongly each puts it forward."""

SUPPORT = np.dtype(
    [("slot", "i4"), ("neighbor", "i4"), ("opinion", "u4"), ("alike", "f4"), ("social", "f4"), ("day", "f4")],
    align=True,
)
"""One neighbour's part in one candidate: `alike` through shared items, and `social` through ties."""

STEP = np.dtype(
    [
        ("slot", "i4"),
        ("own", "i2"),  # a place in the history
        ("distance", "i1"),  # how many items later the rater came to the candidate; negative if earlier
        ("browsed", "?"),
        ("interest", "f4"),
        ("weight", "f4"),  # the same, or 0 unless the rater liked the candidate
        ("gap", "f4"),  # the days between the two
        ("day", "f4"),
    ],
    align=True,
)
"""A way from one of the user's items, through one of its raters, to a candidate."""

QUERY_TERM = np.dtype(
    [
        ("term", "i4"),
        ("own", "i4"),  # the place in the history of the item that gives it `most` weight
        ("owners", "i8"),  # a bit for the place of each that has it
        *((name, "f4") for name in ("most", "weight", "recent", "last")),
    ],
    align=True,
)
"""A term of the user's items, with its weight in all of them, in the recent ones and in the last."""


class Evidence(NamedTuple):
    """All that was found for one request. It holds until the next write or query."""

    present: Present
    history: Rows
    neighbors: Rows
    candidates: Rows
    supports: Rows
    steps: Rows
    query: Rows
    """A hash table of `QUERY_TERM` rows."""


@hot
def blank_neighbor(other: Row, user: int, mean: float) -> None:
    other.user, other.overlap, other.link, other.link_weight, other.mean = user, 0, NONE, 0.0, mean
    other.product = other.own_squares = other.squares = other.weight = other.tie = 0.0
    other.tie_weight = other.follower_weight = other.niche = 0.0
    other.follows = False


@inner
def places_by_slot(slots: np.ndarray, candidates: int) -> np.ndarray:
    """For each candidate, its place among `slots`, or `NONE`."""
    places = np.full(candidates, NONE, np.int32)
    for place, slot in enumerate(slots):
        if slot != NONE:
            places[slot] = place
    return places


@inner
def rows_about(rows: Rows, places: np.ndarray) -> Rows:
    """A copy of the supports or steps of the candidates that have a place, with that as their slot."""
    kept, count = np.empty(len(rows) + 1, np.int32), 0
    for at in range(len(rows)):
        kept[np.uint64(count)] = at
        count += places[np.uint64(rows[at].slot)] != NONE
    found = np.empty(count, rows.dtype)
    for at in range(count):
        found[at] = rows[np.uint64(kept[at])]
        found[at].slot = places[np.uint64(found[at].slot)]
    return found
