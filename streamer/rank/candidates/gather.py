"""Calls each source of candidates in turn, and shortlists what they put forward most strongly."""

import numpy as np

from streamer.index import postings
from streamer.index.charts import read_present
from streamer.index.compiling import Rows, inner, int64, leaf
from streamer.index.tables import Tables
from streamer.rank import bounds, top_k
from streamer.rank.candidates.content import add_alike, query_of
from streamer.rank.candidates.neighbors import add_neighbor_items, find_neighbors, read_neighbors
from streamer.rank.candidates.raters import read_raters
from streamer.rank.candidates.slots import add_candidate
from streamer.rank.candidates.together import add_together, most_steps
from streamer.rank.context import NONE, Context, read_history, slot_of
from streamer.rank.evidence import CANDIDATE, QUERY_TERM, STEP, SUPPORT, Evidence


@leaf
def _mark_seen(tables: Tables, context: Context, candidates: Rows) -> None:
    for item in context.history:
        if slot_of(context, item) != NONE:
            candidates[slot_of(context, item)].seen = True
    root, left = int64(tables.users[context.user].root), bounds.SEEN
    for block in range(postings.count_blocks(tables.pool, root)):
        for place in postings.block_places(tables.pool, root, block):
            if left == 0:
                return
            slot, left = slot_of(context, int64(tables.pool[place].other)), left - 1
            if slot != NONE:
                candidates[slot].seen = True


@inner(inline="always")
def gather(tables: Tables, context: Context) -> Evidence:
    """A source needs room among the candidates here, and calls `add_candidate`."""
    present = read_present(tables)
    history = read_history(tables, context, present.day)
    raters, rater_starts = read_raters(tables, context, history, bounds.RATERS_FOR_STEPS)
    neighbors = find_neighbors(tables, context, history)
    fetched, starts = read_neighbors(tables, neighbors)
    query = query_of(tables, history)
    browsed = postings.greatest(
        tables.pool, int64(tables.users[context.user].browsed_root), int64(bounds.BROWSED)
    )
    trending = postings.greatest(tables.pool, tables.totals[0].trending, int64(bounds.TRENDING))
    popular = postings.greatest(tables.pool, tables.totals[0].popular, int64(bounds.POPULAR))
    supports: Rows = np.empty(len(fetched), SUPPORT)
    steps: Rows = np.empty(most_steps(tables, raters), STEP)
    room = len(supports) + len(steps) + bounds.TERMS * bounds.ITEMS_PER_TERM
    candidates: Rows = np.empty(room + len(browsed) + len(trending) + len(popular) + 1, CANDIDATE)

    count, supported = add_neighbor_items(context, neighbors, fetched, starts, candidates, supports)
    count, stepped = add_together(tables, context, history, raters, rater_starts, candidates, count, steps)
    count = add_alike(tables, context, query, candidates, count)
    for posting in browsed:
        slot, count = add_candidate(context, candidates, count, int64(posting.other))
        candidates[slot].browsed = True
    if len(history) or count:  # with nothing known of the user, the charts' own order stands
        for chart in trending, popular:
            for posting in chart:
                slot, count = add_candidate(context, candidates, count, int64(posting.other))
                candidates[slot].charted = True
    _mark_seen(tables, context, candidates)
    return Evidence(
        present, history, neighbors, candidates[:count], supports[:supported], steps[:stepped], query
    )


@inner(inline="always")
def gather_neighbors(tables: Tables, context: Context) -> Evidence:
    """The first source alone, which is all that stars need."""
    present = read_present(tables)
    history = read_history(tables, context, present.day)
    neighbors = find_neighbors(tables, context, history)
    fetched, starts = read_neighbors(tables, neighbors)
    supports, candidates = np.empty(len(fetched), SUPPORT), np.empty(len(fetched) + 1, CANDIDATE)
    count, supported = add_neighbor_items(context, neighbors, fetched, starts, candidates, supports)
    steps, query = np.empty(0, STEP), np.zeros(1, QUERY_TERM)
    return Evidence(present, history, neighbors, candidates[:count], supports[:supported], steps, query)


@inner
def shortlist(candidates: Rows, seen: bool) -> np.ndarray:
    """Among the seen candidates or the others, the slots of the strongest. Each source is scaled by its best."""
    neighbors = friends = together = content = np.float32(1e-20)
    for row in candidates:
        counts = np.float32(row.seen == seen)
        neighbors, friends = max(neighbors, row.neighbors * counts), max(friends, row.friends * counts)
        together, content = max(together, row.together * counts), max(content, row.content * counts)
    neighbors, friends, together, content = 1 / neighbors, 1 / friends, 1 / together, 0.5 / content
    strengths, always = np.empty(len(candidates), np.float32), 0
    for slot, row in enumerate(candidates):
        strength = (
            row.neighbors * neighbors
            + row.friends * friends
            + row.together * together
            + row.content * content
        )
        is_sure = (row.browsed | row.charted) & (row.seen == seen)
        strengths[slot], always = (strength + 100 * is_sure) * (row.seen == seen), always + is_sure
    slots = top_k.roughly_greatest(strengths, bounds.SHORTLIST + always)
    for slot in slots:
        candidates[slot].shortlisted = True
    return slots
