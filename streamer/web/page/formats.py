"""Values as a person reads them: the templates' filters."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from rich.filesize import decimal

from streamer.events.answers import Listed
from streamer.text.lexical.characters import unescape
from streamer.units import iso


def counted(count: int, noun: str = "") -> str:
    """
    >>> counted(1, "user"), counted(1200, "user"), counted(1200)
    ('1 user', '1,200 users', '1,200')
    """
    return f"{count:,} {noun}{'s' * (count != 1)}" if noun else f"{count:,}"


def figure(value: float | None, unit: str = "") -> str:
    """
    >>> figure(0.04), figure(1234.5), figure(0.000_036, "s"), figure(1.5, "s"), figure(None)
    ('0.04', '1,234', '36 µs', '1.5 s', '–')
    """
    if value is None:
        return "–"
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    return f"{value:{',.0f' if value >= 10 else '.2g'}} {unit}".strip()


def day(time: str | None) -> str:
    """
    >>> day("2014-02-08T00:00:00Z")
    '8 Feb 2014'
    """
    return f"{datetime.fromisoformat(time):%-d %b %Y}" if time else ""


def moment(micros: int) -> str:
    return f"{datetime.fromisoformat(iso(micros)):%-d %b, %H:%M:%S} UTC"


def name(item: Listed) -> str:
    return unescape(item["title"]) if "title" in item else item["item"]


def is_web_address(url: str) -> bool:
    """
    >>> is_web_address("HTTPS://shop.example/1"), is_web_address("javascript:alert(1)"), is_web_address("/1")
    (True, False, False)
    """
    return bool(re.match(r"(?i)https?://[^\s/\\]", url))


def linked(sentence: str, items: list[Listed]) -> tuple[list[str | Listed], list[Listed]]:
    """A sentence in parts, with each item in place of its name, and the items that it does not name.

    >>> linked("Because you liked a, like many", [{"item": "a"}, {"item": "b"}])
    (['Because you liked ', {'item': 'a'}, ', like many'], [{'item': 'b'}])
    """
    by_name = {item.get("title", item["item"]): item for item in reversed(items)}
    names = "|".join(map(re.escape, sorted(by_name, key=len, reverse=True)))
    texts = re.split(rf"(?<!\w)({names})(?!\w)", sentence) if items else [sentence]
    parts: list[str | Listed] = [by_name[text] if at % 2 else text for at, text in enumerate(texts)]
    return parts, [item for item in items if item not in parts]


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (counted, figure, day, moment, name, is_web_address, linked, unescape)
} | {"size": decimal}
