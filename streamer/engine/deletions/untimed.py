"""Deletions that were sent with no time. They erase what arrived before them, whatever it is dated.

A deletion reaches by time, so each row that is dated later gets a deletion of its own. Moving the first one's
time instead would also erase what the user writes next.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse
from typing import Any

from streamer.engine.deletions.erasures import NEVER, Erasures
from streamer.store.codec import pack
from streamer.store.deletions import targets
from streamer.store.facts import RECEIPT, UNTIMED, DeletionFact, Fact
from streamer.store.store import Change, Store
from streamer.units import LATEST, SECOND, now

_TRANSIT = SECOND // 50
"""A record that arrives within this long of its timestamp has a right clock behind it."""

Target = tuple[str, ...]
Cutoff = tuple[int, int]
"""When a deletion arrived, and when it was sent, which settles a draw with a row that arrived with it."""


class Untimed:
    def __init__(self, store: Store, erasures: Erasures) -> None:
        self._store = store
        self._erasures = erasures
        self._cutoffs: dict[Target, Cutoff] = {}
        self._first_arrivals: dict[tuple[Target, int], int] = {}
        """By target and time of sending, which is what a repeat has in common with the first delivery."""
        self._latest = NEVER
        """Nothing that arrived after this is erased for having arrived early."""
        self._add(store.facts("deletions"))

    def on_change(self, change: Change) -> None:
        self._add(change.added["deletions"].values())

    def _add(self, deletions: Iterable[DeletionFact]) -> None:
        for deletion in _untimed(deletions):
            target, (arrived, sent) = _terms(deletion)
            self._cutoffs[target] = max(self._cutoffs.get(target, (NEVER, NEVER)), (arrived, sent))
            self._latest = max(self._latest, arrived)
            if deletion.row:
                self._first_arrivals[target, sent] = arrived
            else:
                self._first_arrivals.setdefault((target, deletion.time), deletion.time)

    def resolve(self, facts: list[Fact], from_topic: bool) -> list[Fact]:
        """New facts, with what their deletions that have no time need before they are logged or stored.

        Those from an input topic get their row deletions later, in the log's order, from `missed_rows`.
        """
        return self._with_receipts(facts) if from_topic else self._with_row_deletions(facts)

    def _with_row_deletions(self, facts: list[Fact]) -> list[Fact]:
        """New facts, and what makes each deletion with no time also reach the rows that are dated ahead."""
        return facts + [row for deletion in _untimed(facts) for row in self._ahead_of(deletion)]

    def _with_receipts(self, facts: list[Fact]) -> list[Fact]:
        """New facts from Kafka, where a deletion with no time is dated by its producer's clock.

        If that clock is wrong, the deletion gets a receipt that says when it first arrived.
        """
        checked: list[Fact] = []
        for fact in facts:
            if type(fact) is DeletionFact and fact.order == UNTIMED:
                target, sent = fact.identity(), fact.time
                arrived = self._first_arrivals.setdefault((target, sent), fact.arrived)
                if not 0 <= arrived - sent <= _TRANSIT:
                    checked.append(DeletionFact(arrived, UNTIMED, arrived, row=(RECEIPT, *target, str(sent))))
                    fact.time = min(sent, arrived - 1)
            checked.append(fact)
        return checked

    def may_reach(self, oldest: int, first_arrival: int) -> bool:
        """Whether any deletion could reach facts that are no older, and arrived no sooner."""
        return oldest <= self._erasures.latest or first_arrival <= self._latest

    def without_erased(self, facts: Sequence[Fact]) -> list[Fact]:
        """New facts, less the erased. Each that arrived before an applied deletion gives way to its own."""
        kept = []
        for fact in filterfalse(self._erasures.cover, facts):
            if not self._reaches(fact):
                kept.append(fact)
            # A repeat may seem to have arrived sooner than it did. The stored copy knows.
            elif not any(
                row.version() == fact.version() and not self._reaches(row) for row in self._stored(fact)
            ):
                kept.append(_row_deletion(fact))
        return kept

    def concerns(self, facts: Sequence[Fact]) -> bool:
        """Whether applying these may leave rows for `missed_rows`."""
        return any(_untimed(facts)) or any(map(self._reaches, facts))

    def missed_rows(self, applied: Sequence[Fact]) -> list[DeletionFact]:
        """Deletions for the rows that these facts left, though a deletion with no time arrived after them."""
        rows = [row for fact in applied if self._reaches(fact) for row in self._stored(fact)]
        found = [_row_deletion(row) for row in rows if self._reaches(row)]
        found += [row for deletion in _untimed(applied) for row in self._ahead_of(deletion)]
        return list({deletion.row: deletion for deletion in found}.values())

    def _reaches(self, fact: Fact) -> bool:
        if fact.arrived > self._latest:
            return False
        moment, cutoffs = (fact.arrived, fact.time), self._cutoffs
        return any(target in cutoffs and moment <= cutoffs[target] for target in targets(fact))

    def _stored(self, fact: Fact) -> Iterator[Any]:
        return filter(None, self._store.get(fact.table, [pack(fact.identity())]))

    def _ahead_of(self, deletion: DeletionFact) -> list[DeletionFact]:
        target, cutoff = _terms(deletion)
        if not deletion.row and self._store.ahead <= deletion.time:
            return []
        erased_until = min(cutoff[0] - 1, cutoff[1]) if deletion.row else deletion.time
        return [
            _row_deletion(fact)
            for fact in self._erasures.stored_for(DeletionFact(0, 0, 0, *target))
            if fact.time > erased_until and (fact.arrived, fact.time) <= cutoff
        ]


def _untimed(facts: Iterable[Fact]) -> list[DeletionFact]:
    return [fact for fact in facts if type(fact) is DeletionFact and fact.order == UNTIMED]


def _terms(deletion: DeletionFact) -> tuple[tuple[str, str, str], Cutoff]:
    if deletion.row:
        _, user, item, post, sent = deletion.row
        return (user, item, post), (deletion.time, int(sent))
    return (deletion.user, deletion.item, deletion.post), (deletion.time, LATEST)


def _row_deletion(fact: Fact) -> DeletionFact:
    return DeletionFact(fact.time, 0, now(), row=(fact.table, *fact.identity()))
