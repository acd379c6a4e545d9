"""How much of the event loop's time goes to lists that nobody is waiting for."""

from time import monotonic, process_time

_LEAST_SHARE = 0.02
_COMFORTABLE = 0.6
_WINDOW_SECONDS = 0.25


class Budget:
    """Up to `share` of the time while the process has time to spare, and a fiftieth even when it has none."""

    def __init__(self, share: float) -> None:
        self._most = self._share = share
        self._rest_until = 0.0
        self._window = monotonic(), process_time()
        self._spent = 0.0

    def rest(self) -> float:
        """Seconds until more may be spent. The loop's timers count milliseconds, and would spin through less."""
        rest = self._rest_until - monotonic()
        return rest if rest >= 0.001 else 0.0

    def spend(self, seconds: float) -> None:
        self._spent += seconds
        now, (began, used) = monotonic(), self._window
        if now - began > _WINDOW_SECONDS:
            others = (process_time() - used - self._spent) / (now - began)
            spare = max(_COMFORTABLE, self._most) - others
            self._share = min(self._most, max(_LEAST_SHARE, spare))
            self._window, self._spent = (now, process_time()), 0.0
        self._rest_until = max(self._rest_until, now) + seconds / self._share - seconds
