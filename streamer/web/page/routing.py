"""What every page goes through: signing in, reading its parameters, and showing an error."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any
from urllib.parse import parse_qs

from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from streamer.errors import StreamerError
from streamer.events.fields import Id
from streamer.ingest.validate import validate
from streamer.service import Service, UnavailableError
from streamer.web.access import SESSION_COOKIE, Access, is_key
from streamer.web.api.bodies import read_body
from streamer.web.api.errors import HttpError, error_response
from streamer.web.page.rendering import prepare, render

PageNumber = Annotated[int, Field(ge=1, le=1_000_000)]
View = Callable[[Service, Any], Awaitable[dict[str, Any]]]
"""Gives the values for the template of its own name."""

_FORM_BYTES = 8_192


class PageQuery(BaseModel):
    """`reader` is the user who reads and votes on reviews. Every link carries it."""

    reader: Id | None = None


def ready_service(request: Request, *, catching_up: bool = False) -> Service:
    service: Service = request.app.state.service
    if service.failure or not (service.ready or catching_up):
        raise UnavailableError("The worker is starting or stopping. This page will show when it is ready.")
    return service


def add_page(app: FastAPI, path: str, view: View, parameters: type[PageQuery] = PageQuery) -> None:
    """Parameters that are too long for an address are posted as JSON. Any other POST is the form for signing in."""

    async def answer(request: Request) -> Response:
        try:
            if request.method == "POST" and request.headers.get("content-type") != "application/json":
                return await _sign_in(request)
            if not request.state.signed_in:
                return render(request, "sign_in", 401)
            given = {name: value for name, value in request.query_params.items() if value}
            query = validate(parameters, await read_body(request) if request.method == "POST" else given)
            await prepare(view.__name__)
            values = await view(ready_service(request, catching_up=path == "/"), query)
        except StreamerError as error:
            return render(request, "error", error_response(error).status_code, error=str(error))
        return render(request, view.__name__, query=query, **values)

    app.add_route(path, answer, ["GET", "POST"], include_in_schema=False)


async def _sign_in(request: Request) -> Response:
    """The form is sent to the page that was asked for. With no path, the cookie holds for a proxy's prefix."""
    access: Access = request.app.state.access
    if int(request.headers.get("content-length", _FORM_BYTES)) >= _FORM_BYTES:
        raise HttpError(413, "That is too long to be a key.")
    key = parse_qs((await request.body()).decode(errors="replace")).get("key", [""])[0].strip().encode()
    if not is_key(key, access.api_key):
        error = HttpError(
            401,
            "That is the read key. These pages need the API key."
            if is_key(key, access.read_key)
            else "That is not this server’s key.",
        )
        request.app.state.service.metrics.refusals.add("Signing in", error)
        return render(request, "sign_in", error.status, error=str(error))
    response = RedirectResponse(f".{request.scope['path']}?{request.query_params}".removesuffix("?"), 303)
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(SESSION_COOKIE, access.new_session(), path=None, httponly=True, secure=secure)
    return response


async def sign_out(_: Request) -> Response:
    response = RedirectResponse("./", 303)
    response.set_cookie(SESSION_COOKIE, max_age=0, path=None)
    return response
