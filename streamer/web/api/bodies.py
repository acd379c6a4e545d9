"""Request bodies. They are read by the same layouts as records on Kafka, so FastAPI does not parse them."""

from typing import Annotated, Any

import msgspec
from fastapi import Depends, Request
from pydantic_core import from_json

from streamer.errors import RefusedError
from streamer.files.rows import MAX_RECORD_BYTES, check_size
from streamer.web.api.errors import HttpError, in_entry

MAX_BODY_BYTES = 16_000_000
MAX_BODY_EVENTS = 10_000

_TOO_LARGE = f"the body is too large: the limit is {MAX_BODY_BYTES:,} bytes"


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


JsonBody = Annotated[Any, Depends(_read_body)]
