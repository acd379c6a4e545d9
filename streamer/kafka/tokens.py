"""Tokens for SASL/OAUTHBEARER: from an OAuth 2 server by client credentials, or signed for MSK's IAM."""

import asyncio
import json
import threading
from base64 import b64encode
from functools import cache
from http.client import HTTPException
from time import monotonic
from typing import Any
from urllib.parse import quote_plus, urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import KafkaConnectionError

from streamer.errors import StreamerError
from streamer.settings import Broker

_TIMEOUT_SECONDS = 10
_SHARE_OF_LIFE = 0.5
"""A broker ends a connection with its token, so a new connection should get one with time left."""
_USUAL_SECONDS = 300
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _NoRedirects(HTTPRedirectHandler):
    """The secret would go with the request to wherever it is sent on."""

    def redirect_request(self, *_: Any) -> None:
        return None


class _ClientCredentials(AbstractTokenProvider):
    """One for all the clients of a process, which run on several threads."""

    def __init__(self, broker: Broker) -> None:
        url = urlsplit(broker.oauth_url or "")
        if not (url.hostname and broker.sasl_user and broker.sasl_password):
            raise StreamerError(
                "OAUTHBEARER needs --oauth-url, the client's id as --sasl-user, "
                "and its secret in STREAMER_SASL_PASSWORD."
            )
        if url.scheme != "https" and (url.scheme != "http" or url.hostname not in _LOOPBACK):
            raise StreamerError("--oauth-url must start with https://, as the secret is sent there.")
        pairs = [each.partition("=") for each in (broker.oauth_extensions or "").split(",") if each]
        if not all(name and value for name, _, value in pairs):
            raise StreamerError("--oauth-extensions takes NAME=VALUE, with commas between several.")
        self._extensions = {name.strip(): value for name, _, value in pairs}
        login = b64encode(f"{quote_plus(broker.sasl_user)}:{quote_plus(broker.sasl_password)}".encode())
        form = {"grant_type": "client_credentials"} | (
            {"scope": broker.oauth_scope} if broker.oauth_scope else {}
        )
        self._request = Request(
            url.geturl(), urlencode(form).encode(), {"Authorization": f"Basic {login.decode()}"}
        )
        self._lock = threading.Lock()
        self._token, self._renew_at = "", 0.0

    def extensions(self) -> dict[str, str]:
        return self._extensions

    async def token(self) -> str:
        return await asyncio.to_thread(self._current)

    def _current(self) -> str:
        with self._lock:
            if monotonic() >= self._renew_at:
                try:
                    with build_opener(_NoRedirects).open(self._request, timeout=_TIMEOUT_SECONDS) as response:
                        answer = json.load(response)
                    self._token = answer["access_token"]
                    self._renew_at = monotonic() + _SHARE_OF_LIFE * float(
                        answer.get("expires_in", _USUAL_SECONDS)
                    )
                except (OSError, HTTPException, ValueError, KeyError, TypeError) as error:
                    raise KafkaConnectionError(f"--oauth-url gave no token: {error}") from None
            return self._token


class _MskIam(AbstractTokenProvider):
    """Signs with the credentials that AWS's own library finds."""

    def __init__(self, broker: Broker) -> None:
        if not broker.aws_region:
            raise StreamerError("AWS_MSK_IAM needs --aws-region.")
        try:
            from aws_msk_iam_sasl_signer.MSKAuthTokenProvider import generate_auth_token
        except ImportError:
            raise StreamerError("AWS_MSK_IAM needs the extra `msk`: install `.[msk]`.") from None
        self._sign, self._region = generate_auth_token, broker.aws_region

    async def token(self) -> str:
        try:
            return (await asyncio.to_thread(self._sign, self._region))[0]
        except Exception as error:  # with no credentials at all, it is an AttributeError
            cause = "none were found" if isinstance(error, AttributeError) else error
            raise KafkaConnectionError(f"AWS's credentials cannot sign a token: {cause}") from None


@cache
def token_provider(broker: Broker) -> AbstractTokenProvider:
    """A failure to get a token is one to connect, which the clients try again."""
    return _MskIam(broker) if broker.sasl_mechanism == "AWS_MSK_IAM" else _ClientCredentials(broker)
