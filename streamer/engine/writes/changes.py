"""Changes to the rows of a database become facts: the new version, and a deletion of each that it replaces."""

from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import Any

from streamer.engine.deletions.erasures import Erasures
from streamer.engine.writes.intake import facts_of
from streamer.engine.writes.stamps import Stamp
from streamer.events import Event, Post
from streamer.events.changes import UNCHANGED, RowChange
from streamer.events.models import lacks_item
from streamer.store.codec import pack
from streamer.store.facts import UNTIMED, DeletionFact, Fact, ItemFact, PostFact
from streamer.store.store import Store
from streamer.units import UNDATED

Row = tuple[str, ...]
"""A table's name, then an identity in it."""
Link = Callable[[list[Fact]], tuple[list[Fact], list[int]]]


def _facts_of_row(event: Event | None, change: RowChange, stamp: Stamp) -> list[Any]:
    if event is None:
        return []
    facts = facts_of((event,), ((change.time or stamp[0], *stamp[1:]),))
    for fact in facts:
        fact.order = change.revision
        if type(fact) is PostFact:
            fact.source = change.source
    return facts


def facts_of_inserts(changes: Sequence[RowChange], stamps: Sequence[Stamp]) -> list[Fact]:
    """Needs no state, and is right unless a deletion covers one of them."""
    pairs = zip(changes, stamps, strict=True)
    return [fact for change, stamp in pairs for fact in _facts_of_row(change.event, change, stamp)]


def facts_of_changes(
    changes: Sequence[RowChange], stamps: Sequence[Stamp], store: Store, erasures: Erasures, link: Link
) -> list[Fact]:
    """The store must hold all that earlier changes of these rows led to. Repeating a change alters nothing."""
    if all(change.is_insert and not lacks_item(change.event) for change in changes):
        facts = facts_of_inserts(changes, stamps)
        if not any(map(erasures.cover, facts)):
            return facts
    elif all(map(_is_whole_post, changes)) and _are_new(facts := facts_of_inserts(changes, stamps), store):
        return facts  # as in a table's first snapshot
    rows = _Rows(store, link)
    return [fact for each in zip(changes, stamps, strict=True) for fact in rows.apply(*each)]


def _row(fact: Fact) -> Row:
    return fact.table, *fact.identity()


def _is_whole_post(change: RowChange) -> bool:
    event = change.event
    return type(event) is Post and bool(event.item) and event.text != UNCHANGED and not change.before


def _are_new(posts: list[Any], store: Store) -> bool:
    """Whether each is the first version of its row."""
    ids = {post.id for post in posts}
    return len(ids) == len(posts) and not (
        any(map(store.posts_with_id, ids))
        or any(store.get("posts", [pack(post.identity()) for post in posts]))
        or any(store.get("deletions", [pack(_deletion_of(post).identity()) for post in posts]))
    )


def _deletion_of(fact: Fact) -> DeletionFact:
    return DeletionFact(0, 0, 0, row=_row(fact))


class _Rows:
    """The stored rows, as the changes so far have left them."""

    def __init__(self, store: Store, link: Link) -> None:
        self._store, self._link = store, link
        self._facts: dict[Row, Any] = {}
        self._posts: dict[tuple[str, str, str | None], list[Any]] = {}

    def apply(self, change: RowChange, stamp: Stamp) -> list[Fact]:
        event = change.event
        new = self._linked(row := _facts_of_row(event, change, stamp))
        before = [] if lacks_item(change.before) else _facts_of_row(change.before, change, stamp)
        if new and type(new[0]) is ItemFact:
            return new
        known = [*self._posts_of(change), *filter(None, [self._get(_row(fact)) for fact in new + before])]
        if any(fact and fact.order > change.revision for fact in [*known, *map(self._deletion, new)]):
            return []  # it has come before
        if event and getattr(event, "text", None) == UNCHANGED:
            new = self._linked(row := _facts_of_row(_with_text(event, known), change, stamp))

        old = {_row(fact): fact for fact in [*filterfalse(self._deletion, before), *known]}
        time = max([self._winning_time(fact, old.pop(_row(fact), None)) for fact in new], default=0)
        for fact in new:
            fact.time = time
        deletions = [DeletionFact(fact.time, change.revision, stamp[2], row=row) for row, fact in old.items()]
        if change.id and not change.source:  # a status may arrive after its delete, which names no author
            deletions.append(DeletionFact(stamp[2], 0, stamp[2], post=change.id))
        self._facts |= dict.fromkeys(old) | {_row(fact): fact for fact in new + deletions}
        self._posts[change.source, change.kind, change.id] = new
        return deletions + new or row  # a row that names nothing is counted when the facts are linked

    def _linked(self, facts: list[Any]) -> list[Any]:
        return self._link(facts)[0]

    def _get(self, row: Row) -> Any:
        return self._facts[row] if row in self._facts else self._store.get(row[0], [pack(row[1:])])[0]

    def _deletion(self, fact: Fact) -> Any:
        return self._get(_row(_deletion_of(fact)))

    def _posts_of(self, change: RowChange) -> list[Any]:
        """By the row's key, as a change need not say whose post it was, or on which item."""
        if not change.id:
            return []
        if (posts := self._posts.get((change.source, change.kind, change.id))) is not None:
            return posts
        named = self._store.posts_with_id(change.id)
        return [post for post in named if (post.source, post.kind) == (change.source, change.kind)]

    def _winning_time(self, fact: Fact, previous: Fact | None) -> int:
        """No older than the version that it replaces, and just past a deletion that an earlier change made."""
        time = max(fact.time, previous.time) if previous and previous.order != fact.order else fact.time
        deletion = self._deletion(fact)
        if deletion and deletion.order > UNTIMED and time <= deletion.time:
            return fact.arrived if deletion.time == UNDATED else deletion.time + 1
        return time


def _with_text(event: Any, known: Sequence[Any]) -> Event | None:
    """With the text that the update left as it was. If none is stored, only stars or a visit can remain."""
    text = next(filter(None, (post.written or post.text for post in known)), None)
    if not text and not (event.item and getattr(event, "stars", True)):
        return None
    return event.model_copy(update={"text": text})
