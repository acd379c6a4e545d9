"""The routes, put together."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from streamer.errors import StreamerError
from streamer.service import Service, UnavailableError
from streamer.web import page
from streamer.web.access import Access
from streamer.web.api import document, items, operations, reads, sample, writes
from streamer.web.api.answers import json_response
from streamer.web.api.errors import error_response
from streamer.web.guard import Guard


async def _plain_error(_: Request, error: Any) -> Response:
    response = json_response({"error": error.detail}, error.status_code)
    response.headers.update(error.headers or {})
    return response


async def _own_error(request: Request, error: StreamerError) -> Response:
    if route := request.scope.get("route"):
        request.app.state.service.metrics.refusals.add(f"{request.method} {route.path}", error)
    return error_response(UnavailableError(str(error)) if request.app.state.service.failure else error)


async def _client_left(_: Request, __: ClientDisconnect) -> Response:
    return Response(status_code=400)


def api() -> FastAPI:
    """The routes with no service behind them yet, which is enough for their OpenAPI document."""
    app = FastAPI(
        title="streamer",
        version=version("streamer"),
        description="Posts and check-ins in, recommendations out. An id with `/` goes in a path as `%2F`.",
        docs_url=None,  # FastAPI's own pages load their scripts from other sites
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={
            HTTPException: _plain_error,
            StreamerError: _own_error,
            ClientDisconnect: _client_left,
        },
        generate_unique_id_function=lambda route: route.name,
    )
    for routes in (reads, items, sample, writes, operations):
        app.include_router(routes.router)
    app.include_router(operations.probes)
    page.mount(app)
    generate = app.openapi
    app.openapi = lambda: document.complete(generate())  # type: ignore[method-assign]
    return app


def create_app(service: Service, access: Access) -> ASGIApp:
    app = api()
    app.state.service, app.state.access = service, access
    return Guard(app, service.metrics, access)
