"""Item descriptions: whether each is hidden, where it is, and the items of each category and map square."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from streamer.index import postings
from streamer.index.compiling import Rows, entry
from streamer.index.ids import IdBytes, IdMap

SQUARES_PER_DEGREE = 8
MAX_SQUARES = 400
_AROUND = 360 * SQUARES_PER_DEGREE


@entry
def _move_members(pool: Rows, id_bytes: IdBytes, root: int, items: np.ndarray) -> tuple[int, int]:
    """Items join a list, or if negative leave it, until the pool needs room. Returns its root, and how many did."""
    for done, item in enumerate(items):
        if not postings.has_room(pool):
            return root, done
        root = postings.move(pool, id_bytes, root, abs(item), max(-item, 0), max(item, 0))
    return root, len(items)


def _square(degrees: float) -> int:
    return math.floor(degrees * SQUARES_PER_DEGREE)


def _square_of(lat: float, lon: float) -> tuple[int, int]:
    return _square(lat), _square(lon) % _AROUND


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

    def describe(self, field: str, values: Mapping[int, Any]) -> None:
        rows, items = self._items.rows, list(values)
        if field == "hidden":
            rows["hidden"][items] = list(map(bool, values.values()))
        elif field == "categories":
            self._regroup(field, {item: {*map(str.casefold, names or ())} for item, names in values.items()})
        elif field == "place":
            places = [place or (0.0, 0.0) for place in values.values()]
            rows["placed"][items] = list(map(bool, values.values()))
            rows["lat"][items], rows["lon"][items] = np.radians(places).reshape(-1, 2).T
            self._regroup(field, {item: {_square_of(*at)} if at else set() for item, at in values.items()})
        else:
            raise ValueError(f"An item has no field {field!r}.")

    def categories_of(self, item: int) -> tuple[Any, ...]:
        return self._groups["categories"].get(item, ())

    def members(self, groups: Iterable[Hashable]) -> int:
        return sum(self._sizes.get(group, 0) for group in groups)

    def roots_of(self, groups: Iterable[Hashable]) -> np.ndarray:
        roots = [self._roots[group] for group in groups if group in self._roots]
        return np.array(roots or [postings.EMPTY], np.int64)

    def _regroup(self, field: str, groups_of: dict[int, set[Any]]) -> None:
        moves: dict[Hashable, list[int]] = {}
        for item, groups in groups_of.items():
            before = self._groups[field].pop(item, ())
            if groups:
                self._groups[field][item] = tuple(groups)
            for group in groups.symmetric_difference(before):
                moves.setdefault(group, []).append(item if group in groups else -item)
        for group, signed in moves.items():
            left = np.array(signed)
            root, size = self._roots.pop(group, postings.EMPTY), self._sizes.pop(group, 0)
            size += int(np.sign(left).sum())
            while len(left):
                postings.make_room(self._pool)
                root, done = _move_members(self._pool, self._items.id_bytes, root, left)
                left = left[done:]
            if root != postings.EMPTY:
                self._roots[group], self._sizes[group] = root, size
