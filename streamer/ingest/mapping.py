"""Step 2: from a producer's own field names and scale to those of an event."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from streamer.errors import RefusedError, StreamerError
from streamer.events.actions import ACTION_FIELDS, is_about_an_action
from streamer.events.fields import Names, read_number
from streamer.events.models import Checkin, Deletion, Item
from streamer.folding import fold
from streamer.ingest.names import ALIAS_FIELDS, names_of
from streamer.ingest.paths import Path, is_path
from streamer.settings import FieldSettings

MAX_IGNORED_NAMES = 200
_MOST_PLANS = 256
_DAY_NUMBERS = range(3_650, 40_000)  # the years 1980 to 2079
_MOST_PLANNED_CHARS = 4_000
_read_aliases = TypeAdapter(Names).validate_python


class FieldMap:
    """Finds the fields of one model in one producer's records: `pick` the values, then `complete` them."""

    def __init__(self, model: type[BaseModel], settings: FieldSettings) -> None:
        self.model = model
        self.mapping = by_own_fields(model, settings.mapping)
        self.fixed = by_own_fields(model, settings.fixed)
        self.scale, self.unrated = settings.scale, settings.unrated
        self._ignore = set(map(fold, settings.ignore))
        self._erases = model is Deletion
        has_action = model is Checkin and "action" not in self.mapping | self.fixed
        self._action_fields = ACTION_FIELDS if has_action else ()
        has_aliases = model is Item and "aliases" not in self.mapping | self.fixed
        self._alias_fields = ALIAS_FIELDS if has_aliases else ()
        self.ignored: set[str] = set()
        """The names of the fields that were met and not used."""
        for field in self.mapping | self.fixed:
            if field not in model.model_fields:
                known = ", ".join(model.model_fields)
                raise StreamerError(f"A {model.__name__.lower()} has no field {field!r}; it has {known}.")
        if self.scale and not self.scale[0] < self.scale[1]:
            raise StreamerError("A scale runs from its lowest to its highest value, as in 1:10.")
        self._paths = {field: Path(name) for field, name in self.mapping.items() if is_path(name)}
        self._has_date_column = False
        self._plans: dict[tuple[str, ...], list[tuple[str, str]]] = {}

    def ignores(self, name: str) -> bool:
        return fold(name) in self._ignore

    def candidates(self, field: str, names: Sequence[str]) -> list[str]:
        """Those of a record's names that could fill the field, best first."""
        return self._candidates(field, _spellings(names))

    def _candidates(self, field: str, spellings: Mapping[str, list[str]]) -> list[str]:
        if field in self.fixed:
            return []
        if field in self.mapping:
            exact = self.mapping[field]
            return sorted(spellings.get(fold(exact), ()), key=lambda name: name != exact)
        taken = self._ignore.union(map(fold, self.mapping.values()))
        wanted = [name for name in names_of(self.model.__name__, field) if name not in taken]
        found = [name for folded in wanted for name in spellings.get(folded, ())]
        return sorted(found, key=lambda name: name != field)

    def columns(self, names: Sequence[str]) -> list[tuple[str, str]]:
        """(field, name) for each field that one of a record's names fills.

        Only the best name counts, so `stars: null` is not filled from a `score` beside it.
        """
        spellings = _spellings(names)
        fields = [*self.model.model_fields, *self._action_fields, *self._alias_fields]
        pairs = [(field, name) for field in fields for name in self._candidates(field, spellings)[:1]]
        unused = set(names) - {name for _, name in pairs} - {path.steps[0] for path in self._paths.values()}
        self.ignored.update(name[:80] for name in sorted(unused)[: MAX_IGNORED_NAMES - len(self.ignored)])
        self._has_date_column |= any(field == "time" and fold(name).endswith("date") for field, name in pairs)
        return pairs

    def _plan(self, names: tuple[str, ...]) -> list[tuple[str, str]]:
        """`columns`, remembered within a bound: a producer's records mostly have the same names."""
        if len(self._plans) >= _MOST_PLANS:
            self._plans.clear()
        plan = self.columns(names)
        if sum(map(len, names)) <= _MOST_PLANNED_CHARS:
            self._plans[names] = plan
        return plan

    def pick(self, record: Any) -> dict[str, Any]:
        """A record's values under the fields' own names, not yet validated. Raises RefusedError."""
        if type(record) is not dict:
            raise RefusedError("the record is not an object")
        values = {}
        for field, name in self._plans.get(names := tuple(record)) or self._plan(names):
            if (value := record[name]) is not None:
                values[field] = value
        if self._paths:
            values |= self.followed(record)
        if self._erases:
            return self.named_targets(record) | values
        return values

    def find(self, field: str, record: dict[str, Any]) -> Any:
        """One field's value in a record that may hold only a row's key, or None."""
        if field in self._paths and (value := self._paths[field].follow(record)) is not None:
            return value
        pairs = self._plans.get(names := tuple(record)) or self._plan(names)
        return next((record[name] for each, name in pairs if each == field), None)

    def followed(self, record: Any) -> dict[str, Any]:
        """The values that the paths lead to."""
        found = {field: path.follow(record) for field, path in self._paths.items()}
        return {field: value for field, value in found.items() if value is not None}

    def named_targets(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """None for each target that a deletion's record has a name for. Raises if it has an unknown name."""
        pairs = self._plans.get(names := tuple(record)) or self._plan(names)
        used = [[name] for _, name in pairs] + [path.steps for path in self._paths.values()]
        if (unknown := next(self._unused(record, used, []), None)) is not None:
            raise RefusedError(
                "the deletion has a field that is not understood, and could erase more than is meant",
                f"{unknown[:80]!r}: remove it, or give its source --map post=FIELD or --ignore FIELD",
            )
        named = {field for field, _ in pairs} | {
            field for field, path in self._paths.items() if path.steps[0] in record
        }
        if not named - {"time"}:  # or a fixed value alone would be the target
            raise RefusedError("a deletion names a user, or an item, or a user and a post")
        return dict.fromkeys(named - {"time"})

    def _unused(self, record: Mapping[str, Any], used: list[list[str]], above: list[str]) -> Iterator[str]:
        """The dotted paths in a record that are neither used nor to be ignored."""
        for name, value in record.items():
            path = [*above, name]
            if path in used or self.ignores(".".join(path)):
                continue
            if not any(each[: len(path)] == path for each in used):
                yield ".".join(path)
            elif type(value) is dict:
                yield from self._unused(value, used, path)

    def complete(self, values: dict[str, Any]) -> dict[str, Any]:
        """Picked values with the fixed ones added, and the stars on the scale of 1 to 5. Raises RefusedError."""
        if self.fixed:
            values.update(self.fixed)
        if (self.scale or self.unrated is not None) and "stars" in values:
            values["stars"] = self._rescaled(values["stars"])
        if self._has_date_column and type(time := values.get("time")) is int and time in _DAY_NUMBERS:
            raise RefusedError(
                "time looks like days since 1970: if so, give --format debezium", f"got {time}"
            )
        for name in self._action_fields:
            if name in values and ("action" in values or not is_about_an_action(values[name])):
                self.ignored.add(name)
        if self._alias_fields:
            self._gather_aliases(values)
        return values

    def _gather_aliases(self, values: dict[str, Any]) -> None:
        """A field such as `address` may be meant for something else, so what cannot be an alias is ignored."""
        for name in self._alias_fields:
            if (value := values.pop(name, None)) is None:
                continue
            try:
                names = _read_aliases([value] if name == "address" else value)
                if names:
                    values["aliases"] = _read_aliases(values.get("aliases", [])) + names
            except ValidationError:
                self.ignored.add(name)

    def _rescaled(self, value: Any) -> Any:
        try:
            stars = read_number(value)
        except ValueError:
            return value  # the model refuses it
        if stars == self.unrated:
            return None
        if not self.scale:
            return stars
        low, high = self.scale
        if not low <= stars <= high:
            raise RefusedError(f"stars is off the scale of {low:g} to {high:g}", f"got {stars:g}")
        return 1 + 4 * ((stars - low) / (high - low))


def by_own_fields(model: type[BaseModel], flags: Mapping[str, Any]) -> dict[str, Any]:
    """A post's `id` is a deletion's `post`. Where both are given, `post` is the one for deletions."""
    flags = dict(flags)
    if model is Deletion and "id" in flags:
        flags.setdefault("post", flags.pop("id"))
    return flags


def _spellings(names: Sequence[str]) -> dict[str, list[str]]:
    spellings: dict[str, list[str]] = {}
    for name in names:
        spellings.setdefault(fold(name), []).append(name)
    return spellings
