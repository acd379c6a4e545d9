"""What a user's neighbours say about each item."""

from typing import NamedTuple

import numpy as np

from streamer.index import lists, tuning
from streamer.index.charts import Present, read_present, top_key
from streamer.index.compiling import AHEAD, Row, Rows, hot, inner, int64, leaf, prefetch
from streamer.index.feedback import day_of, is_dated, is_rating, is_verdict
from streamer.index.liking import freshness, is_silent, liking
from streamer.index.tables import Tables, new_tickets, take_slot
from streamer.rank.peers import DEFAULT
from streamer.rank.weights import find_neighbors

CANDIDATE = np.dtype(
    [("item", "i4"), ("voice", "i4"), ("support", "f8"), ("backing", "f8"), ("circle", "f8")], align=True
)
"""An item, the first of the chain of voices on it, and their sums. `circle` is `backing` and the followers' echo."""

VOICE = np.dtype(
    [("neighbor", "i4"), ("opinion", "u4"), ("next", "i4"), ("support", "f4"), ("circle", "f4")], align=True
)
"""One neighbour on one item. `support` comes from their likeness; `circle`, for `default`, from ties."""

END = -1


class Evidence(NamedTuple):
    """One user's neighbours and their voices. It holds until the next write or query."""

    user: int
    method: int
    present: Present
    away: float
    """The days from the user's newest posting to the present."""
    first_ticket: int
    neighbors: Rows
    candidates: Rows
    voices: Rows


@hot
def slot_of(items: Rows, evidence: Evidence, item: int) -> int:
    """An item's place among the candidates, or `END`."""
    return max(items[item].ticket - evidence.first_ticket, END)


@hot
def first_voice(items: Rows, evidence: Evidence, item: int) -> int:
    slot = slot_of(items, evidence, item)
    return END if slot == END else int64(evidence.candidates[slot].voice)


@hot
def _nominate(items: Rows, evidence: Evidence, count: int, item: int) -> tuple[int, int]:
    """Half of all voices are on a new item, so a branch on that would cost more than blanking the next place."""
    blank = evidence.candidates[np.uint64(count)]
    blank.item, blank.voice = item, END
    blank.support = blank.backing = blank.circle = 0.0
    return take_slot(items[np.uint64(item)], evidence.first_ticket, count)


@hot
def _say(evidence: Evidence, horizon: float, neighbor: Row, posting: Row) -> tuple[bool, bool, float]:
    """Whether a neighbour's posting is heard through likeness, whether through ties, and what it is worth."""
    opinion = int64(posting.value)
    if evidence.method != DEFAULT:
        return is_rating(opinion), False, 1.0
    if is_silent(opinion):
        return False, False, 0.0
    # A one-way tie must not reveal where someone has been.
    passes = neighbor.tie_weight + neighbor.echo > 0 and (
        is_verdict(opinion) or (neighbor.tie > 0 and neighbor.follows)
    )
    age = evidence.present.day - day_of(posting.key)
    return neighbor.weight > 0, passes, liking(opinion) * freshness(age, horizon, tuning.VOICE_FLOOR)


@leaf
def _fetch(tables: Tables, neighbors: Rows, depth: int, postings: Rows) -> None:
    """Copy each neighbour's newest postings, end to end."""
    start = 0
    for neighbor in neighbors:
        root = int64(tables.users[neighbor.user].root)
        start += lists.copy_greatest(tables.pool, root, postings[start : start + depth])


@leaf
def _listen(items: Rows, evidence: Evidence, depth: int, postings: Rows) -> int:
    """Fill in candidates and voices from the fetched postings. Returns how many candidates."""
    count, heard, end = int64(0), 0, 0
    # The longer the user was away, the more is still new to them.
    horizon = tuning.VOICE_DAYS + evidence.away * (1 + evidence.away / tuning.AWAY_DAYS)
    for rank, neighbor in enumerate(evidence.neighbors):
        start, end = end, end + min(neighbor.size, depth)
        for place in range(start, end):
            prefetch(items, postings[np.uint64(min(place + AHEAD, len(postings) - 1))].other)
            posting = postings[np.uint64(place)]
            item = int64(posting.other)
            alike, tied, worth = _say(evidence, horizon, neighbor, posting)
            # Anyone can follow, so a follower only seconds what others have put forward.
            if alike or (tied and (neighbor.tie > 0 or slot_of(items, evidence, item) != END)):
                slot, count = _nominate(items, evidence, count, item)
                candidate, voice = evidence.candidates[np.uint64(slot)], evidence.voices[np.uint64(heard)]
                support, circle = neighbor.weight * worth, 0.0
                if tied:
                    circle = (neighbor.tie_weight + neighbor.echo) * worth
                    candidate.backing += neighbor.tie_weight * worth
                    candidate.circle += circle
                voice.neighbor, voice.opinion = rank, posting.value
                voice.support, voice.circle = support, circle
                voice.next, candidate.voice = candidate.voice, heard
                candidate.support += support
                heard += 1
    if evidence.method == DEFAULT and heard:
        for leader in evidence.present.leaders:
            _, count = _nominate(items, evidence, count, int64(leader.other))
    return count


@inner
def gather(tables: Tables, user: int, method: int, ties: Rows, tie_weight: float) -> Evidence:
    """Find the user's neighbours, and hear them."""
    present = read_present(tables)
    newest = top_key(tables.pool, int64(tables.users[user].root))
    away = max(present.day - day_of(newest), 0.0) if is_dated(newest) else 0.0
    neighbors = find_neighbors(tables, user, method, ties, tie_weight)
    depth = tuning.ITEMS_PER_NEIGHBOR if method == DEFAULT else len(tables.items)
    reach, _ = lists.survey(tables.pool, tables.users, neighbors["user"], depth)
    postings, voices = np.empty(reach, lists.ENTRY), np.empty(reach, VOICE)
    candidates = np.empty(reach + len(present.leaders), CANDIDATE)
    first = new_tickets(tables.totals[0], len(candidates))
    _fetch(tables, neighbors, depth, postings)
    evidence = Evidence(user, method, present, away, first, neighbors, candidates, voices)
    count = _listen(tables.items, evidence, depth, postings)
    return Evidence(user, method, present, away, first, neighbors, candidates[:count], voices)
