"""A record's whole way: decode, map fields, validate."""

from typing import Any, Generic

from streamer.ingest.decode import Decoder, decode_json
from streamer.ingest.mapping import FieldMap
from streamer.ingest.validate import E, validate
from streamer.settings import FieldSettings


class Layout(Generic[E]):
    """How one producer's records become events of one model. `settings` are those of FieldSettings.

    >>> from streamer.events.models import Post
    >>> layout = Layout(Post, mapping={"user": "by.id"}, scale=(0, 10))
    >>> post = layout.read_bytes(b'{"by": {"id": 7}, "ASIN": "a", "rating": 5, "verified": true}')
    >>> post.user, post.item, post.stars, layout.ignored
    ('7', 'a', 3.0, {'verified'})
    """

    def __init__(self, model: type[E], *, decode: Decoder = decode_json, **settings: Any) -> None:
        self.model = model
        self._decode = decode
        self.fields = FieldMap(model, FieldSettings(**settings))
        self.ignored = self.fields.ignored

    def read_bytes(self, data: bytes | None) -> E:
        return self.read(self._decode(data))

    def read(self, record: Any) -> E:
        """The event in one decoded record. Null counts as absent. Raises RefusedError."""
        return validate(self.model, self.fields.complete(self.fields.pick(record)))
