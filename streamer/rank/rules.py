"""Business rules that reorder a list or thin it out. They start from its top, so pages are slices of one order."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from streamer.events.queries import ListOptions
from streamer.index.catalog import Catalog
from streamer.index.compiling import Rows

DEPTH = 5_000
"""How many of a list's first items the rules choose from."""


def has_rules(query: ListOptions) -> bool:
    return bool(query.boost or query.max_per_category)


def first_by_rules(catalog: Catalog, query: ListOptions, best: Callable[[int], Rows]) -> Rows:
    """The rows up to the end of the page. `best` gives that many of the first rows as they stand without rules."""
    count = query.offset + query.k
    if not has_rules(query):
        return best(count)
    factors = {name.casefold(): factor for name, factor in query.boost}
    depth = int(3 * count * max([1, *factors.values()]))
    while True:
        rows = best(depth := min(depth, DEPTH))
        is_all = len(rows) < depth or depth == DEPTH
        if factors:
            rows = _boosted(catalog, rows, factors, is_all)
        if query.max_per_category:
            rows = _capped(catalog, rows, query.max_per_category, count)
        if is_all or len(rows) >= count:
            return rows[:count]
        depth *= 6


def _boosted(catalog: Catalog, rows: Rows, factors: dict[str, float], is_all: bool) -> Rows:
    """Each item's place is divided by its greatest factor. Scores stay with the places, and so still fall."""
    own = [
        max((factors[name] for name in catalog.categories_of(item) if name in factors), default=1)
        for item in rows["item"].tolist()
    ]
    places = np.arange(1, len(rows) + 1) / own
    order = np.lexsort((np.negative(own), places))
    if not is_all:  # an item from further down could come before any of the others
        order = order[places[order] <= len(rows) / max(1, *factors.values())]
    moved = rows[order]
    moved["score"] = rows["score"][: len(moved)]
    return moved


def _capped(catalog: Catalog, rows: Rows, most: int, count: int) -> Rows:
    taken: Counter[str] = Counter()
    full: set[str] = set()
    kept = []
    for place, item in enumerate(rows["item"].tolist()):
        if full.isdisjoint(names := catalog.categories_of(item)):
            kept.append(place)
            if len(kept) == count:
                break
            taken.update(names)
            full.update(name for name in names if taken[name] == most)
    return rows[kept]
