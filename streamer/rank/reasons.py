"""Why an item is listed, in terms that are safe to show to the user."""

import numpy as np

from streamer.index.charts import is_trending
from streamer.index.compiling import Row, Rows, inner, leaf
from streamer.index.content import term_of, terms_of
from streamer.index.ids import UNKNOWN
from streamer.index.tables import Tables
from streamer.rank.candidates.content import find_term
from streamer.rank.context import NONE, Context, slot_of
from streamer.rank.evidence import Evidence, places_by_slot, rows_about

SOURCES = ("browsed", "neighbors", "together", "content", "trending", "popular", "new")
BROWSED, NEIGHBORS, TOGETHER, CONTENT, TRENDING, POPULAR, NEW = range(7)

LISTED = np.dtype(
    [
        ("item", "i8"),
        ("score", "f8"),
        ("stars", "f8"),
        ("source", "i8"),
        ("neighbors", "i8"),
        ("friends", "i8"),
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
            listed[support.slot].neighbors += 1
            listed[support.slot].friends += neighbor.tie > 0 and support.social > 0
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
    return listed
