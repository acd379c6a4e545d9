"""Finds the list of records in an object that only wraps it, as the answers of web APIs do."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from streamer.events import Deletion, Item, Post
from streamer.files.records import Wrapper
from streamer.files.source import Source
from streamer.folding import fold
from streamer.ingest.formats.reader import format_of
from streamer.ingest.names import names_of
from streamer.settings import ReadOptions

_DEEPEST = 3
_KEY_FIELDS = ("user", "item", "text", "stars", "title", "to", "post", "value")


def find_wrapper(source: Source, options: ReadOptions, model: type | None, start: str) -> Wrapper | None:
    """`start` is the beginning of the file. An item with its reviews is a wrapper only of posts."""
    if model is Deletion:  # what a wrapper says beside its list could narrow a deletion
        return None
    try:
        outer = from_json(start, allow_partial=True)
    except ValueError:
        return None
    if type(outer) is not dict or (format_of(outer) != "plain" and options.format != "plain"):
        return None
    field_of = {name: field for field in _KEY_FIELDS for name in names_of("", field)}
    field_of |= {fold(path.partition(".")[0]): field for field, path in options.mapping.items()}
    field_of |= {fold(path): field for field, path in options.mapping.items()}

    def fields(record: dict[str, Any]) -> dict[str, str]:
        return {field_of[fold(name)]: name for name in record if fold(name) in field_of}

    lists = [(len(fields(first)), path) for path, first in _lists(outer, [])]
    most = max((count for count, _ in lists), default=0)
    paths = [path for count, path in lists if count == most]
    if most < 2:
        return None
    own = fields({name: value for name, value in outer.items() if name != paths[0][0]})
    is_described_item = model is Post and not own.keys() & {"user", "text"}
    is_record = len(own) > 1 or bool(
        own.keys() & {"text", "stars"} and {"user", "item"} <= options.fixed.keys()
    )
    if is_record and not is_described_item:
        return None
    if len(paths) > 1:
        first, second = (".".join(path) for path in paths[:2])
        raise source.fault(
            f"has two lists that could hold its records, {first!r} and {second!r}: save each apart."
        )
    shared = [own[field] for field in ("user", "item") if field in own]
    return None if model is Item and shared else Wrapper(paths[0], shared)


def _lists(record: dict[str, Any], above: list[str]) -> Iterator[tuple[list[str], dict[str, Any]]]:
    """The path and the first entry of each list of objects."""
    for name, value in record.items():
        if type(value) is list and value and type(value[0]) is dict:
            yield [*above, name], value[0]
        elif type(value) is dict and len(above) < _DEEPEST:
            yield from _lists(value, [*above, name])
