from urllib.parse import parse_qsl

import pytest

from streamer.errors import RefusedError
from streamer.events import Post
from streamer.ingest import Layout
from streamer.ingest.decode import BinaryError, decode_json


def test_what_another_decoder_gives_is_mapped_and_validated():
    layout = Layout(Post, decode=lambda data: dict(parse_qsl(data.decode())), scale=(0, 10))
    assert layout.read_bytes(b"user_id=ann&asin=a&rating=10") == Post(user="ann", item="a", stars=5)


@pytest.mark.parametrize(("data", "is_binary"), [(b"\0\0\0\0\1", True), (b'{"a": \0', False), (b"hi", False)])
def test_a_binary_record_is_told_from_damaged_json(data, is_binary):
    with pytest.raises(RefusedError, match="not JSON") as caught:
        decode_json(data)
    assert isinstance(caught.value, BinaryError) == is_binary
