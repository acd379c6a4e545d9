"""Whose published list to refresh next."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from time import monotonic

_MOST_NEARBY = 10_000


class Schedule:
    """First the authors of new facts, then their neighbours, then everyone in a ring.

    The ring is what makes lists right, since any fact can change anyone's. It goes round until a whole pass
    has seen no new fact.
    """

    def __init__(self, everyone: Callable[[], Iterable[str]]) -> None:
        self._everyone = everyone
        self._urgent: OrderedDict[str, None] = OrderedDict()
        self._nearby: OrderedDict[str, None] = OrderedDict()
        self._ring: Iterator[str] | None = None
        self._covering: float | None = None
        """When the oldest change came that the current pass covers."""
        self._uncovered: float | None = None
        self._nearby_next = False

    def changed(self) -> None:
        self._uncovered = self._uncovered or monotonic()

    def hurry(self, users: Iterable[str]) -> None:
        self._urgent.update(dict.fromkeys(users))

    def suggest(self, users: Iterable[str]) -> None:
        if self.wants_suggestions:
            self._nearby.update(dict.fromkeys(users))

    @property
    def wants_suggestions(self) -> bool:
        return len(self._nearby) < _MOST_NEARBY

    @property
    def urgent(self) -> bool:
        return bool(self._urgent)

    @property
    def idle(self) -> bool:
        return not (self._urgent or self._nearby or self._covering or self._uncovered)

    def age(self) -> float:
        """Seconds since the oldest change that some list may not reflect."""
        since = self._covering or self._uncovered
        return monotonic() - since if since else 0.0

    def next_urgent(self) -> str | None:
        return _take(self._urgent)

    def next_routine(self) -> str | None:
        """Neighbours and the ring take turns, so that steady traffic cannot starve the ring."""
        self._nearby_next = not self._nearby_next
        return (self._nearby_next and _take(self._nearby)) or self._next_in_ring() or _take(self._nearby)

    def _next_in_ring(self) -> str | None:
        if self._ring is None:
            if self._covering or not self._uncovered:
                return None
            self._covering, self._uncovered = self._uncovered, None
            self._ring = iter(self._everyone())
        if (user := next(self._ring, None)) is None:
            self._ring = None
        return user

    @property
    def pass_is_taken(self) -> bool:
        """Whether the ring has given out its last user, and only waits to hear of the delivery."""
        return self._ring is None and self._covering is not None

    def delivered(self) -> None:
        """All who were taken so far are refreshed on the topic."""
        if self._ring is None:
            self._covering = None


def _take(queue: OrderedDict[str, None]) -> str | None:
    return queue.popitem(last=False)[0] if queue else None
