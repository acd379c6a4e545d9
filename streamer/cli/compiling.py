"""Says what Numba is compiling, so that the first run after an install is not silent."""

import functools
import gc
from collections.abc import Callable
from contextlib import AbstractContextManager
from time import monotonic
from typing import Any

from streamer.cli.output import say

_FIRST_SECONDS, _EVERY_SECONDS = 1, 5


def _reporting() -> AbstractContextManager[Any]:
    from numba.core import event

    class Progress(event.Listener):
        """Hears of each function that is not in Numba's cache, and within it of those that it calls."""

        depth, due, began = 0, 0.0, monotonic()

        def on_start(self, started: Any) -> None:
            if not self.depth:
                self.module = started.data["dispatcher"].py_func.__module__
                self.due = max(self.due, monotonic() + _FIRST_SECONDS)
            self.depth += 1

        def on_end(self, _: Any) -> None:
            self.depth -= 1
            gc.freeze()  # walking all that Numba keeps, again and again, would add a tenth
            if (now := monotonic()) >= self.due:
                say(f"{now - self.began:3.0f} s: compiling {self.module}, for the first run only")
                self.due = now + _EVERY_SECONDS

    return event.install_listener("numba:compile", Progress())


def with_progress(command: Callable[..., None]) -> Callable[..., None]:
    """Numba is imported only once the command runs, so that `--help` is quick."""

    @functools.wraps(command)
    def run(**values: Any) -> None:
        with _reporting():
            command(**values)

    return run
