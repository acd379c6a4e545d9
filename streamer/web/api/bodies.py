"""Request bodies. They are read by the same layouts as records on Kafka, so FastAPI does not parse them."""

from typing import Annotated, Any

from fastapi import Depends, Request

from streamer.errors import RefusedError
from streamer.ingest.decode import TooManyEntriesError, decode_body
from streamer.web.api.errors import HttpError

MAX_BODY_BYTES = 16_000_000

_TOO_LARGE = f"the body is too large: the limit is {MAX_BODY_BYTES:,} bytes"


async def read_body(request: Request) -> Any:
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise HttpError(413, _TOO_LARGE)
    if request.headers.get("content-encoding", "identity") != "identity":
        raise RefusedError("the body is compressed: send plain JSON")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HttpError(413, _TOO_LARGE)
    try:
        return await request.app.state.service.finish(decode_body(bytes(body)))
    except TooManyEntriesError as error:
        raise HttpError(413, str(error)) from None


JsonBody = Annotated[Any, Depends(read_body)]
