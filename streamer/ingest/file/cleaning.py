"""Undoes what spreadsheets and exporters do to values, and refuses what cannot be undone."""

import re
import unicodedata
from collections.abc import Callable, Set
from functools import lru_cache, partial
from typing import Any

from streamer.errors import RefusedError
from streamer.events.fields import read_helpful, read_number
from streamer.files.writing import FORMULA
from streamer.ingest.decode import python_literal
from streamer.ingest.file.dates import Dates

Cleaner = Callable[[Any], Any]
"""From a value in a file to one for the model, or None where it is absent. May raise RefusedError."""

ID_FIELDS = frozenset({"user", "item", "id", "to", "post"})

_NO_VALUE = frozenset({"", "NULL", "\\N", "#N/A", "NaN", "<NA>"})
_NO_NUMBER = frozenset(
    map(str.lower, _NO_VALUE | {"na", "n/a", "none", "nil", "nat", "-", "–", "—", "?", "."})
)
_WHOLE = re.compile(r"-?\d+[.,]00?", re.ASCII)
_EXPONENT = re.compile(r"\d([.,]\d+)?[eE]\+\d+", re.ASCII)
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,. '’])\d{3}(\1\d{3})*")
_IN_WORDS = re.compile(
    r"(?:rated )?(\d+(?:[.,]\d+)?)(?: ?stars?)?(?: ?(?:/|out of|of|von|sur|de|su) ?(\d+)(?:[.,]0)?)?"
    r"(?: ?(?:stars?|bubbles|sternen|étoiles|estrellas|stelle))?"
)
_ONE_TO_FIVE = ("one", "two", "three", "four", "five")
_NUMBER_WORDS = re.compile("|".join(_ONE_TO_FIVE))
_DRAWN = re.compile(r"([★⭐]*)(½?)(☆*)")
_MONGO_TYPES = frozenset({"$oid", "$date", "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal"})
_EXACT_IN_FLOAT = 2**53
_LONGEST = 200


class OtherScaleError(RefusedError):
    """A rating such as 8/10, which names another top than its scale has."""

    def __init__(self, top: int, text: str) -> None:
        super().__init__(f"stars is out of {top}: give the file's --scale", f"got {text!r}")
        self.top = top


class Cleaners:
    """The cleaner of each field of one file.

    `delimiter` is None for JSON and Parquet, whose strings are taken as they are. `lists` names the fields
    that hold several values, and `top` is the highest rating.
    """

    def __init__(self, delimiter: str | None, dates: Dates, lists: Set[str], top: float) -> None:
        self._top = top
        self._typed = delimiter is None
        self._decimal_comma = delimiter == ";"
        self._dates = dates
        self._lists = lists

    def cleaner(self, field: str) -> Cleaner:
        clean = self._cleaner(field)
        if not self._typed:
            return clean
        # pandas writes NaN for what is missing.
        return lambda value: clean(_bare(value) if type(value) is dict else value) if value == value else None

    def _cleaner(self, field: str) -> Cleaner:
        if field in self._lists:
            return _list
        if field in ID_FIELDS:
            return _typed_id(field) if self._typed else _written_id(field)
        if field in ("stars", "confidence", "lat", "lon", "count", "helpful", "value"):
            return self._unless_missing(field, partial(self._number, field), _as_it_is)
        if field == "time":
            return self._unless_missing(field, self._dates.read, self._dates.read)
        if field == "hidden":
            return self._unless_missing(field, str, _as_it_is)
        return _as_it_is if self._typed else _written_text

    def _unless_missing(self, field: str, from_text: Cleaner, from_other: Cleaner) -> Cleaner:
        """A cleaner that knows the marks for no value. Such columns repeat themselves, so it remembers."""

        @lru_cache(maxsize=8192)
        def clean(text: str) -> Any:
            if len(text) > _LONGEST:
                raise RefusedError(f"{field} is too long", f"{len(text):,} characters")
            text = text.strip()
            return None if text.lower() in _NO_NUMBER else from_text(text)

        if self._typed:
            return lambda value: clean(value) if type(value) is str else from_other(value)
        return clean

    def _number(self, field: str, text: str) -> Any:
        if field == "stars" and (spelled := self._spelled_stars(text)) is not None:
            return spelled
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
        is_count = field in ("count", "helpful")
        if (is_count or field == "stars") and (grouped := _THOUSANDS.fullmatch(text)):
            mark = grouped[1]
            could_be_decimal = not grouped[2] and (mark == "." or (mark == "," and self._decimal_comma))
            if is_count and not could_be_decimal:
                return int(text.replace(mark, ""))
            if is_count or not could_be_decimal:
                cause = f"{field} is ambiguous: write it with no thousands mark, and decimals after a point"
                raise RefusedError(cause, f"got {text!r}")
        if _DECIMAL_COMMA.fullmatch(text):
            text = text.replace(",", ".")
        try:
            return read_helpful(text) if field == "helpful" else read_number(text)
        except ValueError:
            return text  # the model refuses it

    def _spelled_stars(self, text: str) -> float | None:
        """`4.0 out of 5 stars`, `8/10`, `FOUR` or `★★★½`. None for a plain number, or anything else."""
        if drawn := _DRAWN.fullmatch(text.replace("\ufe0f", "")):
            return len(drawn[1]) + len(drawn[2]) / 2
        words = " ".join(text.lower().split())
        words = _NUMBER_WORDS.sub(lambda word: str(_ONE_TO_FIVE.index(word[0]) + 1), words)
        if not (found := _IN_WORDS.fullmatch(words)) or found[1] == text:
            return None
        if found[2] and int(found[2]) != self._top:
            raise OtherScaleError(int(found[2]), text)
        return float(found[1].replace(",", "."))


def _bare(value: Any) -> Any:
    """MongoDB's exports wrap a value in the name of its type, as in `{"$oid": "5f..."}`."""
    while type(value) is dict and len(value) == 1 and value.keys() <= _MONGO_TYPES:
        (value,) = value.values()
    return value


def _as_it_is(value: Any) -> Any:
    return value


def _written_text(text: str) -> str | None:
    text = text.strip()
    if len(text) < 5 and text in _NO_VALUE:
        return None
    return text[1:] if text[0] == "'" and FORMULA.match(text, 1) else text


def _written_id(field: str) -> Cleaner:
    typed = _typed_id(field)

    def clean(text: str) -> str | None:
        if text.isalnum() and text not in _NO_VALUE:
            return text
        if _WHOLE.fullmatch(text := text.strip()):
            return text.rstrip("0")[:-1]
        if "," in text and _THOUSANDS.fullmatch(text):
            raise _not_kept_as_text(field, text)
        return typed(_written_text(text))

    return clean


def _typed_id(field: str) -> Cleaner:
    def clean(value: Any) -> Any:
        if type(value) is float and value.is_integer():
            if abs(value) < _EXACT_IN_FLOAT:
                return int(value)
            raise _not_kept_as_text(field, value)
        if type(value) is str and "+" in value and _EXPONENT.fullmatch(value):
            raise _not_kept_as_text(field, value)
        return value

    return clean


def _not_kept_as_text(field: str, value: Any) -> RefusedError:
    cause = f"{field} was rounded or formatted as a number: export the column as text"
    return RefusedError(cause, f"got {value!s:.80}")


def _list(value: Any) -> Any:
    if type(value) is not str:
        return value
    if (text := _written_text(value)) is None or text == "(no genres listed)":
        return None
    if text.startswith(("['", '["', "[[", "[]")) and type(names := python_literal(text)) is list:
        return names
    return text
