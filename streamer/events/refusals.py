"""Validation errors as sentences."""

import reprlib

from pydantic import ValidationError

from streamer.errors import RefusedError


def refusal(error: ValidationError) -> RefusedError:
    """The first fault that pydantic found, as a sentence."""
    fault = error.errors(include_url=False)[0]
    said = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if not fault["loc"]:
        return RefusedError(said)
    field = fault["loc"][0]
    if fault["type"] == "missing":
        return RefusedError(f"the record has no {field}")
    return RefusedError(f"{field} {said}", "" if field == "text" else f"got {reprlib.repr(fault['input'])}")
