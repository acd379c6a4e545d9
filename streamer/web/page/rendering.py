"""Templates as responses. Values are escaped, and the browser may load nothing but this server's own files."""

import asyncio
from functools import partial
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from streamer.web.page.formats import FILTERS

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; img-src 'self'"
)
_STRICT_POLICY = f"{POLICY}; require-trusted-types-for 'script'"  # no script can make markup of a string
HEADERS = {
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Content-Security-Policy": _STRICT_POLICY,
    "Cache-Control": "no-store",
}

_templates = Environment(
    loader=PackageLoader("streamer.web.page"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= FILTERS


def _address(path: str, /, **parameters: Any) -> str:
    """Ids go in the query, where no browser or proxy folds or decodes them.

    >>> _address("item", id="../a", method="default", reader=None)
    './item?id=..%2Fa'
    """
    usual = {"method": "default", "page": 1, "past": 1}
    given = {name: value for name, value in parameters.items() if value and value != usual.get(name)}
    return f"./{path}?{urlencode(given)}".removesuffix("?")


async def prepare(template: str) -> None:
    """Jinja compiles a template at its first use, which on the event loop would hold up other requests."""
    for name in ("base", "parts", template):
        await asyncio.to_thread(_templates.get_template, f"{name}.html")


def render(
    request: Request, template: str, status: int = 200, /, policy: str = _STRICT_POLICY, **values: Any
) -> Response:
    """A template links to a page with `link`, and to its own with other parameters with `here`."""
    reader = request.query_params.get("reader") or None
    html = _templates.get_template(f"{template}.html").render(
        view=template,
        reader=reader,
        link=partial(_address, reader=reader),
        here=lambda **changes: _address(request.scope["path"][1:], **{**request.query_params, **changes}),
        has_key=bool(request.app.state.access.api_key),
        signed_in=request.state.signed_in,
        **values,
    )
    headers = HEADERS | {"Content-Security-Policy": policy}
    return HTMLResponse(html, status, headers | ({"WWW-Authenticate": "Bearer"} if status == 401 else {}))
