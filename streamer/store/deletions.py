"""Which deletions name a fact, and the record that makes a deletion of several writes happen whole."""

from collections.abc import Sequence

from streamer.store.codec import decode, encode, pack
from streamer.store.facts import DeletionFact, Fact, InteractionFact, ItemFact, PostFact, VoteFact
from streamer.store.tables import Batch, Tables

_PREFIX = b"erasing/"


def targets(fact: Fact) -> tuple[tuple[str, ...], ...]:
    """The identities of the deletions that name this fact."""
    row = ("", "", "", fact.table, *fact.identity())
    match fact:
        case PostFact(user=user, item=item, id=post):
            return (user, "", ""), ("", item, ""), (user, "", post), (user, item, post), ("", "", post), row
        case InteractionFact():
            return (fact.user, "", ""), (fact.to, "", ""), row
        case VoteFact():
            return (fact.user, "", ""), (fact.author or fact.user, "", ""), row
        case ItemFact():
            return ("", fact.item, ""), row
    return ()


class Unfinished:
    """Deletions that are begun and not yet stored. Whoever opens the folder treats them as having happened."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.deletions: dict[bytes, DeletionFact] = {
            key.removeprefix(_PREFIX): decode(value) for key, value in tables.scan("meta", _PREFIX)
        }
        """By their key in the `deletions` table."""

    def begin(self, deletions: Sequence[DeletionFact]) -> None:
        """Record, in one write, those that are newer than any that is stored or begun."""
        begun = {}
        keys = [pack(deletion.identity()) for deletion in deletions]
        for deletion, key, stored in zip(deletions, keys, self._tables.get("deletions", keys), strict=True):
            rival = self.deletions.get(key) or (stored and decode(stored))
            if not rival or rival.version() < deletion.version():
                begun[key] = self.deletions[key] = deletion
        if begun:
            with self._tables.batch() as batch:
                batch.put("meta", [(_PREFIX + key, encode(deletion)) for key, deletion in begun.items()])

    def stage(self, batch: Batch, stored: dict[bytes, DeletionFact]) -> None:
        """Forget those that this write stores or supersedes."""
        for key, deletion in stored.items():
            if key in self.deletions and self.deletions[key].version() <= deletion.version():
                del self.deletions[key]
                batch.delete("meta", [_PREFIX + key])

    def erases(self, user: str) -> bool:
        return pack((user, "", "")) in self.deletions

    def reach(self, fact: Fact) -> bool:
        named = (self.deletions.get(pack(target)) for target in targets(fact))
        return any(deletion and deletion.reaches(fact) for deletion in named)
