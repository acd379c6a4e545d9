"""What every request passes first: who may ask, and how long the answer took."""

import logging
from time import perf_counter
from urllib.parse import quote

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from streamer.service.metrics import Metrics
from streamer.web.access import SESSION_COOKIE, Access, is_key, is_loopback, is_public_read
from streamer.web.api.errors import HttpError, error_response

log = logging.getLogger("streamer.access")

_PROBES = ("/healthz", "/readyz")
_LOGGED_PATH_CHARS = 1_000


def _without_port(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _intended_method(scope: Scope) -> str:
    """A browser's preflight asks on behalf of another method."""
    if scope["method"] != "OPTIONS":
        return scope["method"]
    return dict(scope["headers"]).get(b"access-control-request-method", b"").decode("latin-1")


class Guard:
    """With an API key, data needs the key. With none, it goes only to programs and pages on this machine's
    own address: a page on another site is told by its Origin, or by its Host if it has rebound its name.

    A page asks for the key itself, unless the request's state is `signed_in`.
    """

    def __init__(self, app: ASGIApp, metrics: Metrics, access: Access) -> None:
        self._app = app
        self._metrics = metrics
        self._access = access
        self._across_origins = CORSMiddleware(
            self._answer,
            allow_origins=access.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "X-API-Key"],
        )

    def _refusal(self, scope: Scope) -> HttpError | None:
        path, headers, access = scope["path"], dict(scope["headers"]), self._access
        if path in _PROBES:
            return None
        is_api = path.startswith("/v1/") or path == "/metrics"
        if access.api_key:
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            given = token.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key", b"")
            if is_key(given, access.api_key):
                scope["state"]["signed_in"] = True
                return None
            if not is_api:
                session = HTTPConnection(scope).cookies.get(SESSION_COOKIE, "")
                scope["state"]["signed_in"] = access.is_session(session)
                return None
            if not is_key(given, access.read_key):
                return HttpError(401, "send the API key as `Authorization: Bearer KEY`")
            scope["state"]["only_reads"] = True
            allowed = is_public_read(scope["method"], path)
            return None if allowed else HttpError(403, "the read key only reads lists, items and reviews")
        host = headers.get(b"host", b"localhost")
        if not is_loopback(_without_port(host.decode("latin-1"))):
            return HttpError(
                403, "the Host is not this machine's loopback; to serve other names, set an API key"
            )
        scope["state"]["signed_in"] = True
        foreign = headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")
        if is_api:
            foreign |= headers.get(b"origin", b"http://" + host) != b"http://" + host
        elif scope["method"] == "GET" and headers.get(b"sec-fetch-mode") == b"navigate":
            return None  # any site may link to a page
        return HttpError(403, "requests from other sites are refused") if foreign else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # Routes match the path as it was sent, so that %2F stays inside an id.
        scope["path"] = path = scope["raw_path"].decode("latin-1")
        scope["state"] = {"only_reads": False, "signed_in": False}
        started, status = perf_counter(), 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        shared = self._access.origins and is_public_read(_intended_method(scope), path)
        try:
            await (self._across_origins if shared else self._answer)(scope, receive, noting_status)
        finally:
            seconds = perf_counter() - started
            if path.startswith("/v1/") and (route := scope.get("route")):
                outcome = "ok" if status < 400 else "refused" if status < 500 else "failed"
                self._metrics.count_request(route.path, outcome, seconds)
            if self._access.log and path not in _PROBES:
                self._log(scope, status, seconds)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (refusal := self._refusal(scope)):
            return await self._app(scope, receive, send)
        response = error_response(refusal)
        if refusal.status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        self._metrics.requests.labels("guard", "refused").inc()
        self._metrics.refusals.add("Any route", refusal)
        return await response(scope, receive, send)

    def _log(self, scope: Scope, status: int, seconds: float) -> None:
        """The query is left out, as a mistaken client may put a key there. The path stays percent-encoded."""
        path = scope["path"]
        for key in filter(None, (self._access.api_key, self._access.read_key)):
            path = path.replace(key, "KEY").replace(quote(key, safe=""), "KEY")
        path = quote(path[:_LOGGED_PATH_CHARS], safe="/%:@,", encoding="latin-1")
        client = scope["client"][0] if scope.get("client") else "-"
        log.info("%s %s %s %d %.1f ms", client, scope["method"], path, status, seconds * 1000)
