"""The steps in order. Each query is one compiled call, from a context to arrays ready for the answer."""

import numpy as np

from streamer.index.charts import Present, read_present
from streamer.index.compiling import Rows, entry, int64
from streamer.index.tables import Tables, new_marks
from streamer.rank.candidates.gather import gather
from streamer.rank.context import DEFAULT, Context
from streamer.rank.evidence import CANDIDATE, END, NEIGHBOR, TERM, Evidence, first_term, slot_of
from streamer.rank.filters import Filters, check_filters
from streamer.rank.formula.score import blend_of, parts_of
from streamer.rank.reasons import with_reasons
from streamer.rank.scoring import rank
from streamer.rank.stars import predict_stars


@entry
def recommend(tables: Tables, context: Context, filters: Filters, offset: int, k: int) -> tuple[Rows, Rows]:
    """A page of the user's list as `LISTED` rows, and their neighbours."""
    evidence = gather(tables, context)
    places = rank(tables, evidence, filters, offset + k)[offset:]
    stars, _ = predict_stars(tables, evidence, places["number"].copy())
    return with_reasons(tables, evidence, context.tie_weight > 0, places, stars), evidence.neighbors


@entry
def predict(tables: Tables, context: Context, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The user's predicted stars for each item, and their sources."""
    return predict_stars(tables, gather(tables, context), items)


@entry
def chart(tables: Tables, user: int, filters: Filters, by_trend: bool, k: int) -> Rows:
    """The fallback alone, as `SCORED` rows. Unless `by_trend`, nothing counts as trending."""
    present = read_present(tables)
    if not by_trend:
        present = Present(present.top, present.day, 2**62)
    neighbors, candidates, terms = np.empty(0, NEIGHBOR), np.empty(0, CANDIDATE), np.empty(0, TERM)
    first = new_marks(tables.totals[0], int64(0))
    empty = Evidence(user, int64(DEFAULT), present, 0.0, first, neighbors, candidates, terms)
    return rank(tables, empty, filters, k)


@entry
def explain(
    tables: Tables, context: Context, filters: Filters, item: int
) -> tuple[int, tuple[float, ...], Rows, Rows, float]:
    """An item's `check_filters` and `parts_of`; the neighbours, their terms on it, and the scale of support."""
    evidence = gather(tables, context)
    parts, blend = (0.0, 0.0, 0.0, 0.0), blend_of(tables, evidence)
    slot = slot_of(tables.items, evidence, item)
    if slot != END:
        parts = parts_of(blend, evidence.candidates[slot], tables.items[item])
    terms, count = np.empty(len(evidence.neighbors), TERM), 0
    at = first_term(tables.items, evidence, item)
    while at != END:
        terms[count] = evidence.terms[at]
        at, count = int64(terms[count].next), count + 1
    failed = check_filters(tables, filters, context.user, item)
    return failed, parts, evidence.neighbors, terms[:count], blend.scale
