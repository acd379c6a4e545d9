"""Step 3: from values under the fields' own names to an event, or to a refusal in a sentence."""

import reprlib
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from streamer.errors import RefusedError

E = TypeVar("E", bound=BaseModel)


def validate(model: type[E], values: dict[str, Any]) -> E:
    try:
        return model.__pydantic_validator__.validate_python(values)
    except ValidationError as error:
        raise refusal(error) from None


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
