"""Whose published list to refresh next."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from time import monotonic

_MOST_NEIGHBORS = 10_000


class Schedule:
    """First the authors of new facts, then their neighbours, then a scan of everyone.

    The scan is what makes lists right, since any fact can change anyone's. It is repeated until a whole pass
    has seen no new fact.
    """

    def __init__(self, everyone: Callable[[], Iterable[str]]) -> None:
        self._everyone = everyone
        self._urgent: OrderedDict[str, None] = OrderedDict()
        self._neighbors: OrderedDict[str, None] = OrderedDict()
        self._scan: Iterator[str] | None = None
        self._covering: float | None = None
        """When the oldest change came that the current pass covers."""
        self._uncovered: float | None = None
        self._neighbors_next = False

    def changed(self) -> None:
        self._uncovered = self._uncovered or monotonic()

    def prioritize(self, users: Iterable[str]) -> None:
        self._urgent.update(dict.fromkeys(users))

    def add_neighbors(self, users: Iterable[str]) -> None:
        if self.wants_neighbors:
            self._neighbors.update(dict.fromkeys(users))

    @property
    def wants_neighbors(self) -> bool:
        return len(self._neighbors) < _MOST_NEIGHBORS

    @property
    def urgent(self) -> bool:
        return bool(self._urgent)

    @property
    def idle(self) -> bool:
        return not (self._urgent or self._neighbors or self._covering or self._uncovered)

    def age(self) -> float:
        """Seconds since the oldest change that some list may not reflect."""
        since = self._covering or self._uncovered
        return monotonic() - since if since else 0.0

    def next_urgent(self) -> str | None:
        return _take(self._urgent)

    def next_routine(self) -> str | None:
        """Neighbours and the scan take turns, so that steady traffic cannot starve the scan."""
        self._neighbors_next = not self._neighbors_next
        return (
            (self._neighbors_next and _take(self._neighbors))
            or self._next_in_scan()
            or _take(self._neighbors)
        )

    def _next_in_scan(self) -> str | None:
        if self._scan is None:
            if self._covering or not self._uncovered:
                return None
            self._covering, self._uncovered = self._uncovered, None
            self._scan = iter(self._everyone())
        if (user := next(self._scan, None)) is None:
            self._scan = None
        return user

    @property
    def scan_ended(self) -> bool:
        """Whether the scan has given out its last user, and only waits to hear of the delivery."""
        return self._scan is None and self._covering is not None

    def delivered(self) -> None:
        """All who were taken so far are refreshed on the topic."""
        if self._scan is None:
            self._covering = None


def _take(queue: OrderedDict[str, None]) -> str | None:
    return queue.popitem(last=False)[0] if queue else None
