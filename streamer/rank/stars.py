"""Predicted stars, by the method of the request."""

import numpy as np

from streamer.index import postings
from streamer.index.compiling import inner
from streamer.index.tables import Tables
from streamer.rank import paper, top_k
from streamer.rank.context import DEFAULT
from streamer.rank.evidence import Evidence
from streamer.rank.formula import tuning
from streamer.rank.formula.stars import bias_of, prior_of, stars_for


@inner
def predict_stars(tables: Tables, evidence: Evidence, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The user's stars for each item, and their places in `STAR_SOURCES`."""
    stars, sources = np.empty(len(items)), np.empty(len(items), np.int64)
    prior, fetched = prior_of(tables.totals[0]), np.empty(tuning.BIAS_SAMPLE, postings.ENTRY)
    user = tables.users[evidence.user]
    bias = bias_of(tables.pool, user, tables.items, prior.mean, prior.user_shrink, prior.item_shrink, fetched)
    for place in range(len(items)):
        if evidence.method == DEFAULT:
            predicted, source = stars_for(tables, evidence, prior, bias, items[place], fetched)
        else:
            predicted, source = paper.stars_for(tables, evidence, items[place])
        stars[place], sources[place] = top_k.rounded(predicted), source
    return stars, sources
