"""The state that facts make, on disk and in memory, and `apply`, through which every fact enters it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from streamer.engine.deletions.erasures import Erasures
from streamer.engine.deletions.purge import Purge
from streamer.engine.deletions.untimed import Untimed
from streamer.engine.models.scorers import Scorers
from streamer.engine.ratings import Ratings
from streamer.engine.writes.descriptions import describe
from streamer.engine.writes.feedback import contacts
from streamer.engine.writes.merge import merge
from streamer.errors import StreamerError
from streamer.index import Index
from streamer.ingest.mapping import MAX_IGNORED_NAMES
from streamer.store.codec import pack
from streamer.store.facts import UNTIMED, DeletionFact, Fact
from streamer.store.store import Change, Store


class State:
    """Belongs to one thread at a time: compiled code reads the index without checking bounds."""

    def __init__(self, path: Path, *, log: str | None = None, read_only: bool = False) -> None:
        self.store = store = Store(path, log=log, read_only=read_only)
        self.index = Index()
        self.listeners: list[Callable[[Change], None]] = []
        """Each is told of every change, once reads see it."""
        self._whole, self.closed = True, False
        try:
            store.complete_counts()
            self.scorers = Scorers(store.facts("scorers"))
            self.erasures = Erasures(store, self.index)
            self.untimed = Untimed(store, self.erasures)
            self.listeners.append(self.untimed.on_change)
            self.ratings = Ratings(store, self.index, self.scorers)
            self.purge = Purge(store.tables)
            self.ratings.load()
            interactions = store.facts("interactions")
            while some := contacts(islice(interactions, 50_000)):
                self.index.add_interactions(some)
            describe(self.index, store.facts("items"))
            self.index.settled()
            self._finish_deletions()
        except BaseException:
            store.close()
            raise
        self.ignored: set[str] = set(store.tables.noted("ignored", ()))
        """Names of fields that producers sent and nothing reads."""

    def apply(self, facts: Iterable[Fact], offset: int | None = None) -> Change:
        """Store facts, with the log offset that follows them, and let reads see them.

        If this raises, memory may differ from the disk. Nothing more is written; open the folder again.
        """
        if self.store.read_only:
            raise StreamerError(f"The state folder {self.store.folder.path} is open read-only.")
        return self._apply(facts, offset)

    def _apply(self, facts: Iterable[Fact], offset: int | None) -> Change:
        self._begin()
        return self._commit(merge(facts, self.store, self.index, self.erasures), offset)

    def _finish_deletions(self) -> None:
        """Those that a writer began and was killed in, or is still at. A reader finishes them in memory."""
        if deletions := list(self.store.unfinished.deletions.values()):
            for _ in self.erase_in_steps(deletions):
                pass
            self._apply(deletions, None)

    def erase_in_steps(self, facts: Iterable[Fact]) -> Iterator[None]:
        """Short steps that take away most of large deletions, so that applying those is then quick.

        First all the deletions are recorded as begun. From then on they happen whole, even after a crash.
        """
        deletions = [fact for fact in facts if type(fact) is DeletionFact]
        if deletions:
            self.store.unfinished.begin(deletions)
        for deletion in deletions:
            hide = False
            for change in self.erasures.in_parts(deletion):
                if hide := bool(deletion.item) and deletion.order == UNTIMED:  # it leaves the answers at once
                    self.index.describe(deletion.item, "hidden", True)
                self._begin()
                self._commit(change, None)
                yield
            if hide:
                (hidden,) = self.store.get("items", [pack((deletion.item, "hidden"))])
                self.index.describe(deletion.item, "hidden", hidden and hidden.hidden)
            yield

    def _begin(self) -> None:
        if not self._whole:
            raise StreamerError("An earlier write failed, so the state folder has to be opened again.")
        self._whole = False

    def _commit(self, change: Change, offset: int | None) -> Change:
        fingerprint = self.scorers.current.fingerprint
        if change.added["scorers"]:
            self.scorers.update(change.added["scorers"].values())
        self.scorers.score(change.added["posts"].values())

        if self.store.read_only:
            self.store.hide(change)
        else:
            with self.store.tables.batch() as batch:
                self.store.stage(batch, change, offset)
                self.ratings.stage(batch, change)
                self.purge.stage(batch, change)
                if self.scorers.current.fingerprint != fingerprint:
                    self.ratings.start_rescoring(batch, change)

        self.ratings.apply(change)
        if change.removed["interactions"]:
            self.index.remove_interactions(contacts(change.removed["interactions"].values()))
        if change.added["interactions"]:
            self.index.add_interactions(contacts(change.added["interactions"].values()))
        if change.removed["items"] or change.added["items"]:
            describe(self.index, change.removed["items"].values(), remove=True)
            describe(self.index, change.added["items"].values())
        for listener in self.listeners:
            listener(change)
        self._whole = True
        return change

    def note_ignored(self, names: set[str]) -> None:
        if not names <= self.ignored and len(self.ignored) < MAX_IGNORED_NAMES:
            self.ignored |= names
            with self.store.tables.batch() as batch:
                batch.note("ignored", sorted(self.ignored))

    def finish_rescoring(self) -> None:
        for _ in self.ratings.rescore(slices=10):
            pass

    def close(self, *, purge: bool = True) -> None:
        """Save what makes the next start quick, and take erased text off the disk."""
        if self.closed:
            return
        self.closed = True
        try:
            if self._whole and not self.store.read_only:
                if self.ratings.needs_saving:
                    for _ in self.ratings.save():
                        pass
                if purge and (span := self.purge.begin()):
                    self.purge.run(span)
                    self.purge.finish()
        finally:
            self._whole = False
            self.store.close()
