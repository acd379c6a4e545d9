"""Settings, as the commands' flags and the STREAMER_* variables give them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from streamer.choices import Method

SaslMechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]


@dataclass(frozen=True)
class Broker:
    """How to reach Kafka, and how to make the topics that are missing."""

    hosts: str
    prefix: str = "streamer."
    partitions: int = 4
    tls: bool = False
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    sasl_mechanism: SaslMechanism = "SCRAM-SHA-512"
    sasl_user: str | None = None
    sasl_password: str | None = field(default=None, repr=False)

    def topic(self, name: str) -> str:
        return self.prefix + name


@dataclass(frozen=True, kw_only=True)
class FieldSettings:
    """How a producer's fields become an event's, in a file or on a topic."""

    mapping: Mapping[str, str] = field(default_factory=dict)
    """--map: the column or dotted path of a field that goes by an unusual name."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """--set: a field's value in every record."""
    ignore: Sequence[str] = ()
    scale: tuple[float, float] | None = None
    """The range that the producer's stars run over."""
    unrated: float | None = None
    """The number that it writes for no stars."""


@dataclass(frozen=True)
class ReadOptions(FieldSettings):
    """How to read a file."""

    columns: Sequence[str] | None = None
    """The names of a file with no header."""
    encoding: str = "utf-8"
    time_format: str | None = None
    """A strptime pattern, or `%s` for epoch seconds."""
    delimiter: str | None = None
    link: bool = False
    """Whether a post or check-in with text may leave out its item."""


@dataclass(frozen=True)
class Sources(FieldSettings):
    """Topics that the user already has, each with its kind of event, and how to read them."""

    topics: Mapping[str, str] = field(default_factory=dict)
    start: Literal["earliest", "latest"] = "earliest"


@dataclass(frozen=True)
class Work:
    """What a worker publishes, and how patient its probes are."""

    k: int = 10
    method: Method = "default"
    tie_weight: float | None = None
    refresh_share: float = 0.2
    stall_seconds: float = 60.0
