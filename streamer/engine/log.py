"""What a state folder keeps for a Kafka worker."""

from typing import Any

from streamer.store.store import Store


class LogState:
    """`id` is the UUID of the facts topic that the folder follows, or None for a local folder."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.id = store.folder.log
        self.noted = store.tables.noted
        self.garbage, self.forget_garbage = store.garbage, store.forget_garbage

    @property
    def offset(self) -> int:
        """That of the first fact which is not applied yet."""
        return self._store.offset

    def note(self, **values: Any) -> None:
        """Keep small values by name, in one write. `noted` reads them."""
        with self._store.tables.batch() as batch:
            for name, value in values.items():
                batch.note(name, value)
