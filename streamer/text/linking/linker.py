"""Texts in; the items that they name out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from streamer.text.linking.names import exact_mentions, exact_names, title_names
from streamer.text.linking.namesakes import Catalogue, Namesakes, has_other_year
from streamer.text.linking.roles import role_table
from streamer.text.linking.scanner import IN_FULL, find_names, name_keys, read_words
from streamer.text.linking.table import MOST_WORDS, SHORT, NameTable, slot_in
from streamer.text.linking.words import WORD, code_points

MOST_ITEMS = 20
"""A text that names more is a list or spam, and only its first count."""

_AT_ONCE = 100
_MOST_NAME_CHARS = 500
_MOST_REMEMBERED = 100_000

Described = tuple[str, str, Sequence[str]]
"""An item, its title, and its aliases and addresses."""


class Mention(NamedTuple):
    """`item` is None where the name is that of several items, and nothing tells which.

    Of remakes and editions the newest is then a guess, which is good enough for interest but not for a rating.
    """

    item: str | None
    start: int
    stop: int
    is_guess: bool = False


class Linker:
    """Knows the names that it is given. It asks `catalogue` only about namesakes and years."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._table = NameTable()
        self._roles = role_table()
        self._namesakes: dict[int, Namesakes] = {}
        self._remembered = 0

    def add(self, described: Iterable[Described]) -> None:
        self._table.add(*self._entries(described))

    def remove(self, described: Iterable[Described]) -> None:
        keys, _, items = self._entries(described)
        self._table.remove(keys, items)

    def _words(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The words of all the texts; where each text's words end; and where its characters start."""
        codes, starts = code_points(texts)
        words, ends = np.empty(len(codes), WORD), np.empty(len(texts), np.int64)
        read_words(codes, starts, *self._roles, words, ends)
        return words, ends, starts

    def _entries(self, described: Iterable[Described]) -> tuple[list[int], list[int], list[str]]:
        """The key, the form and the item of each name."""
        self._namesakes, self._remembered = {}, 0
        spelled: list[tuple[str, int, str]] = []
        entries: list[tuple[int, int, str]] = []
        for item, title, aliases in described:
            if title:
                name, short = title_names(title[:_MOST_NAME_CHARS])
                spelled += [(name, 0, item), *[(each, SHORT, item) for each in short]]
            for alias in aliases:
                exact = exact_names(alias)
                entries += [(hash(name), 1 + SHORT * at, item) for at, name in enumerate(exact)]
                if not exact:
                    spelled.append((alias[:_MOST_NAME_CHARS], 0, item))
                    if " " not in alias:  # a column of handles often leaves out the @
                        entries += [(hash(name), 1 + SHORT, item) for name in exact_names(f"@{alias}")]
        words, ends, _ = self._words([name for name, _, _ in spelled])
        name_keys(words, ends, keys := np.empty(len(ends), np.int64))
        lengths = np.diff(ends, prepend=0).tolist()
        for key, length, (_, part, item) in zip(keys.tolist(), lengths, spelled, strict=True):
            if key and length <= MOST_WORDS:
                entries.append((key, length + part, item))
        return [each[0] for each in entries], [each[1] for each in entries], [each[2] for each in entries]

    def find(self, texts: Sequence[str]) -> list[list[Mention]]:
        """Each text's mentions, in order."""
        found: list[list[Mention]] = []
        for first in range(0, len(texts), _AT_ONCE):
            found += self._find(texts[first : first + _AT_ONCE])
        return found

    def _find(self, texts: Sequence[str]) -> list[list[Mention]]:
        table, (words, ends, starts) = self._table, self._words(texts)
        rows = np.empty((2 * ends[-1], 4), np.int64)
        rows = rows[: find_names(words, ends, table.keys, table.forms, table.seen, rows)]
        rows[:, 1:3] -= starts[rows[:, :1]]
        found: list[list[Mention]] = [[] for _ in texts]
        for number, start, stop, slot in rows.tolist():
            text, mentions = texts[number], found[number]
            if mentions and (start < mentions[-1].stop or len(mentions) == MOST_ITEMS):
                continue
            start -= start > 0 and text[start - 1] == "#"
            if slot == IN_FULL:
                slot, stop = self._exact(text, start)
                if slot == IN_FULL:
                    continue
            item, is_guess = table.owners[slot], False
            if type(item) is dict:
                item, is_guess = self._namesakes_at(slot).meant(text, start, stop)
            if item and "(" in text and has_other_year(text, stop, item, self._catalogue):
                item = None
            mentions.append(Mention(item, start, stop, is_guess))
        return found

    def _exact(self, text: str, start: int) -> tuple[int, int]:
        """The slot and the end of the handle, hashtag or link at `start`, if an item has it."""
        for name, stop in exact_mentions(text, start):
            if self._table.forms[slot := slot_in(self._table.keys, hash(name))]:
                return slot, stop
        return IN_FULL, start

    def _namesakes_at(self, slot: int) -> Namesakes:
        if not (namesakes := self._namesakes.get(slot)):
            if self._remembered > _MOST_REMEMBERED:
                self._namesakes, self._remembered = {}, 0
            namesakes = self._namesakes[slot] = Namesakes(self._table.owners[slot], self._catalogue)
            self._remembered += namesakes.size
        return namesakes
