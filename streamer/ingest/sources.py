"""The layouts of the topics that a user already has."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

from streamer.errors import StreamerError
from streamer.events import MODELS, Kind
from streamer.ingest.layout import Layout
from streamer.ingest.mapping import by_own_fields
from streamer.ingest.validate import E
from streamer.settings import Sources


def source_layouts(sources: Sources) -> dict[str, tuple[Kind, Layout[Any]]]:
    kinds: dict[str, Any] = dict(sources.topics)
    if unknown := set(kinds.values()) - MODELS.keys():
        raise StreamerError(f"A source's kind is one of {', '.join(MODELS)}, and not {min(unknown)!r}.")
    models = [MODELS[kind] for kind in kinds.values()]
    flags = {name: getattr(sources, name) for name in ("mapping", "fixed", "ignore", "scale", "unrated")}
    return {topic: (kind, shared_layout(MODELS[kind], models, **flags)) for topic, kind in kinds.items()}


def shared_layout(model: type[E], among: Collection[type[BaseModel]], **flags: Any) -> Layout[E]:
    """The layout of one of several sources that share their flags. It leaves out the fields of the others."""
    others = {field for other in among for field in other.model_fields} - model.model_fields.keys()
    for name in ("mapping", "fixed"):
        flags[name] = {
            field: to for field, to in by_own_fields(model, flags[name]).items() if field not in others
        }
    return Layout(model, **flags)
