"""What keeps an item off a list. Every item is tested before it takes a place, so lists stay full."""

import math
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from streamer.events.queries import ListOptions, Query
from streamer.index import Index, postings
from streamer.index import feedback as flags
from streamer.index.catalog import squares_around
from streamer.index.compiling import Row, Rows, entry, hot, int64, leaf
from streamer.index.ids import UNKNOWN, IdBytes
from streamer.index.tables import Tables
from streamer.index.writes import find_pair
from streamer.rank.context import NO_ITEMS, Context

EARTH_KM = 6371.0088
DEFAULT_KM = 10.0


class Filters(NamedTuple):
    """A query's filters as kernels read them. Groups of items are given by the roots of their lists."""

    include_seen: bool
    include_new: bool
    """Whether an item with a title or a description needs no feedback to be listed."""
    excluded: np.ndarray = NO_ITEMS
    """Item numbers, rising."""
    categories: np.ndarray = NO_ITEMS
    lat: float = 0.0
    lon: float = 0.0
    reach: float = math.inf
    """The haversine of the greatest distance."""
    groups: np.ndarray = NO_ITEMS
    """Groups that between them hold every item that can pass, if they are few enough to try them all."""
    excluded_categories: np.ndarray = NO_ITEMS


_UNFILTERED = {(seen, new): Filters(seen, new) for seen in (False, True) for new in (False, True)}

PASSES, HIDDEN, SEEN, DISMISSED, EXCLUDED, OTHER_CATEGORY, EXCLUDED_CATEGORY, TOO_FAR, UNKNOWN_ITEM = range(9)


def filters_of(index: Index, query: Query) -> Filters:
    filters = _UNFILTERED[query.include_seen, query.method == "default" or bool(query.candidates)]
    return narrowed(index, filters, query, () if query.include_seen else query.history)


def narrowed(index: Index, filters: Filters, query: ListOptions, also_excluded: tuple[str, ...]) -> Filters:
    if query.exclude or also_excluded:
        numbers = index.item_map.find(query.exclude + also_excluded)
        filters = filters._replace(excluded=np.sort(numbers[numbers != UNKNOWN]))
    if query.exclude_category:
        roots = index.catalog.roots_of(set(map(str.casefold, query.exclude_category)))
        filters = filters._replace(excluded_categories=roots)
    covers: list[Iterable[Hashable]] = []
    if query.category:
        covers.append(set(map(str.casefold, query.category)))
        filters = filters._replace(categories=index.catalog.roots_of(covers[0]))
    if query.near:
        lat, lon = query.near
        angle = min((query.within_km or DEFAULT_KM) / EARTH_KM, math.pi)
        reach = math.sin(angle / 2) ** 2
        filters = filters._replace(lat=math.radians(lat), lon=math.radians(lon), reach=reach)
        if squares := squares_around(lat, lon, angle):
            covers.append(squares)
    if covers:
        # A chart yields a member every items / members steps; a group takes one step a member.
        cover = min(covers, key=index.catalog.members)
        if index.catalog.members(cover) ** 2 <= 16 * (query.offset + query.k) * len(index.item_map.ids):
            filters = filters._replace(groups=index.catalog.roots_of(cover))
    return filters


@leaf
def _is_near(filters: Filters, item: Row) -> bool:
    across = math.cos(item.lat) * math.cos(filters.lat) * math.sin((item.lon - filters.lon) / 2) ** 2
    return item.placed and math.sin((item.lat - filters.lat) / 2) ** 2 + across <= filters.reach


@leaf
def is_in_any(pool: Rows, id_bytes: IdBytes, roots: np.ndarray, item: int) -> bool:
    for root in roots:  # noqa: SIM110 - Numba compiles no generator expressions
        if postings.contains(pool, id_bytes, root, item, item):
            return True
    return False


@leaf
def _holds(rising: np.ndarray, item: int) -> bool:
    """A binary search. NumPy's takes a second to compile."""
    first, left = 0, len(rising)
    while left > 1:
        first += left // 2 * (rising[np.uint64(first + left // 2)] <= item)
        left -= left // 2
    return left > 0 and rising[first] == item


@hot
def _may_have_feedback(tables: Tables, user: int, item: int) -> bool:
    """A short list of the user's own is in the cache by now, which the table of all pairs never is."""
    row = tables.users[user]
    if row.size > postings.BLOCK // 2 or row.rejected or row.browsed:
        return True
    found, root = False, int64(row.root)
    for block in range(postings.count_blocks(tables.pool, root)):
        for place in postings.block_places(tables.pool, root, block):
            found |= tables.pool[np.uint64(place)].other == item
    return found


@leaf
def check_filters(tables: Tables, filters: Filters, user: int, item: int) -> int:
    """What keeps an item off a user's list, or `PASSES`."""
    if tables.items[item].hidden:
        return HIDDEN
    if filters.reach < math.inf and not _is_near(filters, tables.items[item]):
        return TOO_FAR
    if len(filters.categories) and not is_in_any(tables.pool, tables.item_bytes, filters.categories, item):
        return OTHER_CATEGORY
    if is_in_any(tables.pool, tables.item_bytes, filters.excluded_categories, item):
        return EXCLUDED_CATEGORY
    if _holds(filters.excluded, item):
        return EXCLUDED
    if _may_have_feedback(tables, user, item):
        feedback = tables.pairs[find_pair(tables.pairs, tables.buckets, user, item)].feedback
        if feedback.actions & flags.DISMISSED:
            return DISMISSED
        if not filters.include_seen and flags.is_seen(feedback):
            return SEEN
    if not (tables.items[item].size or (filters.include_new and tables.items[item].described)):
        return UNKNOWN_ITEM
    return PASSES


@hot
def may_list(tables: Tables, context: Context, filters: Filters, item: int) -> bool:
    if len(context.candidates):
        return _holds(context.candidates, item)
    return check_filters(tables, filters, context.user, item) == PASSES


@entry
def check_each(tables: Tables, filters: Filters, user: int, items: np.ndarray) -> np.ndarray:
    outcomes = np.empty(len(items), np.int64)
    for at, item in enumerate(items):
        outcomes[at] = check_filters(tables, filters, user, item)
    return outcomes
