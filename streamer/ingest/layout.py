"""A record's whole way: decode, map fields, validate."""

from collections.abc import Iterator, Sequence
from typing import Any, Generic

from streamer.errors import RefusedError
from streamer.ingest.decode import Decoder, decode_json, in_entry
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
        self.registry: Any = None
        self._decode = decode
        self.fields = FieldMap(model, FieldSettings(**settings))
        self.ignored = self.fields.ignored

    def read_bytes(self, data: bytes | None) -> E:
        return self.read(self._decode(data))

    def events(self, value: bytes | None, key: bytes | None, offset: int, time: int) -> Sequence[Any]:
        """The events in a Kafka record. Only a source's has other than one, or needs more than its value."""
        return (self.read(self._decode(value)),)

    def read(self, record: Any) -> E:
        """The event in one decoded record. Null counts as absent. Raises RefusedError."""
        return self.read_picked(self.fields.pick(record))

    def read_each(self, body: Any) -> Iterator[E]:
        """The events in a decoded body. A refusal says which entry of an array it is about."""
        for number, record in enumerate(body if type(body) is list else [body], 1):
            try:
                yield self.read(record)
            except RefusedError as error:
                raise (in_entry(number, error) if type(body) is list else error) from None

    def read_picked(self, values: dict[str, Any]) -> E:
        """The event in values that are under the fields' own names. A file's are cleaned first."""
        return validate(self.model, self.fields.complete(values))
