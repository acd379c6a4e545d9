"""HTTP connections, with the limits that uvicorn lacks: on headers, on waiting, on memory and on files."""

import asyncio
import resource
from collections.abc import Callable
from typing import Any

import httptools
import msgspec
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol, RequestResponseCycle

MAX_URL_BYTES = 65_535
MAX_HEADER_BYTES = 65_536
MAX_HEADERS = 100
MAX_PIPELINED = 100
MAX_CONNECTIONS = 10_000
MAX_HELD_BYTES = 100_000_000
IDLE_SECONDS = 75  # longer than a client's or a proxy's own, so that they close first
STALL_SECONDS = 15
PROGRESS_BYTES = 16_000

Refusal = tuple[int, str]

_NOT_HTTP = 400, "Invalid HTTP request received."
_LONG_URL = 400, f"The URL is too long: the limit is {MAX_URL_BYTES:,} bytes."
_LONG_HEADERS = (
    431,
    f"the headers are too large: the limit is {MAX_HEADERS}, of {MAX_HEADER_BYTES:,} bytes in all",
)
_TOO_SLOW = (
    408,
    f"the request is too slow: send {PROGRESS_BYTES:,} bytes, or its end, every {STALL_SECONDS} seconds",
)
_BUSY = 503, "the server holds too many connections or unfinished requests: try again"


class Connections:
    """All open connections. When they are too many or hold too much, the one that has stalled longest goes."""

    def __init__(self, count_refusal: Callable[[], None]) -> None:
        self.count_refusal = count_refusal
        self.waited: dict[Connection, int] = {}
        """Seconds since each one's last progress, the longest first."""
        self.held_bytes = 0
        files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        self._limit = min(MAX_CONNECTIONS, files // 2)  # the rest is for RocksDB and Kafka

    def note_progress(self, connection: "Connection") -> None:
        if self.waited.pop(connection, None) is not None:
            self.waited[connection] = 0

    def add(self, connection: "Connection") -> None:
        self.waited[connection] = 0
        if len(self.waited) > self._limit:
            next(each for each in self.waited if each.waits_for_client).drop(_BUSY)

    def free_memory(self) -> None:
        """A connection that holds no more than its share is left alone, so small requests always pass."""
        share = MAX_HELD_BYTES // MAX_CONNECTIONS
        for each in [each for each in self.waited if each.held_bytes > share and each.waits_for_client]:
            if self.held_bytes > MAX_HELD_BYTES:
                each.refuse(_BUSY)

    async def watch(self) -> None:
        """Counting turns, not time, keeps a pause of the server from being held against its clients."""
        while True:
            await asyncio.sleep(1)
            for connection in list(self.waited):
                self.waited[connection] += 1
                connection.check_progress()


class Connection(HttpToolsProtocol):
    """`parser` is None once nothing more will be read."""

    def __init__(self, pool: Connections, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._pool = pool
        self._app, self.app = self.app, self._answer
        self._running: RequestResponseCycle | None = None
        self._in_request = True  # the first is due at once
        self._refusal = _NOT_HTTP
        self._head_bytes = self._body_bytes = 0
        self._received = self._unsent = 0
        self.url, self.headers = b"", []

    # Reading

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._pool.add(self)

    def data_received(self, data: bytes) -> None:
        if self.parser is None:
            return
        self._unset_keepalive_if_required()
        self._head_bytes += len(data)
        try:
            self.parser.feed_data(data)
            if self._head_bytes:  # the parser keeps an unfinished header to itself
                self._check_head(self._head_bytes - len(self.url))
        except httptools.HttpParserError:
            self.refuse(self._refusal)
        except httptools.HttpParserUpgrade as upgrade:
            self._decline_upgrade(data[upgrade.args[0] :])
        else:
            if self._head_bytes or self._owes_answer:
                self._hold(self._received + len(data), self._unsent)

    def _decline_upgrade(self, rest: bytes) -> None:
        """The parser skips the body of a request to upgrade, so a new one reads it without that header."""
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        if method == b"CONNECT":
            return self.refuse(_NOT_HTTP)
        headers = b"".join(b"%s: %s\r\n" % header for header in self.headers if header[0] != b"upgrade")
        self.parser = httptools.HttpRequestParser(self)
        return self.data_received(b"%s %s HTTP/%s\r\n%s\r\n%s" % (method, self.url, version, headers, rest))

    def _check_head(self, header_bytes: int) -> None:
        if len(self.url) > MAX_URL_BYTES:
            self._refusal = _LONG_URL
        elif header_bytes > MAX_HEADER_BYTES or len(self.headers) > MAX_HEADERS:
            self._refusal = _LONG_HEADERS
        elif len(self.pipeline) < MAX_PIPELINED:
            return
        raise httptools.HttpParserError

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._in_request = True
        self._pool.note_progress(self)

    def on_headers_complete(self) -> None:
        self._check_head(sum(len(name) + len(value) for name, value in self.headers))
        self._head_bytes = 0
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._head_bytes = 0
        self._body_bytes += len(body)
        if self._body_bytes >= PROGRESS_BYTES and self._owes_answer:
            self._body_bytes = 0
            self._pool.note_progress(self)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()
            self._in_request, self._head_bytes = False, 0

    # Answering

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._running = cycle
        super()._start_asgi_task(cycle, app)

    async def _answer(self, scope: Any, receive: Any, send: Any) -> None:
        await self.flow.drain()  # no answer is built while the last one is unread
        await self._app(scope, receive, send)

    def on_response_complete(self) -> None:
        self._pool.note_progress(self)
        unsent = self.transport.get_write_buffer_size() if self.flow.write_paused else 0
        if not self.pipeline:
            self.cycle.body.clear()
        self._hold(self._received if self.pipeline else 0, unsent)
        super().on_response_complete()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._pool.note_progress(self)
        self._hold(self._received, 0)

    # Limits

    @property
    def _owes_answer(self) -> bool:
        return self.cycle is not None and not (self.cycle.response_complete or self.cycle.disconnected)

    @property
    def waits_for_client(self) -> bool:
        if self.flow.write_paused or not self._owes_answer:
            return True
        return self.cycle.more_body and not self.pipeline

    @property
    def held_bytes(self) -> int:
        return self._received + self._unsent

    def _hold(self, received: int, unsent: int) -> None:
        """Set the bytes of requests that are not yet answered, and of an answer that is not yet read."""
        growth = received + unsent - self.held_bytes
        self._received, self._unsent = received, unsent
        self._pool.held_bytes += growth
        if growth > 0 and self._pool.held_bytes > MAX_HELD_BYTES:
            self._pool.free_memory()

    def check_progress(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        if not self.waits_for_client or self._unsent - unsent >= PROGRESS_BYTES:
            self._pool.note_progress(self)
            self._hold(self._received, min(unsent, self._unsent))
        elif self._pool.waited[self] > (STALL_SECONDS if self._in_request or unsent else IDLE_SECONDS):
            self.drop(_TOO_SLOW)

    def refuse(self, refusal: Refusal) -> None:
        """What the client still sends is discarded: closing on it would reset the connection, answer and all."""
        answered = self.cycle and self.cycle.scope is self.scope and self.cycle.response_started
        explain = not answered and (self.url or self._head_bytes) and self.parser is not None
        self.parser = None  # type: ignore[assignment]
        if not self.waits_for_client:
            self.cycle.keep_alive = False  # earlier requests are answered first
            return
        self._release()
        if self.transport.get_write_buffer_size():
            self.transport.abort()
        elif not self.transport.is_closing():
            if explain:
                self.transport.write(_response(*refusal))
                self._pool.count_refusal()
            self.transport.write_eof()
            self.flow.resume_reading()

    def drop(self, refusal: Refusal) -> None:
        """Refuse, and give the file back at once."""
        self.refuse(refusal)
        self.transport.close()
        del self._pool.waited[self]

    def _release(self) -> None:
        if self._running:  # uvicorn tells only the last of several pipelined requests
            self._running.disconnected = self.cycle.disconnected = True
            self._running.waiting_for_100_continue = False
            self._running.message_event.set()
            self.cycle.body.clear()
        self.url, self.headers, self.scope = b"", [], None  # type: ignore[assignment]
        self._hold(0, 0)

    def connection_lost(self, error: Exception | None) -> None:
        self._pool.waited.pop(self, None)
        self._release()
        self._unset_keepalive_if_required()
        super().connection_lost(error)


def _response(status: int, message: str) -> bytes:
    kind, body = b"application/json", msgspec.json.encode({"error": message})
    if status == 400:
        kind, body = b"text/plain; charset=utf-8", message.encode()
    head = b"content-type: %s\r\ncontent-length: %d\r\nconnection: close\r\n\r\n" % (kind, len(body))
    return STATUS_LINE[status] + head + body
