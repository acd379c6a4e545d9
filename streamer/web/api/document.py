"""The OpenAPI document: what FastAPI cannot see, which is bodies, errors, examples and the API key."""

from typing import Any

from pydantic import TypeAdapter
from typing_extensions import TypedDict

from streamer.web.api import examples

_UNREADABLE = {
    "description": "The request is not HTTP, or its URL is over 65,535 bytes.",
    "content": {"text/plain": {"schema": {"type": "string"}}},
}
_ERRORS = {
    401: "The API key is missing or wrong.",
    403: "The request comes from another site, or the read key does not allow it.",
    404: "There is no such thing.",
    408: "The request arrives too slowly.",
    409: "The state does not allow this.",
    413: "The body is too large.",
    422: "The request is refused. Nothing was stored.",
    431: "The headers are too large.",
    503: "The worker is catching up or full, or Kafka does not answer.",
}


class Problem(TypedDict):
    """Why a request failed."""

    error: str


def failures(*statuses: int) -> dict[Any, dict[str, Any]]:
    """These error responses, and those that are given before any route is chosen."""
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
    problems = {status: {"description": _ERRORS[status], "content": content} for status in (*statuses, 431)}
    return {400: _UNREADABLE, **problems}


def with_body(body: Any) -> dict[str, Any]:
    """The options of a route that reads a body of this type."""
    schema = TypeAdapter(body).json_schema(ref_template="#/components/schemas/{model}")
    described = {"required": True, "content": {"application/json": {"schema": schema}}}
    return {"responses": failures(408, 413), "openapi_extra": {"requestBody": described}}


def complete(document: dict[str, Any]) -> dict[str, Any]:
    """FastAPI's document, with the models of bodies and errors among its components, and the API key."""
    components = document["components"]
    components["schemas"]["Problem"] = TypeAdapter(Problem).json_schema()
    for path, operations in document["paths"].items():
        for operation in operations.values():
            for parameter in operation.get("parameters", ()):
                if parameter["required"]:
                    parameter["example"] = examples.PARAMETERS[parameter["name"]]
            if body := operation.get("requestBody"):
                content = body["content"]["application/json"]
                components["schemas"] |= content["schema"].pop("$defs", {})
                content["example"] = examples.BODIES[path]
    key = {
        "type": "http",
        "scheme": "bearer",
        "description": "Needed when the server has an API key. Its read key gets only lists, items and reviews.",
    }
    components["securitySchemes"] = {"key": key}
    return document | {"security": [{}, {"key": []}]}
