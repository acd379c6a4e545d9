"""From a producer's record, with its own field names, to a validated event."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from streamer.errors import RefusedError, StreamerError
from streamer.events.fields import MAX_RECORD_BYTES, read_number
from streamer.events.models import Checkin, Deletion
from streamer.events.names import ACTION_FIELDS, fold, is_about_an_action, names_of
from streamer.events.refusals import refusal

E = TypeVar("E", bound=BaseModel)

MAX_IGNORED_NAMES = 200
_MOST_PLANS = 256
_MOST_PLANNED_CHARS = 4_000


def check_size(data: bytes | str) -> None:
    """Refuses a record that is past the limit, which is counted in bytes of UTF-8."""
    if len(data) > MAX_RECORD_BYTES // 4:
        size = len(data.encode(errors="replace") if isinstance(data, str) else data)
        if size > MAX_RECORD_BYTES:
            raise RefusedError("the record is too large: the limit is 1 MB", f"{size:,} bytes")


def parse_json(data: bytes | str | None) -> Any:
    """The JSON value in one record."""
    if not data:
        raise RefusedError("the record is empty")
    check_size(data)
    try:
        return from_json(data, cache_strings="keys")
    except ValueError as error:
        raise RefusedError("the record is not JSON", str(error).replace("line 1 column", "column")) from None


class Layout(Generic[E]):
    """How one producer's records become events of one model.

    `mapping` gives the column (or dotted path) of a field that goes by an unusual name, `fixed` gives a field
    one value for all records, and `ignore` names columns that fill no field. `scale` is the range that the
    producer's stars run over, and `unrated` the number that it writes for no stars.

    >>> from streamer.events.models import Post
    >>> layout = Layout(Post, mapping={"user": "by.id"}, scale=(0, 10))
    >>> post = layout.read({"by": {"id": 7}, "ASIN": "a", "rating": 5, "verified": True})
    >>> post.user, post.item, post.stars, layout.ignored
    ('7', 'a', 3.0, {'verified'})
    """

    def __init__(
        self,
        model: type[E],
        *,
        mapping: Mapping[str, str] | None = None,
        fixed: Mapping[str, Any] | None = None,
        ignore: Collection[str] = (),
        scale: tuple[float, float] | None = None,
        unrated: float | None = None,
    ) -> None:
        self.model = model
        self.mapping = _by_own_fields(model, mapping or {})
        self.fixed = _by_own_fields(model, fixed or {})
        self.scale = scale
        self.unrated = unrated
        self._ignore = set(map(fold, ignore))
        self._erases = model is Deletion
        has_action = model is Checkin and "action" not in self.mapping | self.fixed
        self._action_fields = ACTION_FIELDS if has_action else ()
        self.ignored: set[str] = set()
        """The names of the fields that were met and not used."""
        for field in self.mapping | self.fixed:
            if field not in model.model_fields:
                known = ", ".join(model.model_fields)
                raise StreamerError(f"A {model.__name__.lower()} has no field {field!r}; it has {known}.")
        if scale and not scale[0] < scale[1]:
            raise StreamerError("A scale runs from its lowest to its highest value, as in 1:10.")
        self._paths = {field: name.split(".") for field, name in self.mapping.items() if "." in name}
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
        fields = [*self.model.model_fields, *self._action_fields]
        pairs = [(field, name) for field in fields for name in self._candidates(field, spellings)[:1]]
        unused = set(names) - {name for _, name in pairs} - {path[0] for path in self._paths.values()}
        self.ignored.update(name[:80] for name in sorted(unused)[: MAX_IGNORED_NAMES - len(self.ignored)])
        return pairs

    def _plan(self, names: tuple[str, ...]) -> list[tuple[str, str]]:
        """`columns`, remembered within a bound: a producer's records mostly have the same names."""
        if len(self._plans) >= _MOST_PLANS:
            self._plans.clear()
        plan = self.columns(names)
        if sum(map(len, names)) <= _MOST_PLANNED_CHARS:
            self._plans[names] = plan
        return plan

    def read(self, record: Any) -> E:
        """The event in one parsed record. Null counts as absent. Raises RefusedError."""
        return self.build(self.pick(record))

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

    def followed(self, record: Any) -> dict[str, Any]:
        """The values that the dotted paths lead to."""
        found = {field: _follow(record, path) for field, path in self._paths.items()}
        return {field: value for field, value in found.items() if value is not None}

    def named_targets(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """None for each target that a deletion's record has a name for. Raises if it has an unknown name."""
        pairs = self._plans.get(names := tuple(record)) or self._plan(names)
        used = [[name] for _, name in pairs] + list(self._paths.values())
        if (unknown := next(self._unused(record, used, []), None)) is not None:
            raise RefusedError(
                "the deletion has a field that is not understood, and could erase more than is meant",
                f"{unknown[:80]!r}: remove it, or give its source --map post=FIELD or --ignore FIELD",
            )
        named = {field for field, _ in pairs} | {
            field for field, path in self._paths.items() if path[0] in record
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

    def build(self, values: dict[str, Any]) -> E:
        """The event with these values, which already go by the fields' own names. Raises RefusedError."""
        if self.fixed:
            values.update(self.fixed)
        if (self.scale or self.unrated is not None) and "stars" in values:
            values["stars"] = self._rescaled(values["stars"])
        for name in self._action_fields:
            if name in values and ("action" in values or not is_about_an_action(values[name])):
                self.ignored.add(name)
        try:
            return self.model.__pydantic_validator__.validate_python(values)
        except ValidationError as error:
            raise refusal(error) from None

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


def shared_layout(
    model: type[E],
    among: Collection[type[BaseModel]],
    *,
    mapping: Mapping[str, str],
    fixed: Mapping[str, Any],
    **options: Any,
) -> Layout[E]:
    """The layout of one of several sources that share their flags. It leaves out the fields of the others.

    >>> from streamer.events.models import Post
    >>> shared_layout(Deletion, [Post, Deletion], mapping={"id": "uuid", "text": "said"}, fixed={}).mapping
    {'post': 'uuid'}
    """
    others = {field for other in among for field in other.model_fields} - model.model_fields.keys()

    def own(flags: Mapping[str, Any]) -> dict[str, Any]:
        return {field: value for field, value in _by_own_fields(model, flags).items() if field not in others}

    return Layout(model, mapping=own(mapping), fixed=own(fixed), **options)


def _by_own_fields(model: type[BaseModel], flags: Mapping[str, Any]) -> dict[str, Any]:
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


def _follow(value: Any, path: list[str]) -> Any:
    for step in path:
        value = value.get(step) if type(value) is dict else None
    return value
