"""Records that are within the limits and built to cost as much as they can."""

import tracemalloc

import pytest

from streamer import Post, StreamerError
from streamer.ingest import Layout, parse_json


@pytest.mark.parametrize(
    "value", [b'"%s"' % (b"1" * 900_000 + b"x"), b"1" * 900_000], ids=["string", "number"]
)
def test_a_number_of_a_million_digits_is_refused(value):
    with pytest.raises(StreamerError):
        Layout(Post).read(parse_json(b'{"user": "u", "item": "a", "stars": %s}' % value))


def test_the_names_of_very_wide_records_are_not_kept():
    layout = Layout(Post)
    tracemalloc.start()
    for record in range(5):
        layout.read(
            {"user": "u", "item": "a", "stars": 4} | {f"{record} {name}": 0 for name in range(10_000)}
        )
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 500_000
