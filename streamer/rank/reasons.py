"""Why an item is listed, in terms that are safe to show to the user."""

import numpy as np

from streamer.index.charts import is_trending
from streamer.index.compiling import Row, Rows, hot, inner, int64, leaf, trailing_zeros
from streamer.index.content import term_of, terms_of
from streamer.index.feedback import is_rejected, is_verdict, opinion_of, stars_of, visits_of
from streamer.index.ids import UNKNOWN
from streamer.index.liking import INDIFFERENT_STARS
from streamer.index.tables import Tables
from streamer.index.ties import is_tied_back
from streamer.index.writes import find_pair
from streamer.rank.candidates.content import find_term
from streamer.rank.context import ACTIONS, LIKE, NONE, Context, action_of, is_given, slot_of
from streamer.rank.evidence import Evidence, places_by_slot, rows_about
from streamer.units import SCALE

SOURCES = ("browsed", "neighbors", "together", "content", "trending", "popular", "new", "unknown")
BROWSED, NEIGHBORS, TOGETHER, CONTENT, TRENDING, POPULAR, NEW, UNKNOWN_SOURCE = range(8)

STANDING, BROWSING, FRIENDS_LIKING, FRIENDS_VISITING, ALIKE, OWN_ITEM, OTHERS_LIKING = range(7)
"""The kinds of reason. The last three name the user's `first` item."""

DEEDS = (*ACTIONS, "rating", "history")
"""What the user did with an item: also a rating short of a like, or no more than send it in the request."""
_RATING, _HISTORY = len(ACTIONS), len(ACTIONS) + 1

LIKED_STARS = 3.5
POPULAR_LIKES = 3_000
"""In thousandths of a sure five stars. An item with less is not called popular."""
ALIKE_SHARE = 0.1
"""How much of an own item's TF-IDF vector, squared, another must share to be called like it."""
SEVERAL = 2
"""No reason speaks of fewer people."""

LISTED = np.dtype(
    [
        ("item", "i8"),
        ("score", "f8"),
        ("stars", "f8"),
        ("source", "i8"),
        ("neighbors", "i8"),
        ("friends", "i8"),
        ("reason", "i8"),
        ("detail", "i8"),  # the item's standing, how many friends (0 if that is not told), or the user's deed
        ("is_rated", "?"),
        ("first", "i8"),  # the user's own items that led to it, or UNKNOWN
        ("second", "i8"),
        ("third", "i8"),
    ],
    align=True,
)

_TALLY = np.dtype([(name, "i8") for name in ("friends_liking", "friends_visiting", "others_liking", "link")])
"""`others_liking` also liked the `first` item, and `link` is ALIKE or OWN_ITEM if that is close to the listed one."""


@leaf
def _take_heaviest(history: Rows, credits: np.ndarray, listed: int) -> int:
    heaviest, most = NONE, 0.0
    for place, credit in enumerate(credits):
        if credit > most and history[place].item != listed:
            heaviest, most = place, credit
    if heaviest == NONE:
        return UNKNOWN
    credits[heaviest] = 0
    return history[heaviest].item


@leaf
def _source(tables: Tables, evidence: Evidence, slot: int, row: Row) -> int:
    if slot != NONE and row.score >= 1:
        candidate = evidence.candidates[slot]
        if candidate.browsed:
            return BROWSED
        if row.neighbors:
            return NEIGHBORS
        if candidate.together + candidate.content > 0:
            return TOGETHER if candidate.together > 0 else CONTENT
    if is_trending(evidence.present.trend, tables.items[row.item].trend):
        return TRENDING
    return POPULAR if tables.items[row.item].size else NEW


@hot
def _is_like(opinion: int) -> bool:
    return is_verdict(opinion) and stars_of(opinion) >= LIKED_STARS and not is_rejected(opinion)


@leaf
def _opinion(tables: Tables, user: int, item: int) -> int:
    return opinion_of(tables.pairs[find_pair(tables.pairs, tables.buckets, user, item)].feedback)


@leaf
def _deed(tables: Tables, context: Context, item: int) -> int:
    if is_given(context, item):
        return _HISTORY
    opinion = _opinion(tables, context.user, item)
    action = action_of(opinion)
    return _RATING if action == LIKE and not _is_like(opinion) else action


@hot
def _standing(full_trend: int, item: Row) -> int:
    if item.weighted < INDIFFERENT_STARS * SCALE * item.weight:
        return NONE
    if is_trending(full_trend, item.trend):
        return TRENDING
    return POPULAR if item.likes >= POPULAR_LIKES else NONE if item.size else NEW


@leaf
def _link(
    tables: Tables, evidence: Evidence, row: Row, credits: np.ndarray, takers: np.ndarray, shares: np.ndarray
) -> int:
    """Name the user's items: first the most alike, or else the one most taken together with it, then by credit."""
    history = evidence.history
    for place in range(len(shares)):
        shares[place] = 0
    for weighted in terms_of(tables, row.item):
        shared = evidence.query[find_term(evidence.query, term_of(weighted))]
        owners = shared.owners
        while owners:
            shares[trailing_zeros(owners)] += (shared.most / history[shared.own].weight) ** 2
            owners &= owners - 1
    link, closest, most = NONE, NONE, 0.0
    for place, own in enumerate(history):
        is_alike = shares[place] >= ALIKE_SHARE
        credits[place] += shares[place]
        closeness = 1e6 * shares[place] if is_alike else takers[place] * (takers[place] >= SEVERAL)
        if closeness > most and own.item != row.item:
            link, closest, most = ALIKE if is_alike else OWN_ITEM, place, closeness
    if closest != NONE:
        credits[closest] = np.inf
    row.first = _take_heaviest(history, credits, row.item)
    row.second = _take_heaviest(history, credits, row.item)
    row.third = _take_heaviest(history, credits, row.item)
    return link


@hot
def _told(count: int, friends: int) -> int:
    """All of them must read the same as all but one, or the reader would know it of each."""
    return count if count < friends - 1 else 0


@leaf
def _choose(tables: Tables, context: Context, full_trend: int, listed: Rows, tallies: Rows) -> None:
    """Give each row the first reason that is true of it, and from which no one person's rating or visit follows."""
    friends = mutual = 0
    for tie in context.ties:
        if tie.strength > 0:
            friends, mutual = friends + 1, mutual + is_tied_back(tie, tables.users[tie.user])
    for at, row in enumerate(listed):
        tally, standing = tallies[at], _standing(full_trend, tables.items[row.item])
        if row.source == BROWSED:
            row.reason, row.detail = BROWSING, _deed(tables, context, row.item)
        elif tally.friends_liking >= SEVERAL < friends:
            row.reason, row.detail = FRIENDS_LIKING, _told(tally.friends_liking, friends)
        elif tally.friends_visiting >= SEVERAL < mutual:
            row.reason, row.detail = FRIENDS_VISITING, _told(tally.friends_visiting, mutual)
        elif tally.others_liking >= SEVERAL:
            row.reason = OTHERS_LIKING
        elif row.first != UNKNOWN and (tally.link != NONE or standing == NONE):
            row.reason, row.detail = (
                ALIKE if tally.link == ALIKE else OWN_ITEM,
                _deed(tables, context, row.first),
            )
        else:
            row.reason, row.detail = STANDING, standing


@inner
def with_reasons(tables: Tables, context: Context, evidence: Evidence, best: Rows) -> Rows:
    """`SCORED` rows as `LISTED` rows with no stars yet. Each source credits the user's items that it came through."""
    listed: Rows = np.zeros(len(best), LISTED)
    tallies: Rows = np.zeros(len(best), _TALLY)
    slots, history = np.empty(len(best), np.int64), evidence.history
    for at, row in enumerate(listed):
        row.item, row.score, slots[at] = best[at].number, best[at].score, slot_of(context, best[at].number)
    places = places_by_slot(slots, len(evidence.candidates))
    credits, takers = np.zeros((len(best), len(history))), np.zeros((len(best), len(history)), np.float32)
    supports, shares = rows_about(evidence.supports, places), np.zeros(len(history))
    for support in supports:
        if support.alike + support.social > 0:
            neighbor = evidence.neighbors[support.neighbor]
            row, tally, opinion = listed[support.slot], tallies[support.slot], int64(support.opinion)
            row.neighbors += 1
            if neighbor.tie > 0 and support.social > 0:
                row.friends += 1
                tally.friends_liking += _is_like(opinion)
                tally.friends_visiting += (
                    neighbor.follows and not is_verdict(opinion) and visits_of(opinion) > 0
                )
            if neighbor.link != NONE:
                credits[support.slot, neighbor.link] += support.alike
    for step in rows_about(evidence.steps, places):
        credit = step.weight * history[step.own].weight
        credits[step.slot, step.own] += credit
        takers[step.slot, step.own] += credit > 0
    for at, row in enumerate(listed):
        tallies[at].link = NONE
        if slots[at] != NONE:
            candidate = evidence.candidates[slots[at]]
            if row.neighbors + candidate.together + candidate.content > 0:
                tallies[at].link = _link(tables, evidence, row, credits[at], takers[at], shares)
        row.source = _source(tables, evidence, slots[at], row)
        row.is_rated = tables.items[row.item].weight > 0
    for support in supports:
        first, tally = listed[support.slot].first, tallies[support.slot]
        if first != UNKNOWN and tally.link == NONE and tally.others_liking < SEVERAL:
            user = int64(evidence.neighbors[support.neighbor].user)
            tally.others_liking += _is_like(int64(support.opinion)) and _is_like(
                _opinion(tables, user, first)
            )
    _choose(tables, context, evidence.present.trend, listed, tallies)
    return listed
