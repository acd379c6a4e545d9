"""Answers as JSON."""

from typing import Any

import msgspec
from fastapi import Response


def json_response(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")
