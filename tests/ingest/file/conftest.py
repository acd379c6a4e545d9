import pytest

from streamer.errors import StreamerError
from streamer.ingest.file import Reader, ReadOptions


class Outcome:
    """All that reading one file gave."""

    def __init__(self, path, model, options):
        self.refused = []
        self.reader = Reader(path, model, ReadOptions(**options), self.refused.append)
        self.events = [event for batch in self.reader.batches() for event in batch]

    def values(self, *fields):
        """These fields of each event, after checking that no row was refused."""
        assert self.refused == []
        rows = [tuple(getattr(event, field) for field in fields) for event in self.events]
        return rows if len(fields) > 1 else [value for (value,) in rows]


@pytest.fixture
def read(tmp_path):
    """Reads text, bytes or a path. The file's name says nothing of its format."""

    def read(content, model=None, **options):
        if isinstance(content, str | bytes):
            data = content.encode() if isinstance(content, str) else content
            (content := tmp_path / "input").write_bytes(data)
        return Outcome(content, model, options)

    return read


@pytest.fixture
def fault(read):
    """The message with which a whole file is turned down."""

    def fault(content, model=None, **options):
        with pytest.raises(StreamerError) as caught:
            read(content, model, **options)
        return str(caught.value)

    return fault
