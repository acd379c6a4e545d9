"""Item descriptions, and the test of an item against a query's filters."""

import math
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np

from streamer.events.queries import Query
from streamer.index import feedback as flags
from streamer.index import lists
from streamer.index.charts import move
from streamer.index.compiling import Row, Rows, entry, hot, int64, leaf
from streamer.index.names import Names, Spelling
from streamer.index.tables import Tables
from streamer.index.writes import find_pair

EARTH_KM = 6371.0088
DEFAULT_KM = 10.0
SQUARES_PER_DEGREE = 8
MAX_SQUARES = 400
_AROUND = 360 * SQUARES_PER_DEGREE
_NONE = np.zeros(0, np.int64)


class Filter(NamedTuple):
    """A query's filters as kernels read them. Groups of items are given by the roots of their lists."""

    include_seen: bool
    excluded: np.ndarray = _NONE
    """Item numbers, rising."""
    categories: np.ndarray = _NONE
    lat: float = 0.0
    lon: float = 0.0
    reach: float = math.inf
    """The haversine of the greatest distance."""
    shortlist: np.ndarray = _NONE
    """Groups that between them hold every item that can pass, if they are few enough to try them all."""


_UNFILTERED = {False: Filter(False), True: Filter(True)}

PASSES, HIDDEN, SEEN, DISMISSED, EXCLUDED, OTHER_CATEGORY, TOO_FAR = range(7)


@leaf
def _is_near(sieve: Filter, item: Row) -> bool:
    across = math.cos(item.lat) * math.cos(sieve.lat) * math.sin((item.lon - sieve.lon) / 2) ** 2
    return item.placed and math.sin((item.lat - sieve.lat) / 2) ** 2 + across <= sieve.reach


@leaf
def _is_among(rising: np.ndarray, number: int) -> bool:
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) >> 1
        if rising[middle] < number:
            low = middle + 1
        else:
            high = middle
    return low < len(rising) and rising[low] == number


@leaf
def is_in_any(pool: Rows, spelling: Spelling, roots: np.ndarray, item: int) -> bool:
    for root in roots:  # noqa: SIM110 - Numba compiles no generator expressions
        if lists.contains(pool, spelling, root, item, item):
            return True
    return False


@hot
def _may_have_feedback(tables: Tables, user: int, item: int) -> bool:
    """A short list of the user's own is in the cache by now, which the table of all pairs never is."""
    if tables.users[user].size > lists.BLOCK // 2 or tables.users[user].rejected:
        return True
    found, root = False, int64(tables.users[user].root)
    for block in range(lists.count_blocks(tables.pool, root)):
        for place in lists.block_places(tables.pool, root, block):
            found |= tables.pool[np.uint64(place)].other == item
    return found


@leaf
def obstacle(tables: Tables, sieve: Filter, user: int, item: int) -> int:
    """What keeps an item off a user's list, or `PASSES`."""
    if tables.items[item].hidden:
        return HIDDEN
    if sieve.reach < math.inf and not _is_near(sieve, tables.items[item]):
        return TOO_FAR
    if len(sieve.categories) and not is_in_any(tables.pool, tables.item_spelling, sieve.categories, item):
        return OTHER_CATEGORY
    if _is_among(sieve.excluded, item):
        return EXCLUDED
    if _may_have_feedback(tables, user, item):
        feedback = tables.pairs[find_pair(tables.pairs, tables.buckets, user, item)].feedback
        if feedback.actions & flags.DISMISSED:
            return DISMISSED
        if not sieve.include_seen and flags.is_seen(feedback):
            return SEEN
    return PASSES


@entry
def _set_member(pool: Rows, spelling: Spelling, root: int, item: int, joins: bool) -> int:
    return move(pool, spelling, root, item, 0 if joins else item, item if joins else 0)


def _square(degrees: float) -> int:
    return math.floor(degrees * SQUARES_PER_DEGREE)


def _squares_around(lat: float, lon: float, angle: float) -> list[Hashable] | None:
    """The map squares that cover a circle, or None if it takes many or holds a pole."""
    rise = math.degrees(angle) + 1e-6
    if abs(lat) + rise >= 89:
        return None
    run = math.degrees(math.asin(math.sin(angle) / math.cos(math.radians(lat)))) + 1e-6
    rows = range(_square(lat - rise), _square(lat + rise) + 1)
    columns = range(_square(lon - run), _square(lon + run) + 1)
    if len(rows) * len(columns) > MAX_SQUARES:
        return None
    return [(row, column % _AROUND) for row in rows for column in columns]


class Catalog:
    """Items by category and by map square. A category is known by its name, a square by two integers."""

    def __init__(self, items: Names, pool: np.ndarray) -> None:
        self._items = items
        self._pool = pool
        self._roots: dict[Hashable, int] = {}
        self._sizes: dict[Hashable, int] = {}
        self._groups: dict[str, dict[int, tuple[Hashable, ...]]] = {"categories": {}, "place": {}}

    def describe(self, item: int, field: str, value: Any) -> None:
        rows = self._items.rows
        if field == "hidden":
            rows["hidden"][item] = bool(value)
        elif field == "categories":
            self._regroup(item, field, tuple(set(value or ())))
        elif field == "place":
            lat, lon = value or (0.0, 0.0)
            rows["placed"][item] = bool(value)
            rows["lat"][item], rows["lon"][item] = math.radians(lat), math.radians(lon)
            self._regroup(item, field, ((_square(lat), _square(lon) % _AROUND),) if value else ())
        else:
            raise ValueError(f"An item has no field {field!r}.")

    def filter(self, query: Query) -> Filter:
        sieve = _UNFILTERED[query.include_seen]
        if query.exclude:
            sieve = sieve._replace(excluded=np.sort(self._items.find(query.exclude)))
        covers: list[Iterable[Hashable]] = []
        if query.category:
            covers.append(set(query.category))
            sieve = sieve._replace(categories=self._roots_of(covers[0]))
        if query.near:
            lat, lon = query.near
            angle = min((query.within_km or DEFAULT_KM) / EARTH_KM, math.pi)
            reach = math.sin(angle / 2) ** 2
            sieve = sieve._replace(lat=math.radians(lat), lon=math.radians(lon), reach=reach)
            if squares := _squares_around(lat, lon, angle):
                covers.append(squares)
        if covers:
            # A chart yields a member every items / members steps; a shortlist takes one step a member.
            cover = min(covers, key=self._members)
            if self._members(cover) ** 2 <= 16 * (query.offset + query.k) * len(self._items.ids):
                sieve = sieve._replace(shortlist=self._roots_of(cover))
        return sieve

    def _members(self, groups: Iterable[Hashable]) -> int:
        return sum(self._sizes.get(group, 0) for group in groups)

    def _roots_of(self, groups: Iterable[Hashable]) -> np.ndarray:
        roots = [self._roots[group] for group in groups if group in self._roots]
        return np.array(roots or [lists.EMPTY], np.int64)

    def _regroup(self, item: int, field: str, groups: tuple[Hashable, ...]) -> None:
        before = self._groups[field].pop(item, ())
        if groups:
            self._groups[field][item] = groups
        joined = set(groups)
        for group in joined.symmetric_difference(before):
            lists.make_room(self._pool)
            root, size, joins = (
                self._roots.pop(group, lists.EMPTY),
                self._sizes.pop(group, 0),
                group in joined,
            )
            root = _set_member(self._pool, self._items.spelling, root, item, joins)
            if root != lists.EMPTY:
                self._roots[group], self._sizes[group] = root, size + (1 if joins else -1)
