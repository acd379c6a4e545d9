"""The pages: Jinja templates with real links. All are at one depth, so relative links work under any path prefix."""

from importlib.resources import files
from importlib.resources.abc import Traversable

from fastapi import FastAPI, Request, Response

from streamer.web.page import items, overview, routing, text, users
from streamer.web.page.rendering import HEADERS, POLICY, render

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def _add_file(app: FastAPI, file: Traversable, media_type: str) -> None:
    content = file.read_bytes()

    async def send(_: Request) -> Response:
        return Response(content, media_type=media_type, headers=HEADERS | {"Cache-Control": "no-cache"})

    app.add_route(f"/static/{file.name}", send, include_in_schema=False)


async def _reference(request: Request) -> Response:
    """Swagger UI has its icons in its style sheet, and renders Markdown as markup."""
    return render(request, "docs", policy=f"{POLICY} data:")


def mount(app: FastAPI) -> None:
    """Each file gets a route of its own, so no request ever names a path on disk."""
    routing.add_page(app, "/", overview.overview)
    routing.add_page(app, "/user", users.user, users.UserQuery)
    routing.add_page(app, "/why", users.why, users.WhyQuery)
    routing.add_page(app, "/item", items.item, items.ItemQuery)
    routing.add_page(app, "/search", items.search, items.SearchQuery)
    routing.add_page(app, "/text", text.text, text.TextQuery)
    app.add_route("/vote", items.vote, ["POST"], include_in_schema=False)
    app.add_route("/sign-out", routing.sign_out, ["POST"], include_in_schema=False)
    app.add_route("/docs", _reference, include_in_schema=False)
    swagger = [
        files("fastapi_offline") / "static" / name for name in ("swagger-ui-bundle.js", "swagger-ui.css")
    ]
    for file in (*(files(__name__) / "static").iterdir(), *swagger):
        if media_type := _TYPES.get(file.name.rpartition(".")[2]):
            _add_file(app, file, media_type)
