"""How this package reads posts. Whoever implements it bounds the work of each call."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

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


class Reviewers(NamedTuple):
    """What is known of some of an item's reviewers without reading their posts, a row each."""

    names: Callable[[np.ndarray | slice], list[str]]
    """Of the given rows."""
    helpful: np.ndarray
    length: np.ndarray
    """Like `helpful`, the greatest of any of their reviews."""
    confidence: np.ndarray
    rated: np.ndarray
    """How sure their rating of the item is, from 0 to 1, and its time."""
    last: np.ndarray
    """The time of their newest rating or visit. None of their reviews counts as newer."""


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

    def of(self, item: str, author: str, count: int) -> tuple[Sequence[StoredPost], bool]:
        """The reviews among so many of an author's posts on an item, and whether that is all of them."""

    def most_helpful(self, item: str, count: int) -> list[str]:
        """An item's reviewers by their greatest `helpful` count there, and then the newest first."""

    def newest(self, item: str, count: int) -> list[str]:
        """An item's newest reviewers."""

    def has_reviewed(self, item: str, users: Sequence[str]) -> list[bool]:
        """Whether each of these users has a review on the item."""

    def reviewers(self, item: str, among: Sequence[str] | None = None) -> Reviewers:
        """All of an item's reviewers, the newest first, or those `among` some users, in that order."""

    def audience(self, item: str, count: int) -> list[str]:
        """The newest people to have rated, visited or browsed an item."""

    def history(self, user: str, count: int) -> list[str]:
        """The newest items that a user rated, visited or browsed."""

    def is_hidden(self, item: str, reader: str | None) -> bool:
        """Whether an item is hidden from everyone, or this reader has dismissed it."""
