"""The stored versions of a learned model, as a function of their facts."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from streamer.errors import StreamerError
from streamer.store.facts import ScorerFact
from streamer.units import iso, now


def part(name: str, value: object, data: bytes = b"") -> ScorerFact:
    return ScorerFact(now(), 0, now(), name, str(value), data)


def training_part(prefix: str, is_on: bool) -> ScorerFact:
    return part(prefix + "training", "on" if is_on else "off")


class Versions:
    """Reads the parts whose names start with `prefix`. Version 0 is the starting point that ships with the project."""

    def __init__(
        self, model: str, prefix: str, parts: Mapping[str, ScorerFact], is_outdated: Callable[[bytes], bool]
    ) -> None:
        self.model = model
        self._prefix = prefix
        self._parts = parts
        self._is_outdated = is_outdated

    def _value(self, name: str, default: str) -> str:
        return fact.value if (fact := self._parts.get(self._prefix + name)) else default

    def _weights(self, version: int) -> bytes:
        return fact.data if (fact := self._parts.get(f"{self._prefix}weights/{version}")) else b""

    @property
    def chosen(self) -> int:
        return int(self._value("version", "0"))

    @property
    def training(self) -> bool:
        return self._value("training", "on") == "on"

    @property
    def examples_at_last_training(self) -> int:
        return int(self._value("examples_at_last_training", "0"))

    @property
    def beaten_by_start(self) -> dict[str, Any] | None:
        """What is known of the last fit that lost to the starting point, and so measured it."""
        return json.loads(self._value("beaten_by_start", "null"))

    @property
    def outdated(self) -> bool:
        """Whether the chosen weights are an earlier release's. The starting point stands in until a new fit."""
        return self._is_outdated(self._weights(self.chosen))

    @property
    def weights(self) -> bytes | None:
        """Those in use, or None for the starting point."""
        return None if self.outdated else self._weights(self.chosen) or None

    def history(self) -> dict[int, dict[str, Any]]:
        """What is known of each stored version, oldest first."""
        start = f"{self._prefix}weights/"
        found = {
            int(name.removeprefix(start)): {"time": iso(fact.time), **json.loads(fact.value)}
            for name, fact in self._parts.items()
            if name.startswith(start)
        }
        return dict(sorted(found.items()))

    def choosing(self, *, version: int | None = None, training: bool | None = None) -> list[ScorerFact]:
        """The facts that go to a version and stay on it, or turn training on or off."""
        if version and version not in self.history():
            raise StreamerError(f"There is no {self.model} version {version}; `streamer status` lists them.")
        if version and self._is_outdated(self._weights(version)):
            raise StreamerError(
                f"{self.model.capitalize()} version {version} was fitted by an earlier release, and cannot be used. "
                "`streamer train` fits a new one."
            )
        facts = [] if version is None else [part(self._prefix + "version", version)]
        if facts or training is not None:  # left on, the next training would undo the operator's choice
            facts.append(training_part(self._prefix, bool(training)))
        return facts

    def after_training(self, examples: int, weights: bytes | None, about: dict[str, Any]) -> list[ScorerFact]:
        """The attempt itself, so that no worker repeats it, and the new weights if they won."""
        facts = [part(self._prefix + "examples_at_last_training", examples)]
        if not weights and (not self.chosen or self.outdated):
            facts.append(part(self._prefix + "beaten_by_start", json.dumps(about)))
        if weights:
            version = max(self.history(), default=0) + 1
            facts.append(part(f"{self._prefix}weights/{version}", json.dumps(about), weights))
            facts.append(part(self._prefix + "version", version))
        elif self.outdated:
            facts.append(part(self._prefix + "version", 0))
        return facts
