"""Values from data frames and database drivers, as the built-in values that they stand for."""

from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID


def plain(value: Any) -> Any:
    """NaN, NaT and pandas' NA give None. A value of no known kind comes back as it is.

    >>> plain(Decimal("4.5")), plain(Decimal("42")), plain(date(2024, 3, 1)), plain(float("nan"))
    (4.5, 42, datetime.datetime(2024, 3, 1, 0, 0), None)
    """
    match value:
        case str():
            return str.__str__(value)  # a subclass may print as something else
        case float():
            return None if value != value else float(value)
        case bool() | None:
            return value
        case int():
            return int(value)
        case Decimal() if value.is_nan():
            return None
        case Decimal():
            return (
                int(value)
                if value.adjusted() < 300 and value.is_finite() and value == int(value)
                else float(value)
            )
        case UUID():
            return str(value)
        case datetime():  # pandas' Timestamp and NaT are these
            return None if value != value else datetime.combine(value.date(), value.timetz())
        case date():
            return datetime.combine(value, time())
        case list() | tuple():
            return list(map(plain, value))
    return None if type(value).__name__ == "NAType" else _from_numpy(value)


def _from_numpy(value: Any) -> Any:
    """A scalar, an array or a pandas Series. NumPy is not imported, as the commands start without it."""
    match getattr(getattr(value, "dtype", None), "kind", None):
        case "M":
            moment = value.astype("datetime64[us]").tolist()  # nanoseconds would give a number
            return value if type(moment) is int else moment  # as does a year after 9999
        case "f":
            return plain(value.astype(float).tolist())
        case "b" | "i" | "u" | "U" | "T" | "O":
            return plain(value.tolist())
    return value
