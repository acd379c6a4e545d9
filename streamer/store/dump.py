"""A dump: every fact as a line of JSON, between a header and a count."""

from collections.abc import Iterable, Iterator
from itertools import filterfalse

import msgspec

from streamer.errors import StreamerError
from streamer.store.codec import FORMAT, check_format, pack
from streamer.store.facts import FACT_TYPES, AnyFact, Fact
from streamer.store.store import Store

_NO_CACHE = {"scorer": "", "score": None}
_LEFT_OUT_IF_EMPTY = dict.fromkeys(("description", "url", "image", "source", "written", "author"), "") | {
    "aliases": (),
    "reading": None,
}
_NOT_IN_FORMAT_1 = {"action": "visit", **_LEFT_OUT_IF_EMPTY}


def _facts(store: Store, table: str) -> Iterable[Fact]:
    """A table's facts, as they will be once the unfinished deletions are stored."""
    facts, unfinished = store.facts(table), store.unfinished
    if not unfinished.deletions:
        return facts
    if table == "deletions":
        rows = {pack(fact.identity()): fact for fact in facts} | unfinished.deletions
        return [rows[key] for key in sorted(rows)]
    return filterfalse(unfinished.reach, facts)


def dump(store: Store) -> Iterator[bytes]:
    """The lines of a dump. Scorers and deletions come first, so a restore scores each text only once."""
    encode = msgspec.json.Encoder().encode
    yield encode({"streamer_dump": FORMAT}) + b"\n"
    count = 0
    for table, kind in FACT_TYPES.items():
        names = [name for name in kind.__struct_fields__ if name not in _NO_CACHE]
        for fact in _facts(store, table):
            count += 1
            row = {
                name: value
                for name in names
                if (value := getattr(fact, name)) or name not in _LEFT_OUT_IF_EMPTY
            }
            yield encode({"table": table, **row}) + b"\n"
    yield encode({"facts": count}) + b"\n"


def read_dump(lines: Iterable[bytes]) -> Iterator[Fact]:
    """The facts in a dump. One that was cut short ends in an error, after the facts that it does hold."""
    count, expected = 0, None
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = msgspec.json.decode(line)
            if "streamer_dump" in row:
                check_format(msgspec.convert(row["streamer_dump"], int), "The dump")
            elif "facts" in row:
                expected = (expected or 0) + row["facts"]
            else:
                kind = FACT_TYPES[row["table"]]
                row = _NOT_IN_FORMAT_1 | row | _NO_CACHE
                values = [row[name] for name in kind.__struct_fields__]
                yield msgspec.convert([kind.__struct_config__.tag, *values], AnyFact)
                count += 1
        except (msgspec.DecodeError, UnicodeDecodeError, KeyError, TypeError) as error:
            raise StreamerError(f"Line {number} of the dump is damaged: {error}.") from None
    if count != expected:
        raise StreamerError(f"The dump is incomplete: its {count:,} facts do not end in a matching count.")
