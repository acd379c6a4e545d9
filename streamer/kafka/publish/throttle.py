"""How much of the event loop's time goes to lists that nobody is waiting for."""

from time import monotonic, thread_time

_LEAST_SHARE = 0.02
_UNHURRIED_SHARE = 0.2
_TARGET_LOAD, _TARGET_LOAD_IN_BACKLOG = 0.9, 0.25
"""Under a backlog the loop also waits for the broker and the scoring process, which need that time."""
_OVERSLEEP_SECONDS = 0.001
_WINDOW_SECONDS = 0.25


class Throttle:
    """Up to `share` of the time while the loop has time to spare, and a fiftieth even when it has none."""

    def __init__(self, share: float) -> None:
        self._most = self._share = share
        self._paused_until = 0.0
        self._window = monotonic(), thread_time()
        self._spent = 0.0

    def delay(self) -> float:
        """Seconds until more work may be done. The loop's timers count milliseconds, and would spin through less."""
        delay = self._paused_until - monotonic()
        return delay if delay >= 0.001 else 0.0

    def record(self, seconds: float, *, hurried: bool, backlog: bool) -> None:
        """Work that is not `hurried` gets at most a fifth of the time."""
        self._spent += seconds
        now, (began, used) = monotonic(), self._window
        if now - began > _WINDOW_SECONDS:
            others = (thread_time() - used - self._spent) / (now - began)
            target = _TARGET_LOAD_IN_BACKLOG if backlog else max(_TARGET_LOAD, self._most)
            self._share = min(self._most, max(_LEAST_SHARE, target - others))
            self._window, self._spent = (now, thread_time()), 0.0
        share = self._share if hurried else min(self._share, _UNHURRIED_SHARE)
        self._paused_until = max(self._paused_until, now - seconds - _OVERSLEEP_SECONDS) + seconds / share
