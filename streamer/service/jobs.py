"""The one way to run work in another process. A job only computes, so losing it loses nothing.

It is a process and a pipe rather than a ProcessPoolExecutor, which hangs if its worker dies during a large reply.
"""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Literal

from streamer.errors import StreamerError


class JobKilledError(StreamerError):
    """The process ended before it had answered."""


class Job:
    """Runs `work(pipe)` until it returns, the job is closed, or this process ends.

    A fork starts at once and shares standard input. Make one before opening a state folder or a connection, or it
    would hold them too.

    >>> job = Job("doubles", lambda pipe: pipe.send(2 * pipe.recv()), start="fork")
    >>> job.ask(21), job.close()
    (42, None)
    """

    def __init__(
        self, does: str, work: Callable[[Connection], None], start: Literal["spawn", "fork"] = "spawn"
    ) -> None:
        self._killed = JobKilledError(f"The process that {does} was killed. Try again.")
        context: Any = multiprocessing.get_context(start)
        self._pipe, theirs = context.Pipe()
        shared = sys.stdin if start == "fork" else None
        self._process = context.Process(target=_run, args=(work, theirs, shared), daemon=True)
        stdin, sys.stdin = sys.stdin, None  # or multiprocessing would close it in the fork
        try:
            self._process.start()
        finally:
            sys.stdin = stdin
            theirs.close()

    def ask(self, message: Any) -> Any:
        """Send a message, and wait for the answer."""
        with suppress(OSError):  # `receive` finds the cause
            self._pipe.send(message)
        return self.receive()

    def receive(self) -> Any:
        """The next thing that the work sends. Raises what it raised, or JobKilledError."""
        try:
            message = self._pipe.recv()
        except (EOFError, OSError):
            raise self._killed from None
        if isinstance(message, Exception):
            raise message
        return message

    def wait(self) -> None:
        self._process.join()

    def close(self) -> None:
        self._process.kill()
        self._process.join()


def _run(work: Callable[[Connection], None], pipe: Connection, stdin: Any) -> None:
    sys.stdin = stdin
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        work(pipe)
    except Exception as error:
        error.add_note(traceback.format_exc())
        with suppress(OSError):
            pipe.send(error)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
