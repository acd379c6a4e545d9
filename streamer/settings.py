"""Settings, as the commands' flags and the STREAMER_* variables give them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from streamer.choices import Kind, Method
from streamer.errors import StreamerError

Format = Literal["auto", "plain", "debezium", "mastodon", "bluesky", "x"]
SaslMechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM"]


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
    oauth_url: str | None = None
    oauth_scope: str | None = None
    oauth_extensions: str | None = None
    aws_region: str | None = None

    def topic(self, name: str) -> str:
        return self.prefix + name


@dataclass(frozen=True, kw_only=True)
class FieldSettings:
    """How a producer's fields become an event's, in a file or on a topic."""

    mapping: Mapping[str, str] = field(default_factory=dict)
    """--map: the column or path of a field that goes by an unusual name."""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """--set: a field's value in every record."""
    ignore: Sequence[str] = ()
    scale: tuple[float, float] | None = None
    """The range that the producer's stars run over."""
    unrated: float | None = None
    """The number that it writes for no stars."""
    format: Format = "auto"
    filter: str | None = None
    """JMESPath that is true of the records to take."""


def field_settings(settings: FieldSettings) -> dict[str, Any]:
    return {each.name: getattr(settings, each.name) for each in fields(FieldSettings)}


def read_scale(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(":"))
    except ValueError:
        raise StreamerError("--scale takes the lowest and the highest rating, as in --scale 1:10.") from None
    return low, high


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
class FileSource:
    path: Path
    kind: Kind | None
    """None has the columns tell."""
    options: ReadOptions


@dataclass(frozen=True)
class TopicSource(FieldSettings):
    """A topic that the user already has, and how to read it."""

    topic: str
    kind: Kind = "post"
    start: Literal["earliest", "latest"] = "earliest"
    registry: str | None = field(default=None, repr=False)
    """The schema registry's address, which may hold a password."""


Sources = Sequence[TopicSource]


@dataclass(frozen=True)
class Work:
    """What a worker publishes, and how patient its probes are."""

    k: int = 10
    method: Method = "default"
    tie_weight: float | None = None
    refresh_share: float = 0.9
    stall_seconds: float = 60.0
