"""What can be read from a state folder without loading its index."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from streamer.engine.models.scorers import Scorers
from streamer.store.dump import dump
from streamer.store.store import Store


def stored_scorers(data: Path | None) -> Scorers:
    """The scorer in a state folder, without loading the rest; or the default one."""
    if data is None:
        return Scorers()
    with closing(Store(data, read_only=True)) as store:
        return Scorers(store.facts("scorers"))


@contextmanager
def dump_lines(data: Path) -> Iterator[Iterator[bytes]]:
    with closing(Store(data, read_only=True)) as store:
        yield dump(store)
