"""One order over all items, of which a list is a slice. The rules here hold whatever the model's weights.

Scores fall in bands, and the model only orders items within one:

    2 to 3    the shortlist
    1 to 2    other items that a source put forward, and those that their raters mostly disliked
    0 to 1    the trending chart, then the popular one, in their own order
    below 0   what neighbours or friends speak against, and nothing speaks for
"""

import numpy as np

from streamer.index.compiling import Row, Rows, hot, inner, int64
from streamer.index.liking import INDIFFERENT_STARS
from streamer.index.tables import Tables
from streamer.rank import top_k
from streamer.rank.candidates.charts import chart_score, offer_charts
from streamer.rank.candidates.gather import shortlist
from streamer.rank.context import Context, scores_all
from streamer.rank.evidence import Evidence
from streamer.rank.features.matrix import FEATURES, features_of
from streamer.rank.filters import Filters, may_list
from streamer.rank.model import forward
from streamer.units import SCALE

SHORTLISTED, PUT_FORWARD, CHARTED, OPPOSED = 2, 1, 0, -1
_NEIGHBORS_AGAINST, _FRIENDS_AGAINST, _FROM_DISLIKE = map(
    FEATURES.index, ("neighbors.against", "friends.against", "together.from_dislike")
)


@hot
def squash(output: float) -> float:
    """Strictly between 0 and 1, also when rounded."""
    return 0.5 + 0.499 * output / (abs(output) + 10)


@hot
def _band(candidate: Row, item: Row, context: Context, features: np.ndarray, at: int) -> int:
    if not (
        candidate.browsed
        or candidate.neighbors + candidate.friends + candidate.together + candidate.content > 0
    ):
        if features[_NEIGHBORS_AGAINST, at] + features[_FRIENDS_AGAINST, at] > 0:
            return OPPOSED
        is_wanted = len(context.candidates) > 0 or (candidate.charted and item.likes > 0)
        if features[_FROM_DISLIKE, at] > 0 or context.is_item or not is_wanted:
            return CHARTED
    is_panned = item.weighted < INDIFFERENT_STARS * SCALE * item.weight - 3 * SCALE * SCALE
    return SHORTLISTED if (candidate.shortlisted or scores_all(context)) and not is_panned else PUT_FORWARD


@inner(inline="always")
def _offer(
    tables: Tables,
    context: Context,
    evidence: Evidence,
    weights: np.ndarray,
    filters: Filters,
    slots: np.ndarray,
    shortlisted: int,
    first: int,
    best: Rows,
) -> None:
    """Score the candidates in `slots`, and offer those from `first` on."""
    features = features_of(tables, context, evidence, slots, shortlisted)
    outputs, _ = forward(weights, features)
    for at in range(first, len(slots)):
        candidate = evidence.candidates[slots[at]]
        number = int64(candidate.item)
        band = _band(candidate, tables.items[number], context, features, at)
        if context.is_item and band <= CHARTED:
            continue
        if band == CHARTED:
            score = chart_score(tables, evidence.present.trend, tables.items[number])
        else:
            score = top_k.rounded(band + squash(outputs[at]))
        if top_k.accepts(best, tables.item_bytes, score, number) and may_list(
            tables, context, filters, number
        ):
            top_k.push(best, tables.item_bytes, score, number)


@inner
def _slots(
    tables: Tables, context: Context, filters: Filters, candidates: Rows, unseen: np.ndarray, is_rest: bool
) -> np.ndarray:
    """The shortlist of unseen items, and after it that of seen ones, or all the rest."""
    if not is_rest:
        if not filters.include_seen:
            return unseen
        shortlist(candidates, np.bool_(True))
    slots, size = np.empty(len(candidates), np.int64), len(unseen)
    for at, slot in enumerate(unseen):
        slots[at] = slot
    for slot, row in enumerate(candidates):
        if is_rest:
            is_taken = not row.shortlisted and may_list(tables, context, filters, int64(row.item))
        else:
            is_taken = row.shortlisted and row.seen
        if is_taken:
            slots[size], size = slot, size + 1
    return slots[:size]


@inner(inline="always")
def rank(
    tables: Tables, context: Context, evidence: Evidence, weights: np.ndarray, filters: Filters, count: int
) -> Rows:
    """The best `count` items that pass the filters, as `SCORED` rows. A band is only scored if it is needed."""
    best, first = top_k.new_heap(min(count, len(tables.items))), int64(0)
    unseen = shortlist(evidence.candidates, np.bool_(False))
    for is_rest in (scores_all(context), True):
        slots = _slots(tables, context, filters, evidence.candidates, unseen, is_rest)
        _offer(tables, context, evidence, weights, filters, slots, len(unseen), first, best)
        if is_rest or best[0].score >= SHORTLISTED:
            break
        first = len(unseen)
    offer_charts(tables, context, evidence.present.trend, filters, best)
    return best[: top_k.sort(best, tables.item_bytes)]
