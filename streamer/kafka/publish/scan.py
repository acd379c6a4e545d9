"""Passes over all users. They are what makes lists right, since any fact can change anyone's."""

from collections.abc import Callable, Iterable, Iterator
from time import monotonic

import numpy as np

from streamer.steps import Steps

PASS_SECONDS = 110
"""A pass keeps the pace that ends it in this time, if it can. The first goes as fast as it may."""
EXACT_SECONDS = 3600
_AT_ONCE = 250


class Scan:
    """Passes follow each other until one has seen no new fact.

    The lists that are furthest behind come first, and equal ones as in `order`.
    That gives short steps that return the users' numbers, and `name` their ids. A pass ends with the `leftovers`.
    """

    def __init__(
        self,
        order: Callable[[], Steps[np.ndarray]],
        name: Callable[[int], str],
        leftovers: Callable[[], Iterable[str]],
    ) -> None:
        self._order, self._name, self._leftovers = order, name, leftovers
        self._users: Iterator[str] | None = None
        self._covering: float | None = None
        """When the oldest change came that a list which this pass has yet to deliver may not reflect."""
        self._uncovered: float | None = None
        """The same for the next pass."""
        self._refreshed_at = np.zeros(0)
        self._due_at = self._exact_at = 0.0
        self._is_exact = False

    def changed(self, *, exact: bool = False) -> None:
        """With `exact`, the next pass holds back no change."""
        self._uncovered = self._uncovered or monotonic()
        if exact:
            self._exact_at = 0.0

    def refreshed(self, number: int) -> None:
        """The pass can skip this user."""
        if number < len(self._refreshed_at):
            self._refreshed_at[number] = monotonic()

    def restart(self) -> None:
        """For when the topic's lists are not those that earlier passes left."""
        self._users, self._covering, self._uncovered = None, None, self._covering or self._uncovered
        self._refreshed_at = np.zeros(0)
        self.changed(exact=True)

    def stop(self) -> None:
        """For when there are no lists to keep."""
        self._users = self._covering = self._uncovered = None

    @property
    def idle(self) -> bool:
        return not (self._covering or self._uncovered)

    @property
    def behind(self) -> bool:
        """Whether the pass is behind its pace, or one is yet to begin."""
        return monotonic() > self._due_at if self._users else bool(self._uncovered)

    @property
    def may_hold_back(self) -> bool:
        """Whether a small change can wait, as another pass will follow."""
        return bool(self._uncovered) and not self._is_exact

    @property
    def ended(self) -> bool:
        """Whether the pass has given out its last user, and only waits to hear of the delivery."""
        return self._users is None and self._covering is not None

    def delivered(self) -> None:
        """The pass that had `ended` is on the topic."""
        if self._users is None:
            self._covering = None

    def age(self) -> float:
        """Seconds since the oldest change that some list may not reflect."""
        since = self._covering or self._uncovered
        return monotonic() - since if since else 0.0

    def take(self) -> str | None:
        """The next user. An empty name is a pause in looking for one."""
        if self._users is None:
            if self._covering or not self._uncovered:
                return None
            self._covering, self._uncovered = self._uncovered, None
            self._users = self._pass(self._covering)
        if (user := next(self._users, None)) is None:
            self._users = None
        return user

    def _pass(self, since: float) -> Iterator[str]:
        self._due_at = started = monotonic()
        self._is_exact = started >= self._exact_at
        if self._is_exact:
            self._exact_at = started + EXACT_SECONDS
        steps = self._order()
        try:
            while True:
                yield next(steps) or ""
        except StopIteration as done:
            order = done.value
        self._refreshed_at.resize(max(len(self._refreshed_at), order.max(initial=0) + 1), refcheck=False)
        seconds_each = PASS_SECONDS / max(len(order), 1) * self._refreshed_at.any()
        # Whole seconds in 16 bits are sorted in linear time.
        fresher_by = (self._refreshed_at[order] - since).clip(0, 2**16 - 1).astype(np.uint16)
        yield ""
        places = fresher_by.argsort(kind="stable")
        for start in range(0, len(order), _AT_ONCE):
            yield ""
            self._covering = min(since + int(fresher_by[places[start]]), started)
            for number in order[places[start : start + _AT_ONCE]].tolist():
                self._due_at += seconds_each
                if self._refreshed_at[number] <= started:
                    self.refreshed(number)
                    yield self._name(number)
        yield from self._leftovers()
