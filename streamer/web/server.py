"""Runs a service behind HTTP until a signal or a failure stops it."""

import asyncio
import contextlib
import gc
import logging
import signal
import socket
from collections.abc import Iterator
from functools import partial
from threading import Thread

import uvicorn
import uvloop
from starlette.types import ASGIApp, Receive, Scope, Send

from streamer.errors import StreamerError
from streamer.service import Service, UnavailableError
from streamer.web.access import Access, is_loopback
from streamer.web.api.answers import json_response
from streamer.web.api.errors import error_response
from streamer.web.app import create_app
from streamer.web.connection import IDLE_SECONDS, Connection, Connections

log = logging.getLogger("streamer")

_DRAIN_SECONDS = 12


class _Server(uvicorn.Server):
    def __init__(self, app: ASGIApp, connections: Connections) -> None:
        config = uvicorn.Config(
            app,
            http=partial(Connection, connections),  # type: ignore[arg-type]
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
        super().__init__(config)

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # `serve` takes the signals: uvicorn would raise them again before the state is closed


def listen(host: str, port: int, api_key: str | None) -> socket.socket:
    """Take the port before anything slow happens, so that a mistake shows at once."""
    if not api_key and not is_loopback(host):
        raise StreamerError(
            f"Listening on {host or 'every address'} would let other machines read and erase everything. "
            "Set an API key in STREAMER_API_KEY."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise StreamerError(f"Cannot listen on port {port} of {host}: {error.strerror}.") from None


async def _starting(scope: Scope, receive: Receive, send: Send) -> None:
    answers = {
        "/healthz": json_response({"status": "ok"}),
        "/readyz": json_response({"status": "starting"}, 503),
    }
    refusal = error_response(UnavailableError("The worker is starting. Try again shortly."))
    await answers.get(scope["path"], refusal)(scope, receive, send)


@contextlib.contextmanager
def answering_probes(listener: socket.socket) -> Iterator[None]:
    """Until there is a service, a thread says that the process is alive and not ready."""
    connections = Connections(lambda: None)
    server = _Server(_starting, connections)

    async def answer() -> None:
        watching = asyncio.create_task(connections.watch())
        await server.serve([listener.dup()])  # uvicorn closes what it is given
        watching.cancel()

    thread = Thread(target=uvloop.run, args=[answer()])
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()


async def serve(service: Service, listener: socket.socket, access: Access) -> None:
    """On SIGTERM, answer the requests under way, then let the service drain. Raises what made it fail."""
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, service.stopping.set)
    connections = Connections(service.metrics.requests.labels("connection", "refused").inc)
    server = _Server(create_app(service, access), connections)
    host, port = listener.getsockname()[:2]

    async def start() -> None:
        await service.start()
        gc.freeze()  # the state is not garbage, so collections need not walk it
        log.info("Ready on http://%s:%d", f"[{host}]" if ":" in host else host, port)

    answering = service.spawn(server.serve([listener]))
    starting = service.spawn(start())
    service.spawn(connections.watch())
    service.spawn(service.recent.run())
    await service.stopping.wait()
    starting.cancel()
    server.should_exit = True
    await asyncio.wait([answering])
    await service.stop()
    if service.failure:
        raise service.failure
