"""Errors as responses."""

from fastapi import Response

from streamer.errors import RefusedError, StreamerError
from streamer.service import UnavailableError
from streamer.web.api.answers import json_response


class HttpError(StreamerError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def error_response(error: StreamerError) -> Response:
    if isinstance(error, HttpError):
        status = error.status
    else:
        status = (
            422 if isinstance(error, RefusedError) else 503 if isinstance(error, UnavailableError) else 409
        )
    return json_response({"error": str(error)}, status)
