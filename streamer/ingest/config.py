"""The file that `--config` names: a `[[source]]` for each topic or file, whose keys are named as the flags are."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Any, Literal

import msgspec

from streamer.choices import Kind
from streamer.errors import StreamerError
from streamer.events import MODELS
from streamer.ingest.mapping import FieldMap
from streamer.ingest.paths import Filter
from streamer.settings import FileSource, Format, ReadOptions, TopicSource, read_scale


class _Entry(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    kind: Kind | None = None
    format: Format = "auto"
    mapping: dict[str, str] = msgspec.field(name="map", default_factory=dict)
    fixed: dict[str, Any] = msgspec.field(name="set", default_factory=dict)
    scale: tuple[float, float] | str | None = None
    unrated: float | None = None
    filter: str | None = None
    ignore: tuple[str, ...] = ()


class _Topic(_Entry):
    topic: str
    start: Literal["earliest", "latest"] | None = msgspec.field(name="from", default=None)
    registry: str | None = None


class _File(_Entry):
    file: str
    columns: list[str] | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    time_format: str | None = None
    link: bool | None = None


def topic_sources(path: Path, **defaults: Any) -> list[TopicSource]:
    """`defaults` are for the keys that a source leaves out."""
    return [TopicSource(**defaults | entry) for entry in _entries(path, "topic")]


def file_sources(path: Path, **defaults: Any) -> list[FileSource]:
    """A file is looked for from the folder that the configuration is in."""
    return [
        FileSource(path.parent / entry.pop("file"), entry.pop("kind", None), ReadOptions(**defaults | entry))
        for entry in _entries(path, "file")
    ]


def _entries(path: Path, wanted: str) -> list[dict[str, Any]]:
    """Those with the key `wanted`. The others are checked too."""
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise StreamerError(f"{path} is not TOML in UTF-8: {error}.") from None
    if document.keys() != {"source"} or type(document["source"]) is not list:
        raise StreamerError(f"{path} must hold a [[source]] for each topic or file, and nothing else.")
    entries = []
    for number, table in enumerate(document["source"], 1):
        try:
            entries.append(_entry(table))
        except StreamerError as error:
            raise StreamerError(f"Source {number} of {path}: {error}") from None
    for topic, count in Counter(entry["topic"] for entry in entries if "topic" in entry).items():
        if count > 1:
            raise StreamerError(
                f"{path} has {count} sources for the topic {topic}, and a topic is read one way."
            )
    if not (found := [entry for entry in entries if wanted in entry]):
        raise StreamerError(f"{path} has no source with a `{wanted}`.")
    return found


def _entry(table: Any) -> dict[str, Any]:
    if type(table) is not dict or ("topic" in table) == ("file" in table):
        raise StreamerError("It needs either a `topic` or a `file`.")
    shape = _Topic if "topic" in table else _File
    try:
        entry = msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        raise StreamerError(f"{error}. Its keys are {', '.join(shape.__struct_encode_fields__)}.") from None
    values = {name: value for name, value in msgspec.structs.asdict(entry).items() if value is not None}
    if isinstance(entry.scale, str):
        values["scale"] = read_scale(entry.scale)
    if entry.filter:
        Filter(entry.filter)
    if entry.kind or shape is _Topic:
        settings = ReadOptions(mapping=entry.mapping, fixed=entry.fixed, scale=values.get("scale"))
        FieldMap(MODELS[entry.kind or "post"], settings)
    return values
