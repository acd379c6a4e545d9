"""Declaring routes. Parameters and bodies are read by the same models as on Kafka, and documented from them."""

from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import Any, TypeVar
from urllib.parse import parse_qsl, unquote

import msgspec
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel
from pydantic_core import from_json
from starlette.requests import ClientDisconnect

from streamer.errors import RefusedError, StreamerError
from streamer.events import Layout
from streamer.events.fields import MAX_ID_BYTES, MAX_RECORD_BYTES, read_id
from streamer.events.layout import check_size
from streamer.service import Service, UnavailableError
from streamer.web import document

M = TypeVar("M", bound=BaseModel)
Handler = Callable[..., Awaitable[Any]]

MAX_BODY_BYTES = 16_000_000
MAX_BODY_EVENTS = 10_000

_TOO_LARGE = f"the body is too large: the limit is {MAX_BODY_BYTES:,} bytes"
_LISTS = ("exclude", "category", "categories")


class HttpError(StreamerError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def json_response(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def error_response(error: StreamerError) -> Response:
    if isinstance(error, HttpError):
        status = error.status
    else:
        status = (
            422 if isinstance(error, RefusedError) else 503 if isinstance(error, UnavailableError) else 409
        )
    return json_response({"error": str(error)}, status)


def in_entry(number: int, error: RefusedError) -> RefusedError:
    """The same refusal, saying which entry of an array it is about."""
    return RefusedError(f"entry {number}: {error}")


def _pairs(query_string: bytes) -> list[tuple[str, str]]:
    try:
        return parse_qsl(query_string.decode(), errors="strict")
    except UnicodeError:
        raise RefusedError("the query is not UTF-8") from None


def _query_reader(model: type[M]) -> Callable[[bytes], M]:
    layout = Layout(model)

    @lru_cache(maxsize=256)
    def read(query_string: bytes) -> M:
        values: dict[str, Any] = {}
        for name, value in _pairs(query_string):
            if name in _LISTS:  # commas separate ids, and an id may hold one
                whole = [value] if len(value.encode()) <= MAX_ID_BYTES else []
                values.setdefault(name, []).extend({*whole, *filter(str.strip, value.split(","))})
            elif values.setdefault(name, value) != value:
                raise RefusedError(f"{name[:80]} is given twice")
        return layout.read(values)

    return read


def _path_id(name: str, raw: str, query_string: bytes) -> str:
    """Clients fold the ids `.` and `..` out of a path, so a `-` there can stand for an id in the query."""
    try:
        if raw == "-":
            return read_id(dict(_pairs(query_string)).get(name, raw))
        return read_id(unquote(raw, errors="strict"))
    except ValueError as error:
        raise RefusedError(f"{name} {'is not UTF-8' if isinstance(error, UnicodeError) else error}") from None


async def _read_body(request: Request) -> Any:
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise HttpError(413, _TOO_LARGE)
    if request.headers.get("content-encoding", "identity") != "identity":
        raise RefusedError("the body is compressed: send plain JSON")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HttpError(413, _TOO_LARGE)
    if body.lstrip()[:1] != b"[":
        check_size(bytes(body))
    try:
        parsed = from_json(body, cache_strings="keys")
    except ValueError as error:
        raise RefusedError("the body is not JSON", str(error)) from None
    if type(parsed) is list and len(parsed) > MAX_BODY_EVENTS:
        raise HttpError(413, f"the array is too long: the limit is {MAX_BODY_EVENTS:,} entries")
    if len(body) > MAX_RECORD_BYTES:
        for number, record in enumerate(parsed, 1):
            try:
                check_size(msgspec.json.encode(record))
            except RefusedError as error:
                raise in_entry(number, error) from None
    return parsed


class Routes:
    """A group of routes under /v1. A handler takes the service, then path ids, `query` and `body` by name."""

    def __init__(self, tag: str) -> None:
        self.tag = tag
        self.declared: list[dict[str, Any]] = []

    def add(
        self, method: str, path: str, answer: Any, *, query: type[BaseModel] | None = None, body: Any = None
    ) -> Callable[[Handler], Handler]:
        read_query = _query_reader(query) if query else None

        def declare(handler: Handler) -> Handler:
            async def endpoint(request: Request) -> Response:
                scope = request.scope
                service: Service = scope["app"].state.service
                try:
                    if not service.ready:
                        raise UnavailableError(
                            "The worker is starting or stopping; /readyz says when it is ready."
                        )
                    arguments: dict[str, Any] = {
                        name: _path_id(name, raw, scope["query_string"])
                        for name, raw in scope["path_params"].items()
                    }
                    if read_query:
                        arguments["query"] = read_query(scope["query_string"])
                    if body:
                        arguments["body"] = await _read_body(request)
                    return json_response(await handler(service, **arguments))
                except ClientDisconnect:
                    return Response(status_code=400)
                except StreamerError as error:
                    return error_response(UnavailableError(str(error)) if service.failure else error)

            summary, _, description = (handler.__doc__ or "").partition("\n")
            self.declared.append(
                {
                    "path": f"/v1{path}",
                    "endpoint": endpoint,
                    "methods": [method],
                    "operation_id": handler.__name__,
                    "summary": summary.rstrip("."),
                    "description": " ".join(description.split()),
                    "response_model": answer,
                    "responses": document.failures()
                    if body
                    else document.failures(401, 403, 404, 409, 422, 503),
                    "openapi_extra": document.inputs(path, query, body),
                }
            )
            return handler

        return declare

    def mount(self, router: APIRouter) -> None:
        for route in self.declared:
            router.add_api_route(**route, tags=[self.tag])
