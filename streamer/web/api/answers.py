"""Answers as JSON, within a limit."""

from typing import Any

import msgspec
from fastapi import Response

from streamer.errors import RefusedError

MAX_ANSWER_BYTES = 16_000_000


def json_response(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


class AnswerParts:
    """The entries of an answer that could be huge. It is refused as soon as they pass the limit."""

    def __init__(self, advice: str) -> None:
        self.encoded: list[msgspec.Raw] = []
        self._advice = advice
        self._size = 0

    def add(self, entry: Any) -> None:
        self.encoded.append(msgspec.Raw(data := msgspec.json.encode(entry)))
        self._size += len(data)
        if self._size > MAX_ANSWER_BYTES:
            raise RefusedError(f"the answer would be over {MAX_ANSWER_BYTES:,} bytes: {self._advice}")
