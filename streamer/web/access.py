"""Who may ask what: the two keys, the pages' sessions, and the sites whose pages may read."""

import hmac
import ipaddress
import re
import time
from dataclasses import dataclass, field
from functools import lru_cache

from streamer.errors import StreamerError

SESSION_COOKIE = "streamer-session"
_SESSION_SECONDS = 12 * 3600

_READS = re.compile(
    r"GET /v1/(items(/[^/]+(/reviews|/similar)?)?|users/[^/]+/recommendations|trending)|POST /v1/recommendations"
)
_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?")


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


def is_public_read(method: str, path: str) -> bool:
    """Whether the route gives lists, items or reviews. `path` is as it was sent, which is how routes match it."""
    return bool(_READS.fullmatch(f"{method} {path}"))


def is_key(given: bytes, key: str | None) -> bool:
    return bool(key and hmac.compare_digest(given, key.encode()))


@dataclass
class Access:
    """`read_key` and pages from `origins` get only the public reads. `log` writes a line for each request."""

    api_key: str | None = field(default=None, repr=False)
    read_key: str | None = field(default=None, repr=False)
    origins: list[str] = field(default_factory=list)
    log: bool = False

    def __post_init__(self) -> None:
        if self.read_key and not self.api_key:
            raise StreamerError(
                "A read key limits nothing while there is no API key. Set STREAMER_API_KEY too."
            )
        if self.read_key and self.read_key == self.api_key:
            raise StreamerError("The read key is the same as the API key, so it could erase everything.")
        self.origins = [origin.lower().removesuffix("/") for origin in self.origins]
        for origin in self.origins:
            if not _ORIGIN.fullmatch(origin):
                raise StreamerError(
                    f"--cors-origin takes * or a site such as https://shop.example, not {origin!r}."
                )
        if self.origins and not self.read_key:
            raise StreamerError(
                "--cors-origin needs a key that pages may hold. Set STREAMER_READ_KEY, and STREAMER_API_KEY."
            )

    def new_session(self) -> str:
        """Opens the pages, and nothing else, on every worker with this key. A browser never keeps the key itself."""
        return self._session_until(str(int(time.time()) + _SESSION_SECONDS))

    def is_session(self, given: str) -> bool:
        end = given.partition(".")[0]
        return is_key(given.encode(), self._session_until(end)) and int(end) > time.time()

    def _session_until(self, end: str) -> str:
        signature = hmac.new((self.api_key or "").encode(), f"session until {end}".encode(), "sha256")
        return f"{end}.{signature.hexdigest()}"
