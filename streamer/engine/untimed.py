"""Deletions that were sent with no time. They also erase what was stored before them but is dated later."""

from collections.abc import Iterable

from streamer.engine.erasures import NEVER, Erasures, targets
from streamer.store.facts import UNTIMED, DeletionFact, Fact
from streamer.store.store import Change, Store
from streamer.units import now


class Untimed:
    def __init__(self, store: Store, erasures: Erasures) -> None:
        self._store = store
        self._erasures = erasures
        self._until: dict[tuple[str, ...], int] = {}
        self._add(store.facts("deletions"))

    def on_change(self, change: Change) -> None:
        self._add(change.added["deletions"].values())

    def _add(self, deletions: Iterable[DeletionFact]) -> None:
        self._until.update((each.identity(), each.time) for each in deletions if each.order == UNTIMED)

    def reaching_ahead(self, facts: list[Fact]) -> list[Fact]:
        """New facts, and what makes each deletion with no time also reach the rows that are dated ahead."""
        untimed = [fact for fact in facts if type(fact) is DeletionFact and fact.order == UNTIMED]
        return facts + [row for deletion in untimed for row in self.ahead_of(deletion)]

    def ahead_of(self, deletion: DeletionFact) -> list[DeletionFact]:
        """Deletions for the rows that were stored before an untimed deletion, but are dated after it.

        Naming each row spares what the user writes next, which moving the deletion's time would not.
        """
        if self._store.ahead <= deletion.time:
            return []
        return [
            _row_deletion(fact)
            for fact in self._erasures.stored_for(deletion)
            if fact.arrived <= deletion.time < fact.time
        ]

    def overtaken(self, change: Change) -> list[DeletionFact]:
        """The same, for rows and untimed deletions that passed each other on their different topics."""
        added, untimed = change.added, self._until
        found = [
            row
            for each in added["deletions"].values()
            if each.order == UNTIMED
            for row in self.ahead_of(each)
        ]
        if untimed:
            ahead = [fact for rows in added.values() for fact in rows.values() if fact.time > fact.arrived]
            late = [
                fact
                for fact in ahead
                if any(fact.arrived <= untimed.get(each, NEVER) for each in targets(fact))
            ]
            found += map(_row_deletion, late)
        return found


def _row_deletion(fact: Fact) -> DeletionFact:
    return DeletionFact(fact.time, 0, now(), row=(fact.table, *fact.identity()))
