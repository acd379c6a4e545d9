"""Looks in a file's first rows for signs that a field would be read from the wrong column."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from streamer.errors import RefusedError
from streamer.events import MODELS, Checkin, Item, Post
from streamer.events.fields import read_id, read_number, read_time
from streamer.folding import fold
from streamer.ingest.file.cleaning import Cleaners
from streamer.ingest.file.dates import DateOrderError
from streamer.ingest.mapping import FieldMap
from streamer.ingest.names import names_of
from streamer.units import DAY

_OF_BOOKS = {"bookid", "isbn", "isbn13", "publisher", "myrating"}
_ANONYMOUS = {"anonymous", "anon", "guest", "agoogleuser", "amazoncustomer", "[deleted]"}
_NO_ACCOUNT = {"0", "-1"}
_PERSON = re.compile(r"email|author$|(author|reviewer|customer|user|nick|display|guest)name")
_OF_A_REVIEW = re.compile(r"review|comment|myrating|yourrating")
_REVIEW_DETAIL = re.compile(r"review(er|.*(text|body|content|user|author))")
_OF_A_USER = re.compile(r"review|user|customer|guest|given")
_RATING = re.compile(r"stars|rating")
_DATED = re.compile(r"date|time|(ed|at|on)$")


class Ambiguities:
    """`sample` holds the first rows by column name. A column that --map names is never ambiguous."""

    def __init__(
        self, fields: FieldMap, names: Sequence[str], sample: Sequence[dict], cleaners: Cleaners
    ) -> None:
        self._fields, self._names, self._sample, self._cleaners = fields, names, sample, cleaners
        self._chosen = dict(fields.columns(names))
        self._unused = [
            name for name in names if name not in self._chosen.values() and not fields.ignores(name)
        ]

    def of_columns(self) -> Iterator[str]:
        """Each ambiguity, as what to say of the file."""
        model = self._fields.model
        for field in (
            ("user", "item", "text", "stars", "time", "id") if model in MODELS.values() else ["text"]
        ):
            if field in self._chosen and field not in self._fields.mapping:
                yield from self._other_candidates(field)
        if model in (Post, Checkin):
            if "user" in self._chosen and "user" not in self._fields.mapping:
                yield from self._shared_user_ids(self._chosen["user"])
            if "stars" in self._chosen and "stars" not in self._fields.mapping:
                yield from self._other_ratings(self._chosen["stars"])
                yield from self._average(self._chosen["stars"])
        if model is Post and not {"time", "id"} & {*self._chosen, *self._fields.mapping, *self._fields.fixed}:
            yield from self._unread_dates()

    def of_kind(self) -> Iterator[str]:
        """Reviews whose columns are not known look like a catalogue."""
        if self._fields.model is Item and any(map(self._is_review_column, self._unused)):
            yield (
                "could hold items or reviews of them: give --kind item, or --kind post with a --map "
                "for each column that is not known."
            )

    def _is_review_column(self, name: str) -> bool:
        folded, cells = fold(name), [row.get(name) for row in self._sample]
        if folded == "reviews" and any(
            type(cell) is list and cell and type(cell[0]) is dict for cell in cells
        ):
            return True
        if _REVIEW_DETAIL.match(folded):
            return any(self._values("text", name))
        return bool(_OF_A_USER.search(folded) or _RATING.search(folded)) and not self._is_per_item(
            [repr(cell) if cell else None for cell in cells]
        )

    def _other_candidates(self, field: str) -> Iterator[str]:
        chosen, *others = self._fields.candidates(field, self._names)
        likely = names_of(self._fields.model.__name__, field, last_resorts=False)
        for other in others:
            is_last_resort = fold(other) not in likely or fold(other) in ("source", "id")
            if self._differ(field, chosen, other, is_last_resort):
                yield _two_columns(field, chosen, other)

    def _other_ratings(self, chosen: str) -> Iterator[str]:
        """Beside stars that may be the item's, any other rating may be the review's. Otherwise it rates an aspect."""
        ours = self._values("stars", chosen)
        if _OF_A_REVIEW.match(fold(chosen)) or not self._is_per_item(ours):
            return
        for other in filter(lambda name: _RATING.search(fold(name)), self._unused):
            theirs = self._values("stars", other)
            pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if a is not None and b is not None]
            if any(a != b for a, b in pairs) and all(0 <= b <= 10 and not b % 0.5 for _, b in pairs):
                step = 0.5 if any(b % 1 for _, b in pairs) else 1
                is_finer = any(a % step for a, _ in pairs)
                if is_finer or not self._is_per_item(theirs) or _OF_A_USER.search(fold(other)):
                    yield _two_columns("stars", chosen, other)

    def _differ(self, field: str, chosen: str, other: str, is_last_resort: bool) -> bool:
        """Whether the other column could be meant, and reading it would give another result."""
        ours, theirs = self._values(field, chosen), self._values(field, other)
        pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if b is not None]
        if not pairs:
            return False
        if all(value is None for value in ours):
            return True
        if is_last_resort:
            return (fold(chosen), fold(other)) == ("author", "username") and ours != theirs
        pairs = [(a, b) for a, b in pairs if a is not None]
        if field == "time":
            return any(abs(a - b) > DAY for a, b in pairs)
        if all(a == b for a, b in pairs):
            return False
        says_review, other_says_review = (bool(_OF_A_REVIEW.match(fold(name))) for name in (chosen, other))
        if field == "stars":  # the item's average is the same in all its rows
            return not (self._is_per_item(theirs) and (says_review or not self._is_per_item(ours)))
        if field == "text":
            is_plain = fold(chosen) in ("text", "reviewtext", "reviewbody")
            return not is_plain or (other_says_review and fold(other) not in ("comment", "comments"))
        if field == "id":
            return True
        if fold(chosen) == "parentasin" or (chosen == field and fold(other) != f"{field}id"):
            return False
        # Two ids of the same things give the same lists.
        same_things = len(set(pairs)) == len(dict(pairs)) == len({b for _, b in pairs})
        return not (same_things and (chosen == field or len(set(pairs)) < len(pairs)))

    def _shared_user_ids(self, column: str) -> Iterator[str]:
        if fold(column) in ("author", "authorid") and _OF_BOOKS.intersection(map(fold, self._names)):
            yield (
                f"has the column {column!r}, which may be a book's author and not its reader: give "
                f"--set user=NAME if the ratings are one person's, or --map {_flag('user', column)}."
            )
        users = self._values("user", column)
        for user in sorted(
            user for user in set(users) if user and users.count(user) > 1 and _is_anonymous(user)
        ):
            rows = [row for row, each in zip(self._sample, users, strict=True) if each == user]
            people = [name for name in self._names if _PERSON.search(fold(name))]
            apart = [name for name in people if len({repr(row.get(name)) for row in rows}) > 1]
            if apart or user not in _NO_ACCOUNT:
                yield (
                    f"has {user!r} as {column!r} in several rows, which would make one user of different people: "
                    f"give --map {_flag('user', apart[0] if apart else 'COLUMN')}, "
                    f"or --map {_flag('user', column)} to count them as one user."
                )

    def _average(self, column: str) -> Iterator[str]:
        stars = self._values("stars", column)
        if "confidence" in self._chosen or fold(column) == "stars" == column or not self._is_per_item(stars):
            return
        rows = zip(self._of("item"), stars, self._of("user"), strict=True)
        uneven = {(item, user) for item, value, user in rows if value and value % 0.5}
        if len(dict(uneven)) < len(uneven):
            yield (
                f"has one {column!r} for all reviews of an item, like the item's average: give "
                f"--map stars=COLUMN, or --ignore {_quoted(column)} to rate the texts."
            )

    def _unread_dates(self) -> Iterator[str]:
        """With no time, the last of a user's reviews of an item would count, and not the newest."""
        pairs = [pair for pair in zip(self._of("user"), self._of("item"), strict=True) if pair[0]]
        if len(set(pairs)) < len(pairs):
            for name in self._unused:
                times = self._values("time", name) if _DATED.search(fold(name)) else []
                if len({(*pair, time) for *pair, time in zip(pairs, times, strict=False)}) > len(set(pairs)):
                    yield (
                        f"has several reviews of one item by one user, and {name!r} may say which is newest: "
                        f"give --map {_flag('time', name)} or --ignore {_quoted(name)}."
                    )

    def _is_per_item(self, values: list[Any]) -> bool:
        pairs = {pair for pair in zip(self._of("item"), values, strict=True) if pair[1] is not None}
        return len(dict(pairs)) == len(pairs)

    def _of(self, field: str) -> list[Any]:
        if field in self._fields.fixed:
            return [self._fields.fixed[field]] * len(self._sample)
        if field in self._chosen:
            return self._values(field, self._chosen[field])
        return [repr(self._fields.followed(row).get(field)) for row in self._sample]

    def _values(self, field: str, name: str) -> list[Any]:
        """A column read as the field, with None for what could not be one."""
        clean, read = self._cleaners.cleaner(field), _READERS.get(field, read_id)
        values: list[Any] = [None] * len(self._sample)
        for at, row in enumerate(self._sample):
            with suppress(ValueError, RefusedError, DateOrderError):
                if (value := row.get(name)) is not None and (value := clean(value)) is not None:
                    values[at] = read(value)
        return values


def _prose(value: Any) -> str | None:
    return value if type(value) is str and any(map(str.isalpha, value)) else None


_READERS = {"stars": read_number, "time": read_time, "text": _prose}


def _two_columns(field: str, chosen: str, other: str) -> str:
    return (
        f"has two columns that could be {field}, {chosen!r} and {other!r}: "
        f"give --map {_flag(field, chosen)} or --map {_flag(field, other)}."
    )


def _is_anonymous(user: str) -> bool:
    return user in _NO_ACCOUNT or fold(user) in _ANONYMOUS


def _quoted(text: str) -> str:
    return text if re.fullmatch(r"[\w.=/-]+", text) else f'"{text}"'


def _flag(field: str, column: str) -> str:
    return _quoted(f"{field}={column}")
