"""Paths into a nested record, and the filter of a source. Both may be JMESPath."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from streamer.errors import RefusedError, StreamerError


class Path:
    """Names with dots between them, where a number enters an array. One with brackets is JMESPath.

    >>> record = {"by": [{"role": "shop", "id": 1}, {"role": "buyer", "id": 2}]}
    >>> Path("by.0.id").follow(record), Path("by[?role=='buyer'].id | [0]").follow(record)
    (1, 2)
    """

    def __init__(self, text: str) -> None:
        self.steps, self._expression = text.split("."), None
        if "[" in text:
            with suppress(JMESPathError):  # then it is a column's name
                self._expression = jmespath.compile(text)
                self.steps = text.partition("[")[0].split(".")

    def follow(self, value: Any) -> Any:
        if self._expression:
            return _search(self._expression, value)
        for step in self.steps:
            if type(value) is list:
                value = value[int(step)] if step.isdecimal() and int(step) < len(value) else None
            else:
                value = value.get(step) if type(value) is dict else None
        return value


def is_path(name: str) -> bool:
    return "." in name or "[" in name


class Filter:
    """
    >>> Filter("status == 'approved' && !spam").keeps({"status": "approved"})
    True
    """

    def __init__(self, text: str) -> None:
        try:
            self._expression = jmespath.compile(text)
        except JMESPathError:
            raise StreamerError(
                f"The filter {text!r} is not JMESPath, such as status == 'approved' && score > `0`."
            ) from None

    def keeps(self, record: Mapping[str, Any]) -> bool:
        return bool(_search(self._expression, record))


def _search(expression: Any, record: Any) -> Any:
    try:
        return expression.search(record)
    except (JMESPathError, TypeError) as error:
        raise RefusedError(f"{expression.expression} does not fit the record", f"{error!s:.200}") from None
