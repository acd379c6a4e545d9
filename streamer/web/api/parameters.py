"""Parameters in the path and the query. What FastAPI would ignore or mend is refused."""

from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl, unquote

from fastapi import Path, Request, Response
from fastapi.routing import APIRoute, get_request_handler
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from streamer.errors import RefusedError
from streamer.events.fields import MAX_ID_BYTES, read_id
from streamer.folding import fold
from streamer.ingest.names import names_of
from streamer.ingest.validate import refusal

PathId = Annotated[str, Path(min_length=1, max_length=MAX_ID_BYTES)]

_REPEATABLE = ("exclude", "category", "exclude_category", "boost")


def unknown_name(kind: str, name: str, known: str) -> RefusedError:
    """The name may be anything, such as a user's id, so it is no part of the cause that is kept."""
    error = RefusedError(f"unknown {kind} {name[:80]!r}: {known}")
    error.cause = f"unknown {kind}: {known}"
    return error


class Parameters(BaseModel):
    """A route's query parameters. A fault is worded as it is for an event."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="wrap")
    @classmethod
    def _refuse(cls, values: Any, validate: Callable[[Any], Self]) -> Self:
        try:
            return validate(values)
        except ValidationError as error:
            if unknown := [
                str(each["loc"][0]) for each in error.errors() if each["type"] == "extra_forbidden"
            ]:
                known = ", ".join(cls.model_fields) or "none"
                raise unknown_name("parameter", unknown[0], f"this route takes {known}") from None
            raise refusal(error) from None


def _pairs(query_string: bytes) -> list[tuple[str, str]]:
    try:
        return parse_qsl(query_string.decode(), keep_blank_values=True, errors="strict")
    except UnicodeError:
        raise RefusedError("the query is not UTF-8") from None


def _once(name: str, values: list[str]) -> str:
    if len(set(values)) > 1:
        raise RefusedError(f"{name} is given twice")
    return values[0]


def _path_id(name: str, raw: str, query: dict[str, list[str]]) -> str:
    """Clients fold the ids `.` and `..` out of a path, so a `-` there can stand for an id in the query."""
    try:
        if raw == "-":
            return read_id(_once(name, query.pop(name, [raw])))
        return read_id(unquote(raw, errors="strict"))
    except ValueError as error:
        raise RefusedError(f"{name} {'is not UTF-8' if isinstance(error, UnicodeError) else error}") from None


class StrictRoute(APIRoute):
    """Decodes the ids in the path, and gives parameters their fields' own names. An empty option is left out."""

    def _with_query(self, model: type[Parameters]) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        """FastAPI would inspect each field of the model again for every request, which takes half as long as a list."""

        async def call(connection: Request, **arguments: Any) -> Response:
            return await self.endpoint(**arguments, query=model.model_validate(connection.scope["query"]))

        return get_request_handler(
            replace(self.dependant, call=call, query_params=[], http_connection_param_name="connection")
        )

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        models: list[Any] = [parameter.field_info.annotation for parameter in self.dependant.query_params]
        handle = self._with_query(*models) if models else super().get_route_handler()
        fields = {
            name: field for model in models for field in model.model_fields for name in names_of("", field)
        }
        required = {
            name for model in models for name, each in model.model_fields.items() if each.is_required()
        }

        async def strictly(request: Request) -> Response:
            scope = request.scope
            query: dict[str, list[str]] = {}
            for name, value in _pairs(scope["query_string"]):
                field = None if name in scope["path_params"] else fields.get(fold(name))
                if value or not field or field in required:
                    query.setdefault(field or name, []).append(value)
            scope["path_params"] = {
                name: _path_id(name, raw, query) for name, raw in scope["path_params"].items()
            }
            scope["query"] = {
                name: _once(name, values) if name in fields.values() and name not in _REPEATABLE else values
                for name, values in query.items()
            }
            if query and not models:
                Parameters.model_validate(query)
            return await handle(request)

        return strictly
