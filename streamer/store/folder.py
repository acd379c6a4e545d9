"""A state folder: its format, the log it belongs to, and the lock of its one writer.

These live in a small file beside the database, so a folder can be refused without being touched.
"""

import fcntl
import json
import os
from pathlib import Path
from typing import IO

from streamer.errors import StreamerError
from streamer.store.codec import FORMAT, check_format

MARKER = "streamer.json"


class FolderBusyError(StreamerError):
    """Another process is writing to the folder."""


class Folder:
    """`log` is the UUID of the facts topic that the folder follows, or None for a local folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / "rocksdb"
        self.log: str | None = None
        self.format = 0
        self._lock: IO[str] | None = None
        self._read_marker()

    def _read_marker(self) -> None:
        marker = self.path / MARKER
        if not marker.exists():
            return
        try:
            found = json.loads(marker.read_bytes())
            check_format(found["format"], f"The state folder {self.path}")
            self.format, self.log = found["format"], found["log"]
        except (ValueError, KeyError, TypeError) as error:
            raise StreamerError(f"{marker} is damaged ({error}). Restore it from a backup.") from None

    def holds_state(self) -> bool:
        return (self.database / "CURRENT").exists()

    def check_holds_state(self) -> None:
        if not self.holds_state():
            raise StreamerError(
                f"There is no state in {self.path}. Import a file first, or name a folder with --data."
            )

    def lock(self) -> None:
        """Become the folder's only writer, creating it if need be. The lock dies with the process."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (self.path / "lock").open("a")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            raise FolderBusyError(
                f"The state folder {self.path} is in use by another streamer process. "
                "Stop that one first, or give this one its own --data."
            ) from None
        self._lock = lock
        self._read_marker()

    def unlock(self) -> None:
        if self._lock:
            self._lock.close()

    def mark(self, log: str | None) -> None:
        """Record, durably, which log the folder belongs to, and that it may hold this format."""
        draft = self.path / f"{MARKER}.new"
        with draft.open("w") as file:
            json.dump({"format": FORMAT, "log": log}, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path / MARKER)
        directory = os.open(self.path, os.O_RDONLY)
        os.fsync(directory)
        os.close(directory)
        self.format, self.log = FORMAT, log

    def check_belongs_to(self, log: str | None) -> None:
        """Refuse to mix two histories. The folder may be the only copy of one, so it is never wiped."""
        if self.log == log:
            return
        if log is None:
            raise StreamerError(
                f"The state folder {self.path} follows the Kafka log {self.log}, so it only takes writes "
                "through Kafka. Add --broker, or use another --data."
            )
        has = f"follows the Kafka log {self.log}" if self.log else "holds local state"
        raise StreamerError(
            f"The state folder {self.path} {has}, but this facts topic is the log {log}. The folder was left "
            "as it is. Use another --data; to move its contents, run `streamer export dump`, then "
            "`streamer import --broker`."
        )
