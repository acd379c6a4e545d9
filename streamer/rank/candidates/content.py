"""Content: the items that share telling terms with what the user liked."""

import math

import numpy as np

from streamer.index import postings
from streamer.index.compiling import Rows, hot, inner, int64, prefetch
from streamer.index.content import rarity, term_of, terms_of, weight_of
from streamer.index.tables import Tables
from streamer.rank import bounds, top_k
from streamer.rank.candidates.slots import add_candidate
from streamer.rank.context import PURCHASE, Context
from streamer.rank.evidence import QUERY_TERM

_SLOTS = 512
"""More than the terms of all the items that are read."""


@hot
def find_term(query: Rows, term: int) -> int:
    """A term's slot in the query, or else an empty one."""
    slot = term & len(query) - 1
    while query[np.uint64(slot)].term != term and query[np.uint64(slot)].term:
        slot = slot + 1 & len(query) - 1
    return slot


@inner
def query_of(tables: Tables, history: Rows) -> Rows:
    """The TF-IDF vectors of the newest liked items, added up."""
    query: Rows = np.zeros(_SLOTS if tables.totals[0].with_terms else 1, QUERY_TERM)
    rarities, taken, browsed = np.empty(len(terms_of(tables, 0))), 0, 0
    for place, own in enumerate(history if len(query) > 1 else history[:0]):
        terms, squares = terms_of(tables, own.item), 0.0
        is_browsed = own.action < PURCHASE
        if own.weight == 0 or (
            browsed == bounds.BROWSED_FOR_CONTENT
            if is_browsed
            else taken - browsed == bounds.ITEMS_FOR_CONTENT
        ):
            continue
        for weighted in terms:
            prefetch(tables.term_lists, term_of(weighted))
        for at, weighted in enumerate(terms):
            rarities[at] = rarity(tables, term_of(weighted)) if weighted else 0.0
            squares += (rarities[at] * weight_of(weighted)) ** 2
        scale = own.weight / (math.sqrt(squares) + 1e-9)
        for at, weighted in enumerate(terms):
            if weighted:
                row, weight = query[find_term(query, term_of(weighted))], weight_of(weighted) * rarities[at]
                row.term, weight = term_of(weighted), weight * scale
                row.owners |= 1 << place
                row.weight += weight
                row.recent += weight / (1 + taken)
                row.last += weight * (taken == 0)
                if weight > row.most:
                    row.own, row.most = place, weight
        taken += squares > 0
        browsed += squares > 0 and is_browsed
    return query


@inner
def add_alike(tables: Tables, context: Context, query: Rows, candidates: Rows, count: int) -> int:
    """The busiest items of the query's heaviest terms. Returns the new count."""
    weights = np.zeros(len(query), np.float32)
    for slot, row in enumerate(query):
        if row.term and tables.term_lists[row.term].size > 1:
            weights[slot] = row.recent * rarity(tables, int64(row.term))
    chosen = top_k.roughly_greatest(weights, int64(bounds.TERMS))
    for slot in chosen:
        prefetch(tables.pool, tables.term_lists[query[slot].term].root)
    listed: Rows = np.empty(bounds.ITEMS_PER_TERM, postings.ENTRY)
    for slot in chosen:
        root = int64(tables.term_lists[query[slot].term].root)
        for posting in listed[: postings.copy_greatest(tables.pool, root, listed)]:
            taken, count = add_candidate(context, candidates, count, int64(posting.other))
            candidates[np.uint64(taken)].content += weights[slot]
    return count
