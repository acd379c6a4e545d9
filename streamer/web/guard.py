"""What every request passes first: who may ask, and how long the answer took."""

import hmac
import ipaddress
from functools import lru_cache
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from streamer.service.metrics import Metrics
from streamer.web.api.errors import HttpError, error_response

_PROBES = ("/healthz", "/readyz")


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    """
    >>> is_loopback("localhost"), is_loopback("::1"), is_loopback("0.0.0.0"), is_loopback("localhost.example")
    (True, True, False, False)
    """
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _without_port(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


class Guard:
    """With an API key, data needs the key. With none, it goes only to programs and pages on this machine's
    own address: a page on another site is told by its Origin, or by its Host if it has rebound its name.
    """

    def __init__(self, app: ASGIApp, metrics: Metrics, api_key: str | None) -> None:
        self._app = app
        self._metrics = metrics
        self._key = api_key.encode() if api_key else None

    def _refusal(self, path: str, headers: dict[bytes, bytes]) -> HttpError | None:
        if path in _PROBES:
            return None
        holds_data = path.startswith("/v1/") or path == "/metrics"
        if self._key:
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            given = token.strip() if scheme.lower() == b"bearer" else headers.get(b"x-api-key", b"")
            if holds_data and not hmac.compare_digest(given, self._key):
                return HttpError(401, "send the API key as `Authorization: Bearer KEY`")
            return None
        host = headers.get(b"host", b"localhost")
        if not is_loopback(_without_port(host.decode("latin-1"))):
            return HttpError(
                403, "the Host is not this machine's loopback; to serve other names, set an API key"
            )
        foreign = headers.get(b"origin", b"http://" + host) != b"http://" + host
        if holds_data and (foreign or headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")):
            return HttpError(403, "requests from other sites are refused")
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # Routes match the path as it was sent, so that %2F stays inside an id.
        scope["path"] = path = scope["raw_path"].decode("latin-1")
        if refusal := self._refusal(path, dict(scope["headers"])):
            response = error_response(refusal)
            if refusal.status == 401:
                response.headers["WWW-Authenticate"] = "Bearer"
            self._metrics.requests.labels("guard", "refused").inc()
            return await response(scope, receive, send)

        started, status = perf_counter(), 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting_status)
        finally:
            if path.startswith("/v1/") and (route := scope.get("route")):
                outcome = "ok" if status < 400 else "refused" if status < 500 else "failed"
                self._metrics.count_request(route.path, outcome, perf_counter() - started)
