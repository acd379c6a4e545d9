"""Fetching schemas, apart from decoding: only the first waits for the network."""

from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import unquote, urlsplit

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.error import SchemaRegistryError

from streamer.errors import RefusedError, RegistryAwayError, StreamerError
from streamer.files.rows import check_size
from streamer.ingest.registry.decoders import DECODERS

_ID = slice(1, 5)
_NO_SUCH_SCHEMA = 40403
_TIMEOUT_SECONDS = 10
_MOST_FAULTS = 10_000


class Registry:
    """`url` may hold a user and a password."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise StreamerError("A registry's address starts with http:// or https://.")
        login, _, host = parts.netloc.rpartition("@")
        self._url = parts._replace(netloc=host).geturl()
        settings: dict[str, Any] = {"url": self._url, "timeout": _TIMEOUT_SECONDS, "max.retries": 0}
        if login and ":" not in login:
            raise StreamerError("A registry's login is written as https://USER:PASSWORD@HOST.")
        self._client = SchemaRegistryClient(
            settings | ({"basic.auth.user.info": unquote(login)} if login else {})
        )
        self._decoders: dict[bytes, Callable[[bytes], Any]] = {}
        self._faults: dict[bytes, str] = {}

    @staticmethod
    def frames(data: bytes) -> bool:
        return len(data) >= _ID.stop and data[0] == 0

    def missing(self, records: Iterable[bytes | None]) -> set[bytes]:
        """The ids of the schemas that have to be loaded before these are decoded."""
        return {data[_ID] for data in records if data and self.frames(data)} - self._decoders.keys()

    def load(self, ids: Iterable[bytes]) -> None:
        """Blocks. Raises RegistryAwayError for anything but a schema, or the word that there is none."""
        if len(self._faults) > _MOST_FAULTS:
            self._faults = {}
        for id_ in ids:
            if not (found := self._fetch(int.from_bytes(id_))):
                self._faults[id_] = "the registry does not have it"
                continue
            try:
                self._decoders[id_] = DECODERS[found[0]](*found[1:])
            except Exception as error:  # the parsers of schemas have no error in common
                self._faults[id_] = f"it cannot be used: {error!r:.200}"

    def _fetch(self, number: int) -> tuple[str, str, dict[str, str]] | None:
        """A schema's type, its text, and by name those that it refers to."""
        try:
            schema = self._client.get_schema(number, fmt="serialized")
            referred = self._referred(schema, {})
        except SchemaRegistryError as error:
            if error.error_code == _NO_SUCH_SCHEMA:
                return None
            cause = f"status {error.http_status_code}"
        except Exception as error:  # the client passes on those of whichever HTTP library it found
            cause = str(error) or type(error).__name__
        else:
            return schema.schema_type or "AVRO", schema.schema_str or "", referred
        raise RegistryAwayError(
            f"The schema registry at {self._url} does not give schema {number} ({cause})."
        )

    def _referred(self, schema: Any, found: dict[str, str]) -> dict[str, str]:
        """Each comes after those that it refers to itself."""
        for reference in schema.references or ():
            if reference.name not in found:
                inner = self._client.get_version(
                    reference.subject, reference.version, True, "serialized"
                ).schema
                self._referred(inner, found)
                found[reference.name] = inner.schema_str or ""
        return found

    def decode(self, data: bytes) -> Any:
        check_size(data)
        if not (decoder := self._decoders.get(id_ := data[_ID])):
            raise RefusedError(
                "the record's schema is unknown", f"id {int.from_bytes(id_)}: {self._faults.get(id_)}"
            )
        try:
            return decoder(data)
        except Exception as error:  # damaged bytes raise anything from EOFError to IndexError
            detail = f"id {int.from_bytes(id_)}: {error!r:.200}"
            raise RefusedError("the record does not fit its schema", detail) from None
