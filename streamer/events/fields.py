"""The value types that events share, each with the spellings it accepts and the cause it refuses with."""

import re
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, PlainValidator, WithJsonSchema
from pydantic_core import from_json

from streamer.events.values import plain
from streamer.units import DAY, EARLIEST, EPOCH, MICROSECOND, NAIVE_EPOCH, SECOND, iso, now

MAX_ID_BYTES = 256
MAX_TEXT_CHARS = 100_000
MAX_K = 1_000
MAX_COUNT = 1_000_000_000

_NUMBER = re.compile(r"[-+]?(\d++(\.\d*+)?|\.\d++)([eE][-+]?\d++)?", re.ASCII)
_GROUPED = re.compile(r"\d{1,3}(,\d{3})+", re.ASCII)
_COMPACT_DATE = re.compile(r"(19|20)\d\d((0[1-9]|1[0-2])((0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?)?)?")
_BUILT_IN = frozenset({str, int, float, list, datetime})
_LOADED = now() // SECOND
_MILLISECONDS_FROM = 1e11  # as seconds this is the year 5138; as milliseconds, 1973
MICROSECONDS_FROM, NANOSECONDS_FROM = 10**14, 10**17


def read_id(value: Any) -> str:
    """A string as it is, or the digits of a whole number."""
    if type(value) is not str:
        if type(value) is not int and type(value := plain(value)) not in (str, int):
            raise ValueError("is not an id: use a string or a whole number")
        value = str(value)
    if not value or value.isspace():
        raise ValueError("is an empty id")
    if len(value.encode()) > MAX_ID_BYTES:
        raise ValueError(f"is too long: an id holds at most {MAX_ID_BYTES} bytes")
    return value


def read_number(value: Any) -> float:
    """A finite number, from a JSON number or its spelling in a string. `true` is not 1."""
    if (type(value) is float or type(value) is int) and -1e300 < value < 1e300:
        return value
    if type(value) is str and _NUMBER.fullmatch(value := value.strip()):
        return read_number(float(value))
    if type(built_in := plain(value)) is not type(value):
        return read_number(built_in)
    raise ValueError("is not a number")


def read_time(value: Any) -> int:
    """Microseconds since the epoch, from ISO 8601 or from an epoch number whose size tells its unit.

    >>> read_time("2023-11-14 22:13:20") == read_time(1_700_000_000) == read_time("1700000000000")
    True
    """
    if type(value) is int and 30_000_000 < value < _LOADED:
        return value * SECOND  # the usual case, which none of the checks below can refuse
    if type(value) is int and MICROSECONDS_FROM <= value < _LOADED * SECOND:
        return value  # and that of a database
    if type(value) not in _BUILT_IN:
        value = plain(value)
    if type(value) is str and not _NUMBER.fullmatch(value := value.strip()):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            raise ValueError("is not ISO 8601, epoch seconds or epoch milliseconds") from None
    if isinstance(value, datetime):
        micros = (value - (EPOCH if value.tzinfo else NAIVE_EPOCH)) // MICROSECOND
    else:
        number = read_number(value)
        # Twelve digits that start with 19 or 20 are 1976 in milliseconds, or a date and a time of day.
        if not 3e7 < number < 1e11 and not 3e11 < number < 1e13 and _COMPACT_DATE.fullmatch(f"{number:.0f}"):
            raise ValueError("is ambiguous: write a date as 2014-02-28, or give epoch seconds")
        if number >= MICROSECONDS_FROM:
            micros = int(number) // (1000 if number >= NANOSECONDS_FROM else 1)
        else:
            micros = round(number * (SECOND if abs(number) < _MILLISECONDS_FROM else 1000))
    if micros > now() + DAY:
        raise ValueError("is more than a day in the future")
    if micros < EARLIEST:
        raise ValueError("is before the year 1")
    return micros


def _stars(value: Any) -> float:
    if not 1 <= (stars := read_number(value)) <= 5:
        raise ValueError("is off the scale of 1 to 5")
    return float(stars)


def _confidence(value: Any) -> float:
    if not 0 < (confidence := read_number(value)) <= 1:
        raise ValueError("must be above 0 and at most 1")
    return float(confidence)


def read_helpful(value: Any) -> Any:
    """Amazon writes `[yes, all]`, which a CSV turns into a string, and later `"1,234"`."""
    if type(value) not in _BUILT_IN:
        value = plain(value)
    if type(value) is str:
        if value.startswith("[") and value.endswith("]"):
            value = value[1:-1].split(",")
        elif _GROUPED.fullmatch(value):
            value = value.replace(",", "")
    return read_number(value[0] if type(value) is list and len(value) == 2 else value)


def _text(value: Any) -> str | None:
    if type(value) is not str and type(value := plain(value)) is not str:
        raise ValueError("is not a string")
    if len(value) > MAX_TEXT_CHARS:
        raise ValueError(f"is too long: a text holds at most {MAX_TEXT_CHARS:,} characters")
    if not value.isascii():
        value.encode()  # raises a ValueError for half a surrogate pair, which could not be stored
    return None if not value or value.isspace() else value


def _description(value: Any) -> str | None:
    """A text, or Amazon's list of paragraphs."""
    if type(value := plain(value)) is list:
        value = "\n".join(filter(None, map(_text, value)))
    return _text(str(value) if type(value) in (int, float) else value)


def _link(value: Any) -> str | None:
    """An address, the first of a list, or that in an object such as Shopify's `{"src": ...}`."""
    if type(value := plain(value)) is list:
        value = value[0] if value else ""
    if type(value) is dict:
        value = value.get("url") or value.get("src") or value
    return _text(value)


def _names(value: Any) -> Any:
    """A list, Amazon's list of paths, or one string that is separated by `|` or else by commas."""
    if type(value) not in _BUILT_IN:
        value = plain(value)
    if type(value) is str:
        value = from_json(value) if value.startswith('["') else value.split("|" if "|" in value else ",")
    if type(value) is not list:
        return value
    names = [name for entry in value for name in (entry if type(entry) is list else [entry])]
    if not all(type(name) is str for name in names):
        names = [str(name) if type(name) is int else name for name in plain(names)]
        if not all(type(name) is str for name in names):
            return names
    return list(dict.fromkeys(name.strip() for name in names if name.strip()))


def _schema(**schema: Any) -> WithJsonSchema:
    return WithJsonSchema(schema, mode="validation")


Id = Annotated[
    str,
    PlainValidator(read_id),
    _schema(anyOf=[{"type": "string", "minLength": 1, "maxLength": MAX_ID_BYTES}, {"type": "integer"}]),
]
Text = Annotated[str | None, PlainValidator(_text), _schema(type="string", maxLength=MAX_TEXT_CHARS)]
Description = Annotated[
    str | None, PlainValidator(_description), _schema(type="string", maxLength=MAX_TEXT_CHARS)
]
Link = Annotated[str | None, PlainValidator(_link), _schema(type="string", maxLength=MAX_TEXT_CHARS)]
Stars = Annotated[float, PlainValidator(_stars), _schema(type="number", minimum=1, maximum=5)]
Confidence = Annotated[
    float, PlainValidator(_confidence), _schema(type="number", exclusiveMinimum=0, maximum=1)
]
Time = Annotated[
    int,
    PlainValidator(read_time),
    PlainSerializer(iso, when_used="json"),
    _schema(
        anyOf=[{"type": "string"}, {"type": "number"}],
        description="ISO 8601, or epoch seconds or milliseconds. No zone means UTC.",
    ),
]
Count = Annotated[int, Field(ge=1, le=MAX_COUNT), BeforeValidator(read_number)]
Helpful = Annotated[
    int,
    Field(ge=-MAX_COUNT, le=MAX_COUNT),  # Yelp's export holds a few negative counts
    BeforeValidator(read_helpful),
    _schema(anyOf=[{"type": "integer"}, {"type": "array", "items": {"type": "integer"}, "maxItems": 2}]),
]
Latitude = Annotated[float, Field(ge=-90, le=90), BeforeValidator(read_number)]
Longitude = Annotated[float, Field(ge=-180, le=180), BeforeValidator(read_number)]
Names = Annotated[list[Id], Field(max_length=1_000), BeforeValidator(_names)]
Word = Annotated[Id, AfterValidator(lambda word: word.strip().lower())]
