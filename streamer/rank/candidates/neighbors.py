"""A user's neighbours: the heaviest of those who share an item or a tie with them."""

import numpy as np

from streamer.index.compiling import Row, Rows, hot, inner, int64
from streamer.index.ids import IdBytes, precedes
from streamer.index.tables import Tables
from streamer.rank import paper, top_k
from streamer.rank.candidates.overlap import find_overlaps
from streamer.rank.context import DEFAULT, Context
from streamer.rank.evidence import NEIGHBOR
from streamer.rank.formula import tuning
from streamer.rank.formula.weights import sharpen, weigh_overlaps, weigh_ties

_BINS = 512


@hot
def _priority(other: Row) -> float:
    """What the choice of neighbours goes by. The tied have places of their own, so they displace nobody."""
    return other.weight + 2 * (other.tie_weight + other.follower_weight > 0)


@hot
def _level(priority: float) -> int:
    return int(min(priority, 1.0) * _BINS) if priority > 0 else -1


@inner
def _cutoff(others: Rows, wanted: int) -> tuple[int, int]:
    """The level at which the `wanted` places run out, and how many are left for the users on it."""
    counts = np.zeros(_BINS + 2, np.int32)
    for other in others:
        counts[_level(_priority(other)) + 1] += 1
    level = _BINS
    while level and counts[level + 1] < wanted:
        wanted -= counts[level + 1]
        level -= 1
    return level, wanted


@inner
def _best(others: Rows, id_bytes: IdBytes, lowest: int, highest: int, places: int) -> Rows:
    """The users of highest priority between two levels, as `SCORED` rows."""
    best = top_k.new_heap(min(len(others), places))
    for other in others:
        priority, number = _priority(other), int64(other.user)
        if lowest <= _level(priority) <= highest and top_k.accepts(best, id_bytes, priority, number):
            top_k.push(best, id_bytes, priority, number)
    return best[: top_k.sort(best, id_bytes)]


@inner
def _heaviest(tables: Tables, others: Rows, places: int) -> Rows:
    """In order of weight."""
    best = _best(others, tables.user_bytes, _cutoff(others, places)[0], int64(_BINS), places)
    neighbors: Rows = np.empty(len(best), NEIGHBOR)
    for rank in range(len(best)):
        neighbors[rank] = others[tables.users[best[rank].number].mark - tables.users[others[0].user].mark]
    return neighbors


@inner
def _heaviest_unsorted(tables: Tables, others: Rows, places: int) -> Rows:
    """In the order of `others`, which they overwrite. Only those on the cutoff need sorting."""
    cutoff, left = _cutoff(others, places)
    best, count = _best(others, tables.user_bytes, cutoff, cutoff, left), 0
    lowest = best[-1].score if len(best) else 0.0
    for place, other in enumerate(others):
        priority = _priority(other)
        if priority > lowest or (
            priority == lowest > 0 and not precedes(tables.user_bytes, best[-1].number, int64(other.user))
        ):
            others[count] = others[place]
            count += 1
    return others[:count]


@inner
def find_neighbors(tables: Tables, context: Context) -> Rows:
    """The user's neighbours as `NEIGHBOR` rows. Followers who share no item with the user come last."""
    user, method, ties, tie_weight = context
    others, own_items = find_overlaps(tables, context), int64(tables.users[user].size)
    if method != DEFAULT:
        paper.weigh(others, tie_weight)
        return _heaviest(tables, others, int64(paper.NEIGHBORS))
    weigh_overlaps(others)
    tied = weigh_ties(others, own_items, tie_weight) if len(ties) else 0
    neighbors = _heaviest_unsorted(tables, others, tuning.NEIGHBORS + tied)
    sharpen(neighbors, own_items)
    return neighbors
