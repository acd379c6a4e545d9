"""Item descriptions: whether each is hidden, where it is, and the items of each category and map square."""

import math
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from streamer.index import postings
from streamer.index.compiling import Rows, entry
from streamer.index.ids import IdBytes, IdMap

SQUARES_PER_DEGREE = 8
MAX_SQUARES = 400
_AROUND = 360 * SQUARES_PER_DEGREE


@entry
def _set_member(pool: Rows, id_bytes: IdBytes, root: int, item: int, joins: bool) -> int:
    return postings.move(pool, id_bytes, root, item, 0 if joins else item, item if joins else 0)


def _square(degrees: float) -> int:
    return math.floor(degrees * SQUARES_PER_DEGREE)


def squares_around(lat: float, lon: float, angle: float) -> list[Hashable] | None:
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
    """Items by category and by map square. A category is known by its case-folded name, a square by two integers."""

    def __init__(self, items: IdMap, pool: np.ndarray) -> None:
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
            self._regroup(item, field, tuple(set(map(str.casefold, value or ()))))
        elif field == "place":
            lat, lon = value or (0.0, 0.0)
            rows["placed"][item] = bool(value)
            rows["lat"][item], rows["lon"][item] = math.radians(lat), math.radians(lon)
            self._regroup(item, field, ((_square(lat), _square(lon) % _AROUND),) if value else ())
        else:
            raise ValueError(f"An item has no field {field!r}.")

    def categories_of(self, item: int) -> tuple[Any, ...]:
        return self._groups["categories"].get(item, ())

    def members(self, groups: Iterable[Hashable]) -> int:
        return sum(self._sizes.get(group, 0) for group in groups)

    def roots_of(self, groups: Iterable[Hashable]) -> np.ndarray:
        roots = [self._roots[group] for group in groups if group in self._roots]
        return np.array(roots or [postings.EMPTY], np.int64)

    def _regroup(self, item: int, field: str, groups: tuple[Hashable, ...]) -> None:
        before = self._groups[field].pop(item, ())
        if groups:
            self._groups[field][item] = groups
        joined = set(groups)
        for group in joined.symmetric_difference(before):
            postings.make_room(self._pool)
            joins, size = group in joined, self._sizes.pop(group, 0)
            root = self._roots.pop(group, postings.EMPTY)
            root = _set_member(self._pool, self._items.id_bytes, root, item, joins)
            if root != postings.EMPTY:
                self._roots[group], self._sizes[group] = root, size + (1 if joins else -1)
