"""A user's peers: the people they share an item or a tie with, and the sums over what they share."""

import numpy as np

from streamer.index import lists, tuning
from streamer.index.compiling import AHEAD, Row, Rows, hot, inner, int64, leaf, prefetch
from streamer.index.feedback import UNREAD_STARS, confidence_of, day_of, is_rating, is_verdict, stars_of
from streamer.index.liking import can_be_reason, freshness, interest
from streamer.index.names import UNKNOWN
from streamer.index.tables import Tables, new_tickets, take_slot
from streamer.index.ties import BLOCKED, is_tied_back
from streamer.units import SCALE

DEFAULT, PAPER, PLAIN = range(3)

PEER = np.dtype(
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
        ("weight", "f8"),  # for `default`, from likeness alone
        ("tie_weight", "f8"),  # for `default`, what the tie to them adds
        ("echo", "f8"),  # and what their tie to the user adds
    ],
    align=True,
)


@hot
def mean_of(sums: Row, method: int) -> float:
    """Equation 5, for a user or for all ratings; 0 without any."""
    if method == PLAIN:
        return sums.stars / (max(sums.rated, 1) * SCALE)
    unread = sums.unread if method == PAPER else 0
    return (sums.weighted + unread * UNREAD_STARS) / (max(sums.weight + unread, 1) * SCALE)


@hot
def confidence(opinion: int, method: int) -> float:
    return 1.0 if method == PLAIN else confidence_of(opinion)


@hot
def deviation(opinion: int, mean: float, method: int) -> float:
    return (stars_of(opinion) - mean) * confidence(opinion, method)


@hot
def counts_as_rating(opinion: int, method: int) -> bool:
    return is_verdict(opinion) if method == DEFAULT else is_rating(opinion)


@hot
def _meet(users: Rows, peers: Rows, first: int, count: int, user: int, method: int) -> tuple[int, int]:
    """The user's slot among the first `count` peers, added if need be, and the new count."""
    row = users[np.uint64(user)]
    slot, met = take_slot(row, first, count)
    if met > count:
        peer = peers[np.uint64(slot)]
        peer.user, peer.overlap, peer.size, peer.mean = user, 0, row.size, mean_of(row, method)
        peer.link, peer.link_weight, peer.follows = UNKNOWN, 0.0, False
        peer.product = peer.own_squares = peer.squares = peer.shared = 0.0
        peer.tie = peer.tie_weight = peer.echo = 0.0
    return slot, met


@hot
def _correlate(peer: Row, own_deviation: float, their_deviation: float) -> float:
    peer.product += own_deviation * their_deviation
    peer.own_squares += own_deviation * own_deviation
    peer.squares += their_deviation * their_deviation
    return own_deviation * their_deviation


@leaf
def _meet_raters(
    tables: Tables, user: int, method: int, own: Rows, raters: Rows, peers: Rows, first: int
) -> int:
    """Add up what the user shares with the newest `len(raters)` users of each item. Returns how many peers."""
    users, count = tables.users, int64(0)
    for mine in own:
        opinion, item, day = int64(mine.value), tables.items[mine.other], day_of(mine.key)
        rated, reason = counts_as_rating(opinion, method), can_be_reason(opinion)
        if method != DEFAULT and not rated:
            continue
        own_deviation = deviation(opinion, mean_of(users[user], method), method)
        telling = reason * interest(opinion) * item.size**-tuning.AUDIENCE_POWER
        telling *= freshness(day_of(own[0].key) - day, tuning.OWN_DAYS, tuning.OWN_FLOOR)
        found = lists.copy_greatest(tables.pool, int64(item.root), raters)
        for rater in raters[: min(found, AHEAD)]:
            prefetch(users, rater.other)
        for place, rater in enumerate(raters[:found]):
            prefetch(users, raters[np.uint64(min(place + AHEAD, found - 1))].other)
            theirs = int64(rater.value)
            if rater.other == user or (method != DEFAULT and not is_rating(theirs)):
                continue
            slot, count = _meet(users, peers, first, count, int64(rater.other), method)
            peer, added = peers[np.uint64(slot)], 0.0
            peer.overlap += 1
            if rated and counts_as_rating(theirs, method):
                added = _correlate(peer, own_deviation, deviation(theirs, peer.mean, method))
            if method == DEFAULT:
                together = freshness(
                    abs(day - day_of(rater.key)), tuning.TOGETHER_DAYS, tuning.TOGETHER_FLOOR
                )
                added = telling * interest(theirs) * together
                peer.shared += added
            if reason and added > peer.link_weight:
                peer.link, peer.link_weight = mine.other, added
    return count


@leaf
def _meet_ties(users: Rows, ties: Rows, limit: int, method: int, peers: Rows, first: int, count: int) -> int:
    """Mark every block, and add the strongest `limit` ties. Last, for `default`, come mere followers."""
    for tie in ties:
        follows = is_tied_back(tie, users[tie.user])
        if tie.strength > 0:
            limit -= 1
            wanted = limit >= 0
        else:
            wanted = tie.strength == BLOCKED or (follows and method == DEFAULT)
        if wanted:
            slot, count = _meet(users, peers, first, count, tie.user, method)
            peers[slot].tie, peers[slot].follows = tie.strength, follows
    return count


@inner
def find_peers(tables: Tables, user: int, method: int, ties: Rows) -> Rows:
    """The user's peers as `PEER` rows, not yet weighed. Only `default` bounds the search."""
    users, bounded = tables.users, method == DEFAULT
    size = int64(users[user].size)
    own = lists.greatest(
        tables.pool, int64(users[user].root), min(size, tuning.OWN_ITEMS) if bounded else size
    )
    depth = min(tuning.RATERS_IN_ALL // max(len(own), 1), tuning.RATERS_PER_ITEM) if bounded else len(users)
    reach, widest = lists.survey(tables.pool, tables.items, own["other"], depth)
    peers: Rows = np.empty(min(reach + len(ties), len(users)), PEER)
    first = new_tickets(tables.totals[0], len(peers))
    count = _meet_raters(tables, user, method, own, np.empty(widest, lists.ENTRY), peers, first)
    friends = tuning.FRIENDS if bounded else len(ties)
    return peers[: _meet_ties(users, ties, friends, method, peers, first, count)]
