"""Deletions: which facts they cover, and which stored rows they reach."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from streamer.index import Index
from streamer.store.codec import pack
from streamer.store.deletions import targets
from streamer.store.facts import FACT_TYPES, DeletionFact, Fact, ItemFact, PostFact
from streamer.store.store import Change, Store
from streamer.units import UNDATED

NEVER = UNDATED - 1
_PART_FACTS = 100


class Erasures:
    """The time up to which each target is erased. Deletions are kept for ever, as late facts may yet come."""

    def __init__(self, store: Store, index: Index) -> None:
        self._store = store
        self._index = index
        self._until: dict[tuple[str, ...], int] = {}
        self.latest = NEVER
        """Nothing newer than this is erased."""
        for deletion in store.facts("deletions"):
            self.add(deletion)

    def add(self, deletion: DeletionFact) -> None:
        self._until[deletion.identity()] = deletion.time
        self.latest = max(self.latest, deletion.time)

    def cover(self, fact: Fact) -> bool:
        if fact.time > self.latest:
            return False
        until = self._until
        return any(fact.time <= until.get(target, NEVER) for target in targets(fact))

    def stored_for(self, deletion: DeletionFact) -> Iterator[Any]:
        """Every stored fact that the deletion names, whatever its time."""
        store, user, item = self._store, deletion.user, deletion.item
        if deletion.row:
            if deletion.row[0] in FACT_TYPES:
                yield from filter(None, store.get(deletion.row[0], [pack(deletion.row[1:])]))
        elif deletion.post and not user:
            yield from store.posts_with_id(deletion.post)
        elif deletion.post:
            yield from store.posts_named(deletion.post, *filter(None, (user, item)))
        elif user:
            for table in ("posts", "interactions", "votes"):
                yield from store.facts(table, user)
            yield from store.votes_naming(user)
            for other in self._index.contacts_of(user):
                yield from store.facts("interactions", other, user)
        else:
            yield from store.facts("items", item)
            for number in self._index.feedback_on(item)[0].tolist():
                yield from store.facts("posts", self._index.user_ids[number], item)

    def in_parts(self, deletion: DeletionFact) -> Iterator[Change]:
        """Small changes, to be applied one by one, that leave a new deletion little to erase."""
        if deletion.post or deletion.row or deletion.time <= self._until.get(deletion.identity(), NEVER):
            return
        stored = (fact for fact in self.stored_for(deletion) if type(fact) is not ItemFact)
        part = list(islice(stored, _PART_FACTS))
        while following := list(islice(stored, _PART_FACTS)):
            change = Change()
            for fact in self._still_reached(deletion, part):
                change.removed[fact.table][pack(fact.identity())] = fact
            for fact in self._still_reached(deletion, following[:1]):
                if type(fact) is PostFact:
                    change.unfinished.add((fact.user, fact.item))
            yield change
            part = following

    def _still_reached(self, deletion: DeletionFact, facts: list[Fact]) -> Iterator[Any]:
        """They are read again, as other writes may have come between the parts."""
        for table, some in groupby(facts, lambda fact: fact.table):
            stored = self._store.get(table, [pack(fact.identity()) for fact in some])
            yield from filter(deletion.reaches, filter(None, stored))
