"""The in-memory index: who did what with which item, who deals with whom, and what items are."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from streamer.index import charts, content, postings, writes
from streamer.index.catalog import Catalog
from streamer.index.feedback import ABSENT, FEEDBACK, UNREAD_STARS
from streamer.index.ids import IdMap, reserve
from streamer.index.tables import ITEM, PAIR, TERM_LIST, TERMS_PER_ITEM, TOTALS, USER, Tables
from streamer.index.ties import Contact, Ties
from streamer.units import TERM_BITS


class Index:
    """Everything that recommendations are computed from. One thread owns it, for reads as well as writes.

    `user_ids` and `item_ids` turn the numbers in an answer into ids. Number 0 is nobody's, and
    an id keeps its number after its data is removed.

    >>> from streamer.index import STARS
    >>> index = Index()
    >>> index.put(["ann"], ["tuner"], np.array([(40_000, 10_000, STARS, 0, 0, -1, 0, 0, 0, 0, 0)], FEEDBACK))
    >>> index.counts()
    {'users': 1, 'items': 1, 'ratings': 1, 'visits': 0}
    """

    def __init__(self) -> None:
        self.user_map = IdMap(USER)
        self.item_map = IdMap(ITEM)
        self.user_ids = self.user_map.ids
        self.item_ids = self.item_map.ids
        self.tables = Tables(
            users=self.user_map.rows,
            items=self.item_map.rows,
            pairs=np.zeros(1, PAIR),
            buckets=np.zeros(64, np.int32),
            pool=postings.new_pool(),
            stale=np.zeros(1, np.int64),
            totals=np.zeros(1, TOTALS),
            terms=np.zeros(TERMS_PER_ITEM, np.uint32),
            term_lists=np.zeros(1 << TERM_BITS, TERM_LIST),
            user_bytes=self.user_map.id_bytes,
            item_bytes=self.item_map.id_bytes,
        )
        self.ties = Ties(self.user_map, self.tables.totals)
        self.catalog = Catalog(self.item_map, self.tables.pool)
        self._settled = True

    def get(self, users: Sequence[str], items: Sequence[str]) -> np.ndarray:
        """The feedback of each pair: all zeros, and so `ABSENT`, where there is none."""
        _check_lengths(users, items)
        return self._feedback(self.user_map.find(users), self.item_map.find(items))

    def put(self, users: Sequence[str], items: Sequence[str], feedback: np.ndarray) -> None:
        """Store or replace the feedback of each pair. A grade of `ABSENT` removes it."""
        _check_lengths(users, items, feedback)
        feedback = np.ascontiguousarray(feedback, FEEDBACK)
        present = feedback["grade"] != ABSENT
        us, its = self.user_map.add(users, present), self.item_map.add(items, present)
        self.put_numbered(us, its, feedback)

    def put_numbered(self, users: np.ndarray, items: np.ndarray, feedback: np.ndarray) -> None:
        """As `put`, with the numbers that `user_map` and `item_map` gave."""
        self._reserve(len(feedback))
        self._settled = False
        while (done := writes.put_feedback(self.tables, users, items, feedback)) < len(feedback):
            postings.make_room(self.tables.pool)
            users, items, feedback = users[done:], items[done:], feedback[done:]

    def settled(self) -> Tables:
        """The tables as a query reads them, with the charts and terms of the items written to brought up to date."""
        while not self._settled and not charts.settle(self.tables):
            postings.make_room(self.tables.pool)
        self._settled = True
        return self.tables

    def feedback_of(self, user: str) -> tuple[list[str], np.ndarray]:
        """A user's items and their feedback on each, the newest first (to the second).

        Those that are only browsed come after the others, and rejected ones last.
        """
        return self.feedback_of_each(self.user_map.find([user]))

    def feedback_of_each(self, users: np.ndarray) -> tuple[list[str], np.ndarray]:
        """Of these numbers, end to end."""
        rows = self.tables.users[users]
        items = writes.list_all_others(self.tables.pool, rows)
        return self.item_map.ids_of(items), self._feedback(
            users.repeat(rows["size"] + rows["rejected"]), items
        )

    def feedback_on(self, item: str, among: Sequence[str] | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of an item's users and their feedback, in the same order as `feedback_of`.

        Or else those of the users `among`, as `get` gives it.
        """
        number = self.item_map.number(item)
        if among is None:
            users = writes.list_all_others(self.tables.pool, self.tables.items[number : number + 1])
        else:
            users = self.user_map.find(among)
        return users, self._feedback(users, np.full_like(users, number))

    def size_of(self, user: str) -> int:
        """On how many items a user has feedback."""
        row = self.user_map.row(user)
        return int(row["size"] + row["rejected"])

    def newest_of(self, user: str, count: int) -> list[str]:
        """The first items of `feedback_of`, less those that are only rejected, at a cost that depends on `count`."""
        return self.item_map.ids_of(self._newest(self.user_map.row(user), count))

    def newest_on(self, item: str, count: int) -> list[str]:
        """The first users of `feedback_on`, likewise."""
        return self.user_map.ids_of(self._newest(self.item_map.row(item), count))

    def sums_of(self, user: str) -> tuple[int, int, int]:
        """The number of a user's ratings, Σ confidence and Σ confidence × stars, in stored units."""
        return self.sums_of_each(self.user_map.find([user]))[0]

    def sums_of_each(self, users: np.ndarray) -> list[tuple[int, int, int]]:
        rows = self.tables.users[users][["rated", "weight", "weighted", "unread"]].tolist()
        return [
            (rated, weight + unread, total + unread * UNREAD_STARS) for rated, weight, total, unread in rows
        ]

    def has_user(self, user: str) -> bool:
        """Whether the user has feedback on an item, or an interaction that they made."""
        row = self.user_map.row(user)
        return bool(row["size"] or row["rejected"] or row["contacts"])

    def users(self) -> Iterator[str]:
        """Everyone for whom `has_user` holds now, in no particular order."""
        rows = self.tables.users
        numbers = np.flatnonzero(rows["size"] | rows["rejected"] | rows["contacts"])
        return map(self.user_ids.__getitem__, numbers)

    def counts(self) -> dict[str, int]:
        """Users as in `has_user`, items that can be listed, pairs with a rating, and others with a visit."""
        fields = {"users": "users", "items": "items", "ratings": "rated", "visits": "visited"}
        return {name: int(self.tables.totals[field][0]) for name, field in fields.items()}

    def text_counts(self) -> tuple[int, int]:
        """Of the ratings that come from text, how many were read and how many were not."""
        totals = self.tables.totals[0]
        return int(totals["read"]), int(totals["rated"] - totals["verdicts"])

    @property
    def nbytes(self) -> int:
        """The size of the arrays. Ids, interactions and category names are Python objects on top of that."""
        arrays = (*self.tables, *self.tables.user_bytes, *self.tables.item_bytes)
        return sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))

    def add_interactions(self, rows: Iterable[Contact]) -> None:
        """Add to the multiset of interactions."""
        self.ties.add(rows)

    def remove_interactions(self, rows: Iterable[Contact]) -> None:
        """Take one copy of each row out of it, where there is one."""
        self.ties.remove(rows)

    def contacts_of(self, user: str) -> list[str]:
        """The users who have any interaction towards this one, sorted."""
        return sorted(self.user_ids[sender] for sender in self.ties.senders(self.user_map.number(user)))

    def describe(self, item: str, field: str, value: Any) -> None:
        """Set an item's `categories`, `place` (lat, lon) or `hidden`. None clears it."""
        self.describe_each(field, {item: value})

    def describe_each(self, field: str, values: Mapping[str, Any]) -> None:
        numbers = self.item_map.add(list(values), np.array(list(map(bool, values.values())))).tolist()
        self._reserve(0)
        self.catalog.describe(
            field, {n: value for n, value in zip(numbers, values.values(), strict=True) if n}
        )

    def set_terms(self, items: Sequence[str], field: str, terms: np.ndarray) -> None:
        """Set the terms of one of `content.FIELDS`, as a full row for each item. Zeros clear them."""
        numbers = self.item_map.add(items)
        self._reserve(0)
        self._settled = False
        while (done := content.set_terms(self.tables, numbers, content.FIELDS[field][0], terms)) < len(terms):
            postings.make_room(self.tables.pool)
            numbers, terms = numbers[done:], terms[done:]

    def is_hidden(self, item: str) -> bool:
        return bool(self.item_map.row(item)["hidden"])

    def _reserve(self, added: int) -> None:
        tables = self.tables
        rows = 1 + int(tables.totals["size"][0] + tables.totals["rejected"][0]) + added
        reserve(tables.pairs, rows)
        reserve(tables.stale, len(self.item_ids))
        reserve(tables.terms, len(self.item_ids) * TERMS_PER_ITEM)
        if rows > len(tables.buckets):
            tables.buckets.fill(0)
            tables.buckets.resize(1 << rows.bit_length(), refcheck=False)
            writes.rehash(tables.pairs, tables.buckets)

    def _feedback(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        feedback = np.empty(len(users), FEEDBACK)
        writes.get_feedback(self.tables.pairs, self.tables.buckets, users, items, feedback)
        return feedback

    def _newest(self, row: np.void, count: int) -> np.ndarray:
        pool, browsed = self.tables.pool, int(row["browsed"])
        others = writes.list_others(pool, int(row["root"]), min(int(row["size"]) - browsed, count))
        if left := min(browsed, count - len(others)):
            return np.append(others, writes.list_others(pool, int(row["browsed_root"]), left))
        return others


def _check_lengths(*columns: Sequence[str] | np.ndarray) -> None:
    if len(set(map(len, columns))) > 1:
        raise ValueError("The columns differ in length.")
