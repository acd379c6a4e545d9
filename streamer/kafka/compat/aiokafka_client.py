"""What every aiokafka client needs: the cause of a failed connection, and a close that ends."""

import asyncio
import logging
from collections.abc import Awaitable

_CLOSE_SECONDS = 2


class _LastError(logging.Handler):
    """aiokafka logs why a connection failed, and raises only that it did. It also logs every retry, so its
    messages end here; the worker itself says when the broker is lost and found.
    """

    message = ""

    def emit(self, record: logging.LogRecord) -> None:
        self.message = record.getMessage()


last_error = _LastError(logging.ERROR)
logging.getLogger("aiokafka").addHandler(last_error)
logging.getLogger("aiokafka").propagate = False


async def closed(closing: Awaitable[None]) -> None:
    """Let a client close. While its broker is away that can hang, or raise a cancellation of its own."""
    task = asyncio.ensure_future(closing)
    await asyncio.wait([task], timeout=_CLOSE_SECONDS)
    task.cancel()
