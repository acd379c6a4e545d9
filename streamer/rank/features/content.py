"""How like the user's items a candidate is: by its words, by its categories, and by where it is."""

import math

import numpy as np

from streamer.index.compiling import inner, leaf, prefetch, trailing_zeros
from streamer.index.content import CATEGORIES, DESCRIPTION, rarity, term_of, terms_of, weight_of
from streamer.index.tables import Tables
from streamer.rank.candidates.content import find_term
from streamer.rank.evidence import Evidence
from streamer.rank.filters import EARTH_KM

CONTENT = (
    *("words", "recent_words", "last_words", "categories", "recent_categories", "last_categories"),
    *("nearest", "last_squared", "rarest", "length", "brand", "narrowest", "shared"),
)
PLACE = ("street", "district", "last")


@inner
def fill_content(tables: Tables, evidence: Evidence, items: np.ndarray, out: np.ndarray) -> None:
    """Cosines of TF-IDF vectors. `nearest` is that with the one most alike of the user's items."""
    query, by_own = evidence.query, np.zeros(len(evidence.history), np.float32)
    for item in items if len(query) > 1 else items[:0]:
        prefetch(terms_of(tables, item), 0)
        prefetch(terms_of(tables, item), 24)
    for at in range(len(items) if len(query) > 1 else 0):
        for weighted in terms_of(tables, items[min(at + 2, len(items) - 1)]):
            prefetch(tables.term_lists, term_of(weighted))
        squares, rarest = np.float32(1e-9), np.float32(0)
        by_own.fill(0)
        for place, weighted in enumerate(terms_of(tables, items[at])):
            if weighted:
                row = query[np.uint64(find_term(query, term_of(weighted)))]
                rare = rarity(tables, term_of(weighted))
                weight = weight_of(weighted) * rare
                squares += weight * weight
                if row.term:
                    first, owners = 3 * (CATEGORIES <= place < DESCRIPTION), row.owners
                    out[first, at] += weight * row.weight
                    out[first + 1, at] += weight * row.recent
                    out[first + 2, at] += weight * row.last
                    rarest = max(rarest, np.float32(row.recent / tables.term_lists[row.term].size))
                    if place == 0:
                        out[10, at] = row.recent * rare / 4
                    if CATEGORIES <= place < DESCRIPTION:
                        out[11, at] = max(out[11, at], row.recent * rare / 4)
                    out[12, at] += row.last > 0 and place < CATEGORIES
                    while owners:
                        by_own[trailing_zeros(owners)] += weight * row.most
                        owners &= owners - 1
        for cosine in by_own:
            out[6, at] = max(out[6, at], cosine)
        scale = np.float32(1 / np.sqrt(squares))
        for feature in range(7):
            out[feature, at] *= scale
        out[7, at], out[8, at] = (out[2, at] + out[5, at]) ** 2, 30 * rarest
        out[9, at] = np.sqrt(squares) / 1000


@leaf
def fill_place(tables: Tables, evidence: Evidence, items: np.ndarray, out: np.ndarray) -> None:
    """How many of the user's newest places lie within about 300 metres, and 3 kilometres."""
    for place, own in enumerate(evidence.history):
        here = tables.items[own.item]
        across = math.cos(here.lat)
        for at in range(len(items) if here.placed and own.weight > 0 else 0):
            there = tables.items[items[at]]
            if there.placed:
                east = (abs(there.lon - here.lon) + math.pi) % math.tau - math.pi
                squared = ((there.lat - here.lat) ** 2 + (east * across) ** 2) * EARTH_KM**2
                out[0, at] += own.weight / (1 + squared * 10)
                out[1, at] += own.weight / (1 + squared / 10)
                out[2, at] += (place == 0) / (1 + squared)
