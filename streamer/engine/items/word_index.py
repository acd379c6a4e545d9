"""Items by the beginnings of their words, in SQLite's FTS5.

FTS5 lists matches in order of row id, and can stop early only in that order. So a row id starts with the item's
priority, and a search takes the first matches and not the best of all.
"""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from streamer.store.codec import pack, unpack

CANDIDATES = 100
"""So many items with the whole words are compared, and so many with words that begin like them."""

_MOST_SCANNED = 500
_SERIAL_BITS = 40


class Entry(NamedTuple):
    """The lower an item's `priority`, the sooner it is a candidate. Its most telling words come first."""

    priority: int
    words: Sequence[str]


def create(db: sqlite3.Connection, prefixes: int) -> None:
    """Beginnings of up to `prefixes` characters get lists of their own. A longer one merges its words' lists."""
    lengths = " ".join(map(str, range(1, prefixes + 1)))
    db.executescript(f"""
        CREATE VIRTUAL TABLE entries USING fts5(
            words, item UNINDEXED, tokenize=ascii, detail=none, columnsize=0, prefix='{lengths}');
        CREATE TABLE items (item TEXT PRIMARY KEY, entry INTEGER) WITHOUT ROWID;
        CREATE TABLE notes (name TEXT PRIMARY KEY, value BLOB);
    """)


def in_memory(prefixes: int) -> sqlite3.Connection:
    create(db := sqlite3.connect(":memory:", check_same_thread=False), prefixes)
    return db


def noted(db: sqlite3.Connection, name: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM notes WHERE name = ?", [name]).fetchone()
    return unpack(row[0]) if row else default


def note(db: sqlite3.Connection, **values: Any) -> None:
    db.executemany("REPLACE INTO notes VALUES (?, ?)", [(name, pack(each)) for name, each in values.items()])


def put(db: sqlite3.Connection, entries: Mapping[str, Entry | None]) -> bool:
    """Add, replace, or with None remove. Returns whether any words were taken out."""
    serial, removed, added = noted(db, "serial", 0), [], []
    find = "SELECT entry, words FROM items JOIN entries ON entries.rowid = entry WHERE items.item = ?"
    for item, entry in entries.items():
        old = db.execute(find, [item]).fetchone()
        new = entry and (entry.priority, " ".join(dict.fromkeys(entry.words)))
        if new == (old and (old[0] >> _SERIAL_BITS, old[1])):
            continue
        if old:
            removed.append((old[0], item))
        if new:
            serial += 1
            added.append((new[0] << _SERIAL_BITS | serial, item, new[1]))
    removed.sort()  # FTS5 starts a segment whenever a row id falls
    added.sort()
    db.executemany("DELETE FROM entries WHERE rowid = ?", [row[:1] for row in removed])
    db.executemany("DELETE FROM items WHERE item = ?", [row[1:] for row in removed])
    db.executemany("INSERT INTO entries (rowid, item, words) VALUES (?, ?, ?)", added)
    db.executemany("INSERT INTO items (entry, item) VALUES (?, ?)", [row[:2] for row in added])
    note(db, serial=serial)
    return bool(removed)


def matches(db: sqlite3.Connection, typed: Sequence[str], prefixes: int) -> dict[str, str]:
    """Candidates that have a word for each of `typed`, with all their words between spaces."""

    def rows(terms: Iterable[str], limit: int = CANDIDATES) -> sqlite3.Cursor:
        select = "SELECT item, ' ' || words || ' ' FROM entries(?) LIMIT ?"
        return db.execute(select, [" ".join(terms), limit])  # no word holds a quote

    # Looser queries are quicker, and nearly always narrow it down enough. Only a word's short beginning has a list
    # of its own, and a single letter's list is very long, so two other words do without it.
    short, starts = frozenset(word[:prefixes] for word in typed), [f" {word}" for word in typed]
    telling = frozenset(word for word in short if len(word) > 1)
    for beginnings in dict.fromkeys([telling if len(telling) > 1 else short, short, frozenset(typed)]):
        found, scanned = {}, 0
        with closing(rows((f'"{word}"*' for word in beginnings), _MOST_SCANNED)) as rough:
            for item, own in rough:
                scanned += 1
                if all(map(own.__contains__, starts)):
                    found[item] = own
                    if len(found) == CANDIDATES:
                        break
        if scanned < _MOST_SCANNED:
            break
    whole = [f" {word} " for word in typed]
    if len(found) < CANDIDATES or all(word in own for own in found.values() for word in whole):
        return found
    return found | dict(rows(f'"{word}"' for word in set(typed)))
