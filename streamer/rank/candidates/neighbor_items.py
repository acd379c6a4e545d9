"""The main source of candidates: the newest items of the user's neighbours."""

import numpy as np

from streamer.index import postings
from streamer.index.compiling import AHEAD, Row, Rows, hot, int64, leaf, prefetch
from streamer.index.feedback import day_of, is_rating, is_silent, is_verdict
from streamer.index.liking import liking
from streamer.index.tables import Tables, take_slot
from streamer.rank.context import DEFAULT
from streamer.rank.evidence import END, Evidence, slot_of
from streamer.rank.formula import tuning
from streamer.rank.formula.opinions import freshness


@hot
def add_candidate(items: Rows, evidence: Evidence, count: int, item: int) -> tuple[int, int]:
    """An item's slot among the first `count` candidates, added if need be, and the new count.

    Half of all terms are on a new item, so a branch on that would cost more than blanking the next slot.
    """
    blank = evidence.candidates[np.uint64(count)]
    blank.item, blank.term = item, END
    blank.support = blank.friends = blank.social = 0.0
    return take_slot(items[np.uint64(item)], evidence.first_mark, count)


@hot
def _weigh(evidence: Evidence, horizon: float, neighbor: Row, posting: Row) -> tuple[bool, bool, float]:
    """Whether a neighbour's posting counts through shared items, whether through ties, and what it is worth."""
    opinion = int64(posting.value)
    if evidence.method != DEFAULT:
        return is_rating(opinion), False, 1.0
    if is_silent(opinion):
        return False, False, 0.0
    # A one-way tie must not reveal where someone has been.
    passes = neighbor.tie_weight + neighbor.follower_weight > 0 and (
        is_verdict(opinion) or (neighbor.tie > 0 and neighbor.follows)
    )
    age = evidence.present.day - day_of(posting.key)
    return neighbor.weight > 0, passes, liking(opinion) * freshness(age, horizon, tuning.OPINION_FLOOR)


@leaf
def fetch_postings(tables: Tables, neighbors: Rows, depth: int, fetched: Rows) -> None:
    """Copy each neighbour's newest postings, end to end."""
    start = 0
    for neighbor in neighbors:
        root = int64(tables.users[neighbor.user].root)
        start += postings.copy_greatest(tables.pool, root, fetched[start : start + depth])


@leaf
def add_neighbor_items(items: Rows, evidence: Evidence, depth: int, fetched: Rows) -> int:
    """Fill in candidates and terms from the fetched postings. Returns how many candidates."""
    count, used, end = int64(0), 0, 0
    # The longer the user was away, the more is still new to them.
    horizon = tuning.OPINION_DAYS + evidence.away * (1 + evidence.away / tuning.AWAY_DAYS)
    for rank, neighbor in enumerate(evidence.neighbors):
        start, end = end, end + min(neighbor.size, depth)
        for place in range(start, end):
            prefetch(items, fetched[np.uint64(min(place + AHEAD, len(fetched) - 1))].other)
            posting = fetched[np.uint64(place)]
            item = int64(posting.other)
            alike, tied, worth = _weigh(evidence, horizon, neighbor, posting)
            # Anyone can follow, so a follower only adds to what others have put forward.
            if alike or (tied and (neighbor.tie > 0 or slot_of(items, evidence, item) != END)):
                slot, count = add_candidate(items, evidence, count, item)
                candidate, term = evidence.candidates[np.uint64(slot)], evidence.terms[np.uint64(used)]
                support, social = neighbor.weight * worth, 0.0
                if tied:
                    social = (neighbor.tie_weight + neighbor.follower_weight) * worth
                    candidate.friends += neighbor.tie_weight * worth
                    candidate.social += social
                term.neighbor, term.opinion = rank, posting.value
                term.support, term.social = support, social
                term.next, candidate.term = candidate.term, used
                candidate.support += support
                used += 1
    return count
