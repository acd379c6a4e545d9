"""Values computed on read, which leave when something they were computed from changes."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from functools import wraps
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from streamer.steps import checkpoint

Topic = Literal["author", "item", "id", "voter", "votes on item", "votes on id"]
"""What can change: the posts of an author, an item or an id; the votes by a voter, or on an item or an id."""

_Source = tuple[Topic, str]
_Value = TypeVar("_Value")
_ENTRY_BYTES, _SOURCE_BYTES = 400, 400  # what Python's own containers take


class _Entry(NamedTuple):
    value: Any
    size: int
    sources: set[_Source]


class Cache:
    """Holds about `limit` bytes, and drops what was used longest ago.

    A value depends on what its `build` declares with `reads`, and on all that the values it gets depend on.

    >>> cache = Cache(10_000)
    >>> def build():
    ...     cache.reads("author", "ann")
    ...     return "vector", 100
    >>> cache.get("ann", build), len(cache)
    ('vector', 1)
    >>> cache.changed("author", ["ann"])
    >>> len(cache)
    0
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.size = 0
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._dependents: dict[Topic, dict[str, set[Hashable]]] = {topic: {} for topic in get_args(Topic)}
        self._building: list[set[_Source]] = []

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get(self, key: Hashable, build: Callable[[], tuple[_Value, int]]) -> _Value:
        """The value under `key`. If there is none, `build` gives it, and its size in bytes."""
        entry = self._entries.get(key)
        if entry is None:
            entry = self._build(key, build)
            checkpoint(key)
        else:
            self._entries.move_to_end(key)
        if self._building:
            self._building[-1] |= entry.sources
        return entry.value

    def reads(self, topic: Topic, name: str) -> None:
        """The value that is being built depends on this."""
        if self._building:
            self._building[-1].add((topic, name))

    def changed(self, topic: Topic, names: Iterable[str]) -> None:
        """Drop all that depends on any of `names`."""
        dependents = self._dependents[topic]
        for name in dependents.keys() & names:
            for key in list(dependents.get(name, ())):
                self._drop(key)

    def clear(self) -> None:
        self._entries.clear()
        for dependents in self._dependents.values():
            dependents.clear()
        self.size = 0

    def _build(self, key: Hashable, build: Callable[[], tuple[Any, int]]) -> _Entry:
        sources: set[_Source] = set()
        self._building.append(sources)
        try:
            value, size = build()
        finally:
            self._building.pop()
        size += _ENTRY_BYTES + _SOURCE_BYTES * len(sources)
        entry = self._entries[key] = _Entry(value, size, sources)
        for topic, name in sources:
            self._dependents[topic].setdefault(name, set()).add(key)
        self.size += entry.size
        while self.size > self.limit:
            self._drop(next(iter(self._entries)))
        return entry

    def _drop(self, key: Hashable) -> None:
        entry = self._entries.pop(key)
        self.size -= entry.size
        for topic, name in entry.sources:
            dependents = self._dependents[topic]
            dependents[name].remove(key)
            if not dependents[name]:
                del dependents[name]


def cached(build: Callable[..., tuple[_Value, int]]) -> Callable[..., _Value]:
    """Turns a method that gives a value and its size into one that gives the value, through `self.cache`."""
    return wraps(build)(lambda self, *key: self.cache.get((build, *key), lambda: build(self, *key)))
