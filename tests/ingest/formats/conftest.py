import json

import pytest

from streamer.events.changes import kind_of, shown
from streamer.ingest.sources import SourceLayout
from streamer.settings import TopicSource


@pytest.fixture
def read():
    """What a record of a source's topic holds, as a dry run would show it."""

    def events(record, key=None, **settings):
        value, key = (None if each is None else json.dumps(each).encode() for each in (record, key))
        found = SourceLayout(TopicSource("shop", **settings)).events(value, key, 0, 1_709_287_200_000_000)
        return [(kind_of(event), shown(event)) for event in found]

    return events
