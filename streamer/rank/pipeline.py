"""The default method's steps in order. Each query is one compiled call, from a context to arrays for the answer."""

import numpy as np

from streamer.index.charts import read_present
from streamer.index.compiling import Rows, entry, long_entry
from streamer.index.tables import Tables
from streamer.rank import top_k
from streamer.rank.candidates.charts import offer_charts
from streamer.rank.candidates.gather import gather, gather_neighbors, shortlist
from streamer.rank.candidates.given import with_given
from streamer.rank.context import NONE, Context, slot_of
from streamer.rank.features.matrix import features_of
from streamer.rank.filters import Filters
from streamer.rank.reasons import with_reasons
from streamer.rank.scoring import rank
from streamer.rank.stars import predict_stars


@long_entry
def recommend(
    tables: Tables, context: Context, weights: np.ndarray, filters: Filters, offset: int, k: int
) -> tuple[Rows, Rows]:
    """A page of the user's list as `LISTED` rows, and their neighbours."""
    evidence = with_given(context, gather(tables, context))
    best = rank(tables, context, evidence, weights, filters, offset + k)[offset:]
    listed = with_reasons(tables, context, evidence, best)
    stars, _ = predict_stars(tables, context, evidence, listed["item"].copy())
    for at, row in enumerate(listed):
        row.stars = stars[at]
    return listed, evidence.neighbors


@entry
def predict(tables: Tables, context: Context, items: np.ndarray) -> tuple[np.ndarray, np.ndarray, Rows, Rows]:
    """The user's stars for each item, their places in `STAR_SOURCES`, and the neighbours and supports behind them."""
    evidence = gather_neighbors(tables, context)
    stars, sources = predict_stars(tables, context, evidence, items)
    return stars, sources, evidence.neighbors, evidence.supports


@entry
def shortlist_features(tables: Tables, context: Context, item: int) -> tuple[Rows, np.ndarray]:
    """The shortlist as `CANDIDATE` rows, then `item` if it is another candidate; and their features."""
    evidence = gather(tables, context)
    slots, slot = shortlist(evidence.candidates, np.bool_(False)), slot_of(context, item)
    shortlisted = len(slots)
    if slot != NONE and not evidence.candidates[slot].shortlisted:
        slots = np.concatenate((slots, np.full(1, slot)))
    chosen = np.empty(len(slots), evidence.candidates.dtype)
    for at in range(len(slots)):
        chosen[at] = evidence.candidates[slots[at]]
    return chosen, features_of(tables, context, evidence, slots, shortlisted)


@entry
def chart(tables: Tables, context: Context, filters: Filters, by_trend: bool, k: int) -> Rows:
    """The fallback alone, as `SCORED` rows. Unless `by_trend`, nothing counts as trending."""
    best = top_k.new_heap(min(k, len(tables.items)))
    offer_charts(tables, context, read_present(tables).trend if by_trend else 2**62, filters, best)
    return best[: top_k.sort(best, tables.item_bytes)]
