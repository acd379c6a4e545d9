"""Takes erased text out of RocksDB's files. A deleted row stays in them until they are compacted."""

from collections.abc import Callable

from streamer.store.codec import key_prefix
from streamer.store.store import Change
from streamer.store.tables import LAST_KEY, Batch, Tables

Span = tuple[bytes, bytes]


def _covering(*spans: Span | None) -> Span | None:
    bounds = [bound for span in spans for bound in span or ()]
    return (min(bounds), max(bounds)) if bounds else None


class Purge:
    """`due` is the span of post keys to compact. It is written with the deletion, so a crash cannot lose it."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.due = _covering(tables.noted("purge"))
        self._since_begun: Span | None = None
        self.derived: list[Callable[[], None]] = []
        """Each purges a file that is kept beside RocksDB's."""

    def stage(self, batch: Batch, change: Change) -> None:
        if deletions := change.added["deletions"].values():
            starts = [key_prefix(4, deletion.user) if deletion.user else b"" for deletion in deletions]
            span = _covering(*((start, start + LAST_KEY) for start in starts))
            self.due, self._since_begun = _covering(self.due, span), _covering(self._since_begun, span)
            batch.note("purge", self.due)

    def begin(self) -> Span | None:
        self._since_begun = None
        return self.due

    def run(self, span: Span) -> None:
        """Slow, and safe on another thread."""
        self._tables.purge(*span)
        for purge in self.derived:
            purge()

    def finish(self) -> None:
        """What was due at `begin` is off the disk."""
        self.due = self._since_begun
        with self._tables.batch() as batch:
            batch.note("purge", self.due)
