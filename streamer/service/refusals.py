"""Why this worker last refused events and requests. Prometheus only counts them."""

from typing import NamedTuple

from streamer.errors import RefusedError, StreamerError
from streamer.units import now

_MOST_CAUSES = 50
_CAUSE_CHARS = 300


class Refusal(NamedTuple):
    """`where` is a route or a topic, and `time` is that of the newest."""

    where: str
    cause: str
    times: int
    time: int


class Refusals:
    """Keeps a cause without the offending value, which erasure would not reach here."""

    def __init__(self) -> None:
        self._by_cause: dict[tuple[str, str], Refusal] = {}

    def add(self, where: str, error: StreamerError) -> None:
        while isinstance(error.__context__, RefusedError):  # an array's refusal quotes its entry's
            error = error.__context__
        key = where, (error.cause if isinstance(error, RefusedError) else str(error))[:_CAUSE_CHARS]
        before = self._by_cause.pop(key, None)
        self._by_cause[key] = Refusal(*key, before.times + 1 if before else 1, now())
        if len(self._by_cause) > _MOST_CAUSES:
            del self._by_cause[next(iter(self._by_cause))]

    def newest(self, k: int) -> list[Refusal]:
        return [*reversed(self._by_cause.values())][:k]
