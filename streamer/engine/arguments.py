"""The arguments of Engine's methods, read as events read their fields. Each refusal names its argument."""

import reprlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, NonNegativeInt, StrictStr, TypeAdapter, ValidationError

from streamer.errors import StreamerError
from streamer.events import MODELS, Event, Query
from streamer.events.fields import Id
from streamer.events.queries import MAX_FOUND, ListOptions, SearchText
from streamer.ingest.validate import refusal

_EVENTS = set(MODELS.values())
_USUAL = Query()


def _reader(kind: Any) -> Callable[[str, Any], Any]:
    validate = TypeAdapter(kind).validator.validate_python

    def read(name: str, value: Any) -> Any:
        try:
            return validate(value)
        except ValidationError as error:
            raise StreamerError(f"{name} {refusal(error)} (got {reprlib.repr(value)})") from None

    return read


def _pair(value: Any) -> tuple[Any, ...]:
    if not _is_collection(value) or len(value := tuple(value)) != 2:
        raise ValueError("is not a user and an item")
    return value


an_id, an_optional_id = _reader(Id), _reader(Id | None)
a_count, an_optional_count = _reader(NonNegativeInt), _reader(NonNegativeInt | None)
a_text, an_optional_name = _reader(StrictStr), _reader(StrictStr | None)
a_search_text, a_search_size = _reader(SearchText), _reader(Annotated[int, Field(ge=1, le=MAX_FOUND)])
an_optional_number = _reader(float | None)
an_optional_path = _reader(Path | None)
a_pair = _reader(Annotated[tuple[Any, ...], BeforeValidator(_pair)])


def _is_collection(value: Any) -> bool:
    """Strings, dictionaries and events can be iterated too, but that is never what was meant."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | dict | Event)


def several(name: str, values: Any) -> list[Any]:
    if not _is_collection(values):
        raise StreamerError(f"{name} is not a list (got {reprlib.repr(values)})")
    return list(values)


def events(values: Any) -> list[Event]:
    given = several("events", values)
    if others := set(map(type, given)) - _EVENTS:
        known = ", ".join(model.__name__ for model in MODELS.values())
        raise StreamerError(f"events holds a {others.pop().__name__}, which is not one of {known}")
    return given


def query(base: Any, /, **options: Any) -> Query:
    """`base`, with `options` in place of its own."""
    if not isinstance(base, Query):
        raise StreamerError(f"query is not a Query (got {reprlib.repr(base)}): name each option, as in k=5")
    if not options:
        return base
    if unknown := options.keys() - Query.model_fields.keys():
        raise TypeError(f"recommend() has no option {min(unknown)!r}")
    given = base.model_fields_set & Query.model_fields.keys()
    try:
        return Query(**({name: getattr(base, name) for name in given} | options))
    except ValidationError as error:
        raise refusal(error) from None


def list_options(asker: str, k: Any, offset: Any, filters: dict[str, Any]) -> Query:
    """For a list that is not one person's."""
    if unknown := filters.keys() - ListOptions.model_fields.keys():
        raise TypeError(f"{asker}() has no option {min(unknown)!r}")
    return query(_USUAL, k=k, offset=offset, **filters)
