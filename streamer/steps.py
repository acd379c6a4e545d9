"""Long work in short steps, so that the one thread that owns the state can answer requests in between.

Such work is a generator that yields after each step. A read that cannot yield is made `resumable` instead.
"""

import threading
from collections.abc import Callable, Generator, Hashable, Iterator
from math import inf
from time import perf_counter
from typing import TypeVar

SLICE_SECONDS = 0.004

Result = TypeVar("Result")
Steps = Generator[None, None, Result]


class _Pause(BaseException):
    """No error, so no handler of errors may take it."""


class _Running(threading.local):
    deadline = inf
    kept: set[Hashable] | None = None
    """What the resumable read that is under way has worked out."""
    catching_up = False
    """It is going over what its earlier calls did. That time is not counted, or it might never get further."""


_running = _Running()


def run_slice(steps: Iterator[None]) -> None:
    """Take steps for a few milliseconds. At their end this raises StopIteration, which holds the result."""
    _running.deadline = deadline = perf_counter() + SLICE_SECONDS
    try:
        next(steps)
        while perf_counter() < deadline:
            next(steps)
    finally:
        _running.deadline = inf


def complete(steps: Steps[Result]) -> Result:
    """Take all the steps, with no pause."""
    try:
        while True:
            next(steps)
    except StopIteration as done:
        return done.value


def resumable(read: Callable[[], Result]) -> Steps[Result]:
    """Call `read` until it ends within a slice. It caches its costly parts, so each call gets further.

    The result is all from the last call, and so from one state, whatever was written between the calls.
    """
    kept: set[Hashable] = set()
    while True:
        _running.kept, _running.catching_up = kept, bool(kept)
        try:
            return read()
        except _Pause:
            pass
        finally:
            _running.kept = None
        yield


def checkpoint(part: Hashable) -> None:
    """This part of a read is now cached. If the slice is over, a resumable read stops here.

    It does not stop for a part that it has had to work out again, so that it ends even if the cache keeps nothing.
    """
    kept = _running.kept
    if kept is not None and part not in kept:
        kept.add(part)
        if _running.catching_up:
            _running.catching_up, _running.deadline = False, perf_counter() + SLICE_SECONDS
        if perf_counter() >= _running.deadline:
            raise _Pause
