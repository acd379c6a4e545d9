"""Which of several items with one name a text means. A wrong link is worse than none."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any, Protocol

from streamer.text.linking.names import without_brackets
from streamer.text.linking.table import SHORT

_MOST_NAMESAKES = 5_000
_REACH = 80
_POPULAR_USERS, _POPULAR_SHARE = 10, 0.8
_WORD = re.compile(r"\w{3,}")
_PROPER = re.compile(r"(?<=[\w,] )[^\W\da-z_]\w{2,}|\b[12]\d{3}\b")
_YEAR_AFTER = re.compile(r"[\"”']? ?\(((?:19|20)\d\d)\)")
_TITLE_YEAR = re.compile(r"\(((?:19|20)\d\d)\)")
_VAGUE = frozenset(["the", "and", "street", "road", "avenue", "lane", "square"])


class Catalogue(Protocol):
    def fields(self, items: Sequence[str]) -> list[dict[str, Any]]:
        """Those of `title`, `aliases`, `categories` and `description` that each item has."""

    def audiences(self, items: Sequence[str]) -> list[int]:
        """How many users each item has."""


def _marks(fields: dict[str, Any]) -> set[str]:
    """The years and places that an item is described with."""
    named = [name for name in fields.get("categories", ()) if name[:1].isupper()]
    words = _WORD.findall(" ".join([fields.get("title", ""), *fields.get("aliases", ()), *named]))
    return {word.casefold() for word in words + _PROPER.findall(fields.get("description", "")[:500])} - _VAGUE


def _year(fields: dict[str, Any]) -> int:
    return int(year[1]) if (year := _TITLE_YEAR.search(fields.get("title", ""))) else 0


class Namesakes:
    """The items that share a name. Those that have it in full go before those that have it as a part."""

    def __init__(self, forms: dict[str, int], catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        items = list(forms) if len(forms) <= _MOST_NAMESAKES else []
        in_full = {item for item in items if forms[item] < SHORT}
        self._usual = in_full or set(items)
        self._years: dict[str, int] = {}
        self._titles: dict[str, str] = {}
        by_mark = defaultdict(set)
        for item, fields in zip(items, catalogue.fields(items), strict=True):
            self._years[item] = _year(fields)
            self._titles[item] = without_brackets(fields.get("title", "")).casefold()
            for mark in _marks(fields):
                by_mark[mark].add(item)
        self._by_mark = {mark: some for mark, some in by_mark.items() if len(some) < len(items)}
        self._are_versions = bool(in_full) or len(set(self._titles.values())) == 1
        self.size = len(items) + len(self._by_mark)

    def meant(self, text: str, start: int, stop: int) -> tuple[str | None, bool]:
        """The one that the text tells, or else that most users have; and whether it is only a guess."""
        candidates = self._usual
        before = _WORD.findall(text[max(start - _REACH, 0) : start].casefold())[::-1]
        after = _WORD.findall(text[stop : stop + _REACH].casefold())
        for word in chain.from_iterable(zip_longest(after, before, fillvalue="")):
            if marked := self._by_mark.get(word):
                # Only a year overrules a whole title: another word may just be in a subtitle.
                candidates = candidates & marked or (marked if word.isdigit() else candidates)
                if len(candidates) == 1:
                    break
        if len(items := sorted(candidates)) < 2:
            return min(items, default=None), False
        sizes = self._catalogue.audiences(items)
        if max(sizes) >= max(_POPULAR_USERS, _POPULAR_SHARE * sum(sizes)):
            return items[sizes.index(max(sizes))], False
        if not self._are_versions or not all(map(self._years.get, items)):
            return None, False
        written = text[start:stop].casefold()
        return max(items, key=lambda item: (self._titles[item] == written, self._years[item])), True


def has_other_year(text: str, stop: int, item: str, catalogue: Catalogue) -> bool:
    """Whether the name that ends at `stop` is followed by a year, and the item's title has one well apart."""
    given = _YEAR_AFTER.match(text, stop)
    own = _year(catalogue.fields([item])[0]) if given else 0
    return bool(given and own and abs(own - int(given[1])) > 1)
