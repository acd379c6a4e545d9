"""The users who share an item or a tie with this one, and the sums over what they share."""

import numpy as np

from streamer.index import postings
from streamer.index.compiling import AHEAD, Row, Rows, hot, inner, int64, leaf, prefetch
from streamer.index.feedback import day_of, is_rating, is_verdict
from streamer.index.ids import UNKNOWN
from streamer.index.tables import Tables, new_marks, take_slot
from streamer.index.ties import BLOCKED, is_tied_back
from streamer.rank import paper
from streamer.rank.context import DEFAULT, Context
from streamer.rank.evidence import NEIGHBOR
from streamer.rank.formula import tuning
from streamer.rank.formula.opinions import freshness, interest
from streamer.rank.reasons import can_be_reason


@hot
def _counts_as_rating(opinion: int, method: int) -> bool:
    return is_verdict(opinion) if method == DEFAULT else is_rating(opinion)


@hot
def _add_user(users: Rows, others: Rows, first: int, count: int, user: int, method: int) -> tuple[int, int]:
    """The user's slot among the first `count` of `others`, added if need be, and the new count."""
    row = users[np.uint64(user)]
    slot, grown = take_slot(row, first, count)
    if grown > count:
        other = others[np.uint64(slot)]
        other.user, other.overlap, other.size, other.mean = user, 0, row.size, paper.mean_of(row, method)
        other.link, other.link_weight, other.follows = UNKNOWN, 0.0, False
        other.product = other.own_squares = other.squares = other.shared = 0.0
        other.tie = other.tie_weight = other.follower_weight = 0.0
    return slot, grown


@hot
def _correlate(other: Row, own_deviation: float, their_deviation: float) -> float:
    other.product += own_deviation * their_deviation
    other.own_squares += own_deviation * own_deviation
    other.squares += their_deviation * their_deviation
    return own_deviation * their_deviation


@leaf
def _add_raters(
    tables: Tables, user: int, method: int, own: Rows, raters: Rows, others: Rows, first: int
) -> int:
    """Add up what the user shares with the newest `len(raters)` users of each item. Returns how many users."""
    users, count = tables.users, int64(0)
    for mine in own:
        opinion, item, day = int64(mine.value), tables.items[mine.other], day_of(mine.key)
        rated, reason = _counts_as_rating(opinion, method), can_be_reason(opinion)
        if method != DEFAULT and not rated:
            continue
        own_deviation = paper.deviation(opinion, paper.mean_of(users[user], method), method)
        item_weight = reason * interest(opinion) * item.size**-tuning.AUDIENCE_POWER
        item_weight *= freshness(day_of(own[0].key) - day, tuning.OWN_DAYS, tuning.OWN_FLOOR)
        found = postings.copy_greatest(tables.pool, int64(item.root), raters)
        for rater in raters[: min(found, AHEAD)]:
            prefetch(users, rater.other)
        for place, rater in enumerate(raters[:found]):
            prefetch(users, raters[np.uint64(min(place + AHEAD, found - 1))].other)
            theirs = int64(rater.value)
            if rater.other == user or (method != DEFAULT and not is_rating(theirs)):
                continue
            slot, count = _add_user(users, others, first, count, int64(rater.other), method)
            other, added = others[np.uint64(slot)], 0.0
            other.overlap += 1
            if rated and _counts_as_rating(theirs, method):
                added = _correlate(other, own_deviation, paper.deviation(theirs, other.mean, method))
            if method == DEFAULT:
                recency = freshness(abs(day - day_of(rater.key)), tuning.TOGETHER_DAYS, tuning.TOGETHER_FLOOR)
                added = item_weight * interest(theirs) * recency
                other.shared += added
            if reason and added > other.link_weight:
                other.link, other.link_weight = mine.other, added
    return count


@leaf
def _add_ties(users: Rows, ties: Rows, limit: int, method: int, others: Rows, first: int, count: int) -> int:
    """Mark every block, and add the strongest `limit` ties. Last, for `default`, come mere followers."""
    for tie in ties:
        follows = is_tied_back(tie, users[tie.user])
        if tie.strength > 0:
            limit -= 1
            wanted = limit >= 0
        else:
            wanted = tie.strength == BLOCKED or (follows and method == DEFAULT)
        if wanted:
            slot, count = _add_user(users, others, first, count, tie.user, method)
            others[slot].tie, others[slot].follows = tie.strength, follows
    return count


@inner
def find_overlaps(tables: Tables, context: Context) -> Rows:
    """`NEIGHBOR` rows, not yet weighed. Only `default` bounds the search."""
    user, method, ties, _ = context
    users, bounded = tables.users, method == DEFAULT
    root, size = int64(users[user].root), int64(users[user].size)
    own = postings.greatest(tables.pool, root, min(size, tuning.OWN_ITEMS) if bounded else size)
    depth = min(tuning.RATERS_IN_ALL // max(len(own), 1), tuning.RATERS_PER_ITEM) if bounded else len(users)
    reach, widest = postings.prefetch_lists(tables.pool, tables.items, own["other"], depth)
    others: Rows = np.empty(min(reach + len(ties), len(users)), NEIGHBOR)
    first = new_marks(tables.totals[0], len(others))
    count = _add_raters(tables, user, method, own, np.empty(widest, postings.ENTRY), others, first)
    friends = tuning.FRIENDS if bounded else len(ties)
    return others[: _add_ties(users, ties, friends, method, others, first, count)]
