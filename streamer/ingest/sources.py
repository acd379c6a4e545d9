"""The layouts of the topics that a user already has."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

from pydantic import BaseModel

from streamer.errors import StreamerError
from streamer.events import MODELS, Kind
from streamer.ingest.decode import decode_json
from streamer.ingest.formats.reader import Origin, SourceReader
from streamer.ingest.layout import Layout
from streamer.ingest.mapping import by_own_fields
from streamer.settings import FieldSettings, TopicSource, field_settings


class SourceLayout(Layout[Any]):
    """A topic whose records may be in any format, and hold any number of events."""

    def __init__(self, source: TopicSource) -> None:
        super().__init__(MODELS[source.kind], **field_settings(source))
        self._source = source
        self._reader = SourceReader(self.fields, source, self.read_picked)
        if source.registry:
            try:
                from streamer.ingest.registry import Registry
            except ImportError:
                raise StreamerError(
                    "A schema registry needs the extra `registry`: install `.[registry]`."
                ) from None
            self.registry = Registry(source.registry)

    def events(self, value: bytes | None, key: bytes | None, offset: int, time: int) -> Sequence[Any]:
        if self.registry and value and self.registry.frames(value):
            record = self.registry.decode(value)
        else:
            record = None if value is None else self._reader.schemas.parse(value, decode_json)
        is_keyed = bool(key and key[0] in b"{\0")
        return self._reader.events(record, partial(self._origin, key, offset, time), is_keyed)

    def _origin(self, key: bytes | None, offset: int, time: int) -> Origin:
        return Origin(offset, time // 1000, self._source.topic, partial(self._key, key) if key else None)

    def _key(self, key: bytes) -> Any:
        return self.registry.decode(key) if self.registry and self.registry.frames(key) else decode_json(key)


def source_layouts(sources: Sequence[TopicSource]) -> dict[str, tuple[Kind, Layout[Any]]]:
    return {source.topic: (source.kind, SourceLayout(source)) for source in sources}


def sharing_flags(topics: Mapping[str, Any], flags: FieldSettings, **others: Any) -> list[TopicSource]:
    """The sources that the command line names, each with its kind."""
    if unknown := set(topics.values()) - MODELS.keys():
        raise StreamerError(f"A source's kind is one of {', '.join(MODELS)}, and not {min(unknown)!r}.")
    models = [MODELS[kind] for kind in topics.values()]
    return [
        TopicSource(topic, kind, **others, **own_flags(MODELS[kind], models, **field_settings(flags)))
        for topic, kind in topics.items()
    ]


def own_flags(model: type[BaseModel], among: Collection[type[BaseModel]], **flags: Any) -> dict[str, Any]:
    """The flags for one of several sources that share them. It leaves out the fields of the others."""
    others = {field for other in among for field in other.model_fields} - model.model_fields.keys()
    for name in ("mapping", "fixed"):
        flags[name] = {
            field: to for field, to in by_own_fields(model, flags[name]).items() if field not in others
        }
    return flags
