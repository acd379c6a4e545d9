"""The spellings of a time that files hold beyond ISO 8601 and epoch numbers."""

import re
from calendar import day_abbr, day_name, month_name
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from streamer.errors import RefusedError, StreamerError

_MONTH = {name[:size].lower(): n for n, name in enumerate(month_name) if name for size in (3, 4, 9)}
_FILLERS = {"at", "of", "st", "nd", "rd", "th", *map(str.lower, [*day_name, *day_abbr])}

_CLOCK = re.compile(
    r"t?(?<!\d)(?P<hour>\d\d?):(?P<rest>\d\d(:\d\d([.,]\d+)?)?)\s*(?P<half>[ap]m)?"
    r"\s*(z|utc|gmt)?\s*(?P<offset>[-+]\d\d(:?\d\d)?)?"
)
_ZONE_NAME = re.compile(r"(?<=[-+]\d\d)(:?\d\d)( [a-z]{2,5}| [-+]\d+| \(.*\)|\[.*\])( m=\S+)?$")
_AMAZON_PAGE = re.compile(r"^reviewed (in .* )?on ")
_PARTS = re.compile(r"\d+|[^\W\d]+")
_AMAZON = re.compile(r"\d\d \d\d?, \d{4}")
_ROUNDED = re.compile(r"\d([.,]\d{0,6})?e\+?\d+", re.IGNORECASE)
_DECIMAL = re.compile(r"[-+]?\d+([.,]\d*)?([eE][-+]?\d+)?")
_SERIALS = (20_000, 60_000)  # as days since 1900, the years 1954 to 2064; as seconds, one day of 1970


class DateOrderError(Exception):
    """The file does not show, or contradicts itself on, whether its dates start with the day or the month."""


class Dates:
    """Reads the times of one file. The first date like 28/02/2014 settles the order of day and month.

    >>> dates = Dates()
    >>> [str(dates.read(text)) for text in ("Feb 28, 2014 1:05 PM", "28.02.2014", "01.03.2014")]
    ['2014-02-28 13:05:00', '2014-02-28 00:00:00', '2014-03-01 00:00:00']
    """

    def __init__(self, pattern: str | None = None) -> None:
        self.day_first: bool | None = None
        self._as_seconds = pattern == "%s"
        self._pattern = None if self._as_seconds else pattern
        if self._pattern:
            _check_pattern(self._pattern)

    def read(self, value: Any) -> Any:
        """A datetime or an epoch number, or else the value as it is, for the model to refuse."""
        if self._pattern and type(value) in (str, int):
            return self._by_pattern(str(value), self._pattern)
        if type(value) is str:
            value = int(value) if value.isdecimal() else self._from_text(value)
        if type(value) in (int, float) and _SERIALS[0] < value < _SERIALS[1] and not self._as_seconds:
            raise RefusedError(
                "time looks like a spreadsheet's day number: format the column as dates, "
                "or give --time-format %s if it holds epoch seconds",
                f"got {value}",
            )
        return value

    def _by_pattern(self, text: str, pattern: str) -> datetime:
        """The pattern of a date also reads that date with a time of day after it."""
        with suppress(ValueError):
            return datetime.strptime(text, pattern)
        with suppress(ValueError):
            if (clock := _CLOCK.search(text.lower())) and clock.end() == len(text):
                day = datetime.strptime(text[: clock.start()].strip(), pattern)
                return self._spelled(f"{day.date()} {clock[0]}")
        raise RefusedError(f"time does not match --time-format {pattern}", f"got {text!r}")

    def _from_text(self, text: str) -> datetime | float:
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
        if _ROUNDED.fullmatch(text):
            raise RefusedError("time has lost digits to a spreadsheet's rounding", f"got {text!r}")
        try:
            return float(text.replace(",", ".")) if _DECIMAL.fullmatch(text) else self._spelled(text)
        except (ValueError, OverflowError):
            raise RefusedError("time is in no known form: give its --time-format", f"got {text!r}") from None

    def _spelled(self, text: str) -> datetime:
        # Go, Java and JavaScript name the zone after its offset.
        rest = _AMAZON_PAGE.sub("", text.lower())
        rest = _ZONE_NAME.sub(r"\1", rest) if ":" in rest else rest
        if clock := _CLOCK.search(rest):
            rest = f"{rest[: clock.start()]} {rest[clock.end() :]}"
        year, month, day = self._day([part for part in _PARTS.findall(rest) if part not in _FILLERS], text)
        if not clock:
            return datetime(year, month, day)
        hour = int(clock["hour"])
        if clock["half"] and hour <= 12:
            hour = hour % 12 + 12 * (clock["half"] == "pm")
        zone = clock["offset"] or ""
        return datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}T{hour:02}:{clock['rest']}{zone}")

    def _day(self, parts: list[str], text: str) -> tuple[int, int, int]:
        """Year, month and day. Raises ValueError for what is no date."""
        first, second, third = parts
        if len(first) == 4 and first.isdigit():
            return int(first), _MONTH.get(second) or int(second), int(third)
        year = int(third)
        if len(third) != 4:
            if len(third) != 2 or not all(part.isdigit() or part in _MONTH for part in parts):
                raise ValueError
            raise DateOrderError(f"the date {text!r} is ambiguous, as its year has two digits")
        if first in _MONTH or _AMAZON.fullmatch(text):
            return year, _MONTH.get(first) or int(first), int(second)
        if second in _MONTH:
            return year, _MONTH[second], int(first)
        a, b = int(first), int(second)
        datetime(year, min(a, b), max(a, b))  # a date that exists in neither order settles nothing
        if max(a, b) > 12:
            if self.day_first is (b > 12):
                raise DateOrderError(f"the date {text!r} has day and month in another order than the others")
            self.day_first = a > 12
        elif self.day_first is None and a != b:
            raise DateOrderError(f"the date {text!r} is ambiguous, as either day or month may come first")
        return (year, b, a) if self.day_first else (year, a, b)


def is_time_of_day(value: Any) -> bool:
    """
    >>> is_time_of_day("9:15 PM"), is_time_of_day("2024-03-01 09:15")
    (True, False)
    """
    return type(value) is str and bool(_CLOCK.fullmatch(value.strip().lower()))


def _check_pattern(pattern: str) -> None:
    sample = datetime(2014, 2, 28, tzinfo=UTC)
    with suppress(ValueError, re.error):
        if datetime.strptime(sample.strftime(pattern), pattern).year == sample.year:
            return
    raise StreamerError(f"--time-format {pattern} is not a strptime pattern with a year, such as %d/%m/%Y.")
