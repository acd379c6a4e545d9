"""The page and the API reference: static files that may load nothing but each other."""

from importlib.resources import files
from importlib.resources.abc import Traversable

from fastapi import FastAPI, Request, Response

_PAGES = {"index.html": "/", "docs.html": "/docs"}
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; img-src 'self'"
)
_OWN_POLICY = f"{_POLICY}; require-trusted-types-for 'script'"  # no string can become markup
_SWAGGER_POLICY = f"{_POLICY} data:"  # its icons are in its style sheet, and it renders Markdown as markup
_HEADERS = {
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def _add_file(app: FastAPI, file: Traversable, media_type: str) -> None:
    content = file.read_bytes()
    policy = _SWAGGER_POLICY if file.name == "docs.html" else _OWN_POLICY

    async def send(_: Request) -> Response:
        return Response(
            content, media_type=media_type, headers=_HEADERS | {"Content-Security-Policy": policy}
        )

    app.add_route(_PAGES.get(file.name, f"/static/{file.name}"), send, include_in_schema=False)


def mount(app: FastAPI) -> None:
    """Each file gets a route of its own, so no request ever names a path on disk."""
    swagger = [
        files("fastapi_offline") / "static" / name for name in ("swagger-ui-bundle.js", "swagger-ui.css")
    ]
    for file in (*(files(__name__) / "static").iterdir(), *swagger):
        if media_type := _TYPES.get(file.name.rpartition(".")[2]):
            _add_file(app, file, media_type)
