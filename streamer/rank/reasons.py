"""Why an item is listed, in terms that are safe to show to the user."""

import numpy as np

from streamer.index.charts import is_trending
from streamer.index.compiling import Row, Rows, hot, inner, int64, leaf
from streamer.index.content import term_of, terms_of
from streamer.index.feedback import is_rejected, is_verdict, opinion_of, stars_of, visits_of
from streamer.index.ids import UNKNOWN
from streamer.index.liking import INDIFFERENT_STARS
from streamer.index.tables import Tables
from streamer.index.writes import find_pair
from streamer.rank.candidates.content import find_term
from streamer.rank.context import ACTIONS, LIKE, NONE, Context, action_of, is_given, slot_of
from streamer.rank.evidence import Evidence, places_by_slot, rows_about
from streamer.units import SCALE

SOURCES = ("browsed", "neighbors", "together", "content", "trending", "popular", "new")
BROWSED, NEIGHBORS, TOGETHER, CONTENT, TRENDING, POPULAR, NEW = range(7)

DEEDS = (*ACTIONS, "rating", "history")
"""What the user did with an item: also a rating short of a like, or no more than send it in the request."""
_RATING, _HISTORY = len(ACTIONS), len(ACTIONS) + 1

LIKED_STARS = 3.5
POPULAR_LIKES = 3_000
"""In thousandths of a sure five stars. An item with less is not called popular."""

LISTED = np.dtype(
    [
        ("item", "i8"),
        ("score", "f8"),
        ("stars", "f8"),
        ("source", "i8"),
        ("neighbors", "i8"),
        ("friends", "i8"),
        ("friends_liking", "i8"),
        ("friends_visiting", "i8"),
        ("deed", "i8"),  # on the item itself if it is browsed, and otherwise on `first`
        ("standing", "i8"),  # what it is to everyone: TRENDING, POPULAR, NEW or NONE
        ("is_rated", "?"),
        ("first", "i8"),  # the user's own items that weighed most, or UNKNOWN
        ("second", "i8"),
        ("third", "i8"),
    ],
    align=True,
)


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
    return is_verdict(opinion) and stars_of(opinion) >= LIKED_STARS


@leaf
def _deed(tables: Tables, context: Context, item: int) -> int:
    if is_given(context, item):
        return _HISTORY
    opinion = opinion_of(tables.pairs[find_pair(tables.pairs, tables.buckets, context.user, item)].feedback)
    action = action_of(opinion)
    return _RATING if action == LIKE and not _is_like(opinion) else action


@hot
def _standing(full_trend: int, item: Row) -> int:
    if item.weighted < INDIFFERENT_STARS * SCALE * item.weight:
        return NONE
    if is_trending(full_trend, item.trend):
        return TRENDING
    return POPULAR if item.likes >= POPULAR_LIKES else NONE if item.size else NEW


@inner
def with_reasons(tables: Tables, context: Context, evidence: Evidence, best: Rows) -> Rows:
    """`SCORED` rows as `LISTED` rows with no stars yet. Each source credits the user's items that it came through."""
    listed: Rows = np.zeros(len(best), LISTED)
    slots, history = np.empty(len(best), np.int64), evidence.history
    for at, row in enumerate(listed):
        row.item, row.score, slots[at] = best[at].number, best[at].score, slot_of(context, best[at].number)
    places, credits = places_by_slot(slots, len(evidence.candidates)), np.zeros((len(best), len(history)))
    for support in rows_about(evidence.supports, places):
        if support.alike + support.social > 0:
            neighbor = evidence.neighbors[support.neighbor]
            row, opinion = listed[support.slot], int64(support.opinion)
            row.neighbors += 1
            if neighbor.tie > 0 and support.social > 0:
                row.friends += 1
                row.friends_liking += _is_like(opinion) and not is_rejected(opinion)
                row.friends_visiting += (
                    neighbor.follows and not is_verdict(opinion) and visits_of(opinion) > 0
                )
            if neighbor.link != NONE:
                credits[support.slot, neighbor.link] += support.alike
    for step in rows_about(evidence.steps, places):
        credits[step.slot, step.own] += step.weight * history[step.own].weight
    for at, row in enumerate(listed):
        if slots[at] != NONE and evidence.candidates[slots[at]].content > 0:
            for weighted in terms_of(tables, row.item):
                shared = evidence.query[find_term(evidence.query, term_of(weighted))]
                credits[at, shared.own] += shared.most
        row.first = _take_heaviest(history, credits[at], row.item)
        row.second = _take_heaviest(history, credits[at], row.item)
        row.third = _take_heaviest(history, credits[at], row.item)
        row.source = _source(tables, evidence, slots[at], row)
        row.standing = _standing(evidence.present.trend, tables.items[row.item])
        row.is_rated = tables.items[row.item].weight > 0
        if row.source == BROWSED or row.first != UNKNOWN:
            row.deed = _deed(tables, context, row.item if row.source == BROWSED else row.first)
    return listed
