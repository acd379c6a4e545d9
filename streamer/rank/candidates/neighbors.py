"""Neighbours and friends: the users who share items or a tie with this one, and the newest items of each."""

import math

import numpy as np

from streamer.index import postings
from streamer.index.compiling import AHEAD, Row, Rows, hot, inner, int64, leaf, prefetch
from streamer.index.feedback import confidence_of, day_of, is_silent, is_verdict, short_day, stars_of
from streamer.index.liking import liking
from streamer.index.tables import Tables
from streamer.index.ties import is_tied_back
from streamer.rank import bounds, top_k
from streamer.rank.candidates.raters import read_raters
from streamer.rank.candidates.slots import add_candidate
from streamer.rank.context import NONE, Context, interest, slot_of, take_slot
from streamer.rank.evidence import NEIGHBOR, blank_neighbor
from streamer.rank.similarity import correlate, similarity
from streamer.units import SCALE


@hot
def agreement(other: Row) -> float:
    """The paper's similarity, shrunk where it rests on few items."""
    return other.similarity * other.overlap / (other.overlap + 3)


@hot
def _mean(user: Row) -> float:
    return user.weighted / (max(user.weight, 1) * SCALE)


@hot
def _add_user(users: Rows, context: Context, others: Rows, count: int, user: int) -> tuple[int, int]:
    slot, grown = take_slot(context.user_marks, user, context.first_mark, count)
    if grown > count:
        blank_neighbor(others[np.uint64(slot)], user, _mean(users[np.uint64(user)]))
        others[np.uint64(slot)].size = users[np.uint64(user)].size
    return slot, grown


@leaf
def _add_raters(
    tables: Tables, context: Context, history: Rows, raters: Rows, starts: np.ndarray, others: Rows
) -> int:
    """Add up what the user shares with each rater. A niche item says more, and so does one of about the same time."""
    users, count = tables.users, int64(0)
    for place, own in enumerate(history):
        deviation = (stars_of(own.opinion) - _mean(users[context.user])) * confidence_of(own.opinion)
        weight = own.weight * max(tables.items[own.item].size, 1) ** -0.3
        weight *= 1 + 50 / (50 + history[0].day - own.day)
        niche = own.weight / max(tables.items[own.item].size, 1)
        for at in range(starts[place], starts[place + 1]):
            ahead = raters[np.uint64(min(at + AHEAD, len(raters) - 1))].other
            prefetch(users, ahead)
            prefetch(context.user_marks, ahead)
            rater = raters[np.uint64(at)]
            slot, count = _add_user(users, context, others, count, int64(rater.other))
            other, theirs = others[np.uint64(slot)], int64(rater.value)
            if is_verdict(own.opinion) and is_verdict(theirs):
                correlate(other, deviation, (stars_of(theirs) - other.mean) * confidence_of(theirs))
            added = weight * interest(theirs) * (1 + 10 / (10 + abs(own.day - day_of(rater.key))))
            other.overlap += 1
            other.niche += niche
            other.weight += added
            if added > other.link_weight:
                other.link, other.link_weight = place, added
    return count


@leaf
def _add_ties(users: Rows, context: Context, others: Rows, count: int) -> int:
    """The strongest ties, and then mere followers. One who has many items says less about each."""
    friends = 0
    for tie in context.ties:
        follows, size = is_tied_back(tie, users[tie.user]), users[tie.user].size
        friends += tie.strength > 0
        if size and ((tie.strength > 0 and friends <= bounds.FRIENDS) or (tie.strength == 0 and follows)):
            slot, count = _add_user(users, context, others, count, tie.user)
            other, spread = others[slot], context.tie_weight / math.sqrt(size + 10)
            other.tie, other.follows = tie.strength, follows
            other.tie_weight, other.follower_weight = spread * tie.strength, spread * follows
    return count


@inner
def find_neighbors(tables: Tables, context: Context, history: Rows) -> Rows:
    """`NEIGHBOR` rows, with weights as shares of the greatest. Followers who share no item come last."""
    raters, starts = read_raters(tables, context, history, bounds.RATERS_FOR_NEIGHBORS)
    others: Rows = np.empty(len(raters) + len(context.ties), NEIGHBOR)
    count = _add_raters(tables, context, history, raters, starts, others)
    others = others[: _add_ties(tables.users, context, others, count)]
    weights, greatest = np.empty(len(others), np.float32), 1e-30
    for slot, other in enumerate(others):
        other.similarity = similarity(other)
        other.weight *= (1 + agreement(other)) / math.sqrt(other.size + 2)
        weights[slot], greatest = other.weight, max(greatest, other.weight)
    is_alike, count = np.zeros(len(others), np.bool_), 0
    for slot in top_k.roughly_greatest(weights, bounds.NEIGHBORS[0] + bounds.NEIGHBORS[1] * len(history)):
        is_alike[slot] = True
    # A tie earns no place among the alike, through whom visits pass.
    for slot, other in enumerate(others):
        if is_alike[slot] or other.tie_weight + other.follower_weight > 0:
            other.weight *= is_alike[slot] / greatest
            others[count] = others[slot]
            count += 1
    return others[:count]


@inner
def read_neighbors(tables: Tables, neighbors: Rows) -> tuple[Rows, np.ndarray]:
    """Each neighbour's newest postings, end to end, and where each one's start."""
    starts, depth = np.zeros(len(neighbors) + 1, np.int64), int64(bounds.ITEMS_PER_NEIGHBOR)
    for place, neighbor in enumerate(neighbors):
        starts[place + 1] = starts[place] + postings.count_newest(tables.users[neighbor.user], depth)
        postings.prefetch_newest(tables.pool, tables.users[neighbor.user], depth)
    fetched: Rows = np.empty(starts[-1], postings.ENTRY)
    for place, neighbor in enumerate(neighbors):
        postings.copy_newest(tables.pool, tables.users[neighbor.user], depth, fetched[starts[place] :])
    return fetched, starts


@leaf
def add_neighbor_items(
    context: Context, neighbors: Rows, fetched: Rows, starts: np.ndarray, candidates: Rows, supports: Rows
) -> tuple[int, int]:
    """The first source. Returns how many candidates, and how many supports."""
    count, used = int64(0), 0
    for place, neighbor in enumerate(neighbors):
        social = neighbor.tie_weight + neighbor.follower_weight
        is_mutual = neighbor.tie > 0 and neighbor.follows
        for at in range(starts[place], starts[place + 1]):
            prefetch(context.item_marks, fetched[np.uint64(min(at + AHEAD, len(fetched) - 1))].other)
            posting = fetched[np.uint64(at)]
            item, opinion = int64(posting.other), int64(posting.value)
            # A one-way tie must not reveal where someone has been. Anyone can follow, so that adds no candidate.
            tied = social > 0 and (is_mutual or is_verdict(opinion))
            if is_silent(opinion) or not (
                neighbor.weight > 0 or (tied and (neighbor.tie > 0 or slot_of(context, item) != NONE))
            ):
                continue
            slot, count = add_candidate(context, candidates, count, item)
            candidate, support, liked = (
                candidates[np.uint64(slot)],
                supports[np.uint64(used)],
                liking(opinion),
            )
            support.slot, support.neighbor, support.opinion = slot, place, opinion
            support.alike, support.social = neighbor.weight * liked, social * tied * liked
            support.day = short_day(day_of(posting.key))
            candidate.neighbors += max(support.alike, 0) * neighbor.weight
            candidate.friends += neighbor.tie_weight * tied * max(liked, 0)
            used += 1
    return count, used
