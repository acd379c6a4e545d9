"""Settings of the service. Each is a flag of `streamer serve` and a STREAMER_* variable."""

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


@dataclass(frozen=True)
class Sources:
    """Topics that the user already has, each with its kind of event, and how to read them."""

    topics: Mapping[str, str] = field(default_factory=dict)
    mapping: Mapping[str, str] = field(default_factory=dict)
    fixed: Mapping[str, str] = field(default_factory=dict)
    ignore: Sequence[str] = ()
    scale: tuple[float, float] | None = None
    unrated: float | None = None
    start: Literal["earliest", "latest"] = "earliest"

    def layout(self) -> dict[str, Any]:
        """The arguments for a Layout."""
        return {name: getattr(self, name) for name in ("mapping", "fixed", "ignore", "scale", "unrated")}


@dataclass(frozen=True)
class Work:
    """What a worker publishes, and how patient its probes are."""

    k: int = 10
    method: Method = "default"
    tie_weight: float | None = None
    refresh_share: float = 0.2
    stall_seconds: float = 60.0
