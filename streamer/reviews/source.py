"""How this package reads posts. Whoever implements it bounds the work of each call."""

from collections.abc import Iterable, Sequence
from typing import Protocol

Key = tuple[str, str, str, str]
"""A post's identity: author, item, kind and id."""

EXCERPT = 2_000
"""Only so many characters of a review are compared."""


class StoredPost(Protocol):
    """A post. It is a review if it has text."""

    user: str
    item: str
    id: str
    text: str
    helpful: int
    time: int

    def identity(self) -> Key: ...


class ReviewSource(Protocol):
    """Reviews, cut to `EXCERPT`. Each answer, and its order, depends only on the stored posts."""

    def get(self, keys: Sequence[Key]) -> Sequence[StoredPost]:
        """The reviews with these identities. Very long ones may end the list early."""

    def with_id(self, post_id: str) -> Iterable[StoredPost]:
        """Every review that goes by this id, in any order."""

    def by(self, author: str, count: int, chars: int) -> Sequence[StoredPost]:
        """An author's newest reviews, newest first, until there are `count` or they hold `chars`."""

    def on(self, item: str, authors: Sequence[str]) -> tuple[Sequence[StoredPost], bool]:
        """What these authors wrote on an item, in turn until a limit, and whether that is all of it."""

    def most_helpful(self, item: str, count: int) -> list[str]:
        """An item's reviewers by their greatest `helpful` count there, and then the newest first."""

    def newest(self, item: str, count: int) -> list[str]:
        """An item's newest reviewers."""

    def has_reviewed(self, item: str, users: Sequence[str]) -> list[bool]:
        """Whether each of these users has a review on the item."""

    def confidences(self, item: str, users: Sequence[str]) -> list[float]:
        """How sure each user's rating of the item is, from 0 to 1."""

    def audience(self, item: str, count: int) -> list[str]:
        """The newest people to have rated, visited or browsed an item."""

    def history(self, user: str, count: int) -> list[str]:
        """The newest items that a user rated, visited or browsed."""

    def is_hidden(self, item: str, reader: str | None) -> bool:
        """Whether an item is hidden from everyone, or this reader has dismissed it."""
