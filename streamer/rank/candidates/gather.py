"""Calls each source of candidates in turn."""

import numpy as np

from streamer.index import postings
from streamer.index.charts import read_present
from streamer.index.compiling import inner, int64
from streamer.index.feedback import day_of, is_dated
from streamer.index.tables import Tables, new_marks
from streamer.rank.candidates.neighbor_items import add_candidate, add_neighbor_items, fetch_postings
from streamer.rank.candidates.neighbors import find_neighbors
from streamer.rank.context import DEFAULT, Context
from streamer.rank.evidence import CANDIDATE, TERM, Evidence
from streamer.rank.formula import tuning


@inner
def gather(tables: Tables, context: Context) -> Evidence:
    """Find the user's neighbours, and the candidates. A source needs room here, and calls `add_candidate`."""
    user, method, present = context.user, context.method, read_present(tables)
    newest = postings.top_key(tables.pool, int64(tables.users[user].root))
    away = max(present.day - day_of(newest), 0.0) if is_dated(newest) else 0.0
    neighbors = find_neighbors(tables, context)
    depth = tuning.ITEMS_PER_NEIGHBOR if method == DEFAULT else len(tables.items)
    reach, _ = postings.prefetch_lists(tables.pool, tables.users, neighbors["user"], depth)
    fetched, terms = np.empty(reach, postings.ENTRY), np.empty(reach, TERM)
    candidates = np.empty(reach + len(present.top), CANDIDATE)
    first = new_marks(tables.totals[0], len(candidates))
    fetch_postings(tables, neighbors, depth, fetched)
    evidence = Evidence(user, method, present, away, first, neighbors, candidates, terms)

    count = add_neighbor_items(tables.items, evidence, depth, fetched)
    if method == DEFAULT and count:
        for trending in present.top:
            _, count = add_candidate(tables.items, evidence, count, int64(trending.other))
    return Evidence(user, method, present, away, first, neighbors, candidates[:count], terms)
