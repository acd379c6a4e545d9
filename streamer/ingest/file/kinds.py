"""What a file's column names say: which kind of event it holds, and whether any is missing."""

import reprlib
from collections.abc import Sequence

from pydantic import BaseModel

from streamer.events import MODELS, Checkin, Deletion, Interaction, Item, Post, Vote
from streamer.events.actions import ACTION_FIELDS, action_named
from streamer.files.source import Source
from streamer.folding import fold
from streamer.ingest.mapping import FieldMap
from streamer.ingest.names import ALIAS_FIELDS, names_of
from streamer.settings import FieldSettings, ReadOptions

FRIENDS = "friends"
"""Yelp's users list their friends in one column of this name. Each becomes an interaction."""


def known_names(model: type[BaseModel] | None, options: ReadOptions) -> set[str]:
    """The folded names by which a header can be told from a title or a row."""
    models = [model] if model else list(MODELS.values())
    usual = {name for m in models for field in m.model_fields for name in names_of(m.__name__, field)}
    mapped = [name for path in options.mapping.values() for name in (path, path.partition(".")[0])]
    return usual | {FRIENDS} | set(map(fold, mapped))


def implied_mapping(names: Sequence[str], options: ReadOptions) -> dict[str, str]:
    """Beside columns like `reviews.text`, a bare `id` is that of the item that they are about."""
    flattened = any(name.lower().startswith("reviews.") for name in names)
    fields = FieldMap(Post, FieldSettings(ignore=options.ignore))
    is_free = (
        "item" not in options.fixed and "id" not in options.mapping.values() and not fields.ignores("id")
    )
    return (
        {"item": "id"}
        if flattened and is_free and "id" in names and not fields.candidates("item", names)
        else {}
    )


def friends_column(names: Sequence[str], options: ReadOptions) -> str | None:
    """The column that lists several friends, if that is where an interaction's `to` must come from."""
    if "to" in options.fixed:
        return None
    by_fold = {fold(name): name for name in names}
    wanted = [fold(options.mapping["to"])] if "to" in options.mapping else names_of("Interaction", "to")
    return None if any(name in by_fold and name != FRIENDS for name in wanted) else by_fold.get(FRIENDS)


def tell_kind(
    source: Source, names: Sequence[str], sample: Sequence[dict], options: ReadOptions
) -> type[BaseModel]:
    """The one kind that the columns fit. Never a deletion: erasing has to be asked for."""
    flagged = {*options.mapping, *options.fixed}

    def columns(model: type[BaseModel]) -> dict[str, str]:
        if not flagged <= set(model.model_fields):
            return {}
        fields = FieldMap(model, FieldSettings(mapping=options.mapping, ignore=options.ignore))
        return dict.fromkeys(flagged, "") | dict(fields.columns(names))

    post, checkin, tie, vote, item = (
        set(columns(model)) for model in (Post, Checkin, Interaction, Vote, Item)
    )
    could_act = [name for field, name in columns(Checkin).items() if field in ACTION_FIELDS]
    acts = "action" in checkin or any(action_named(row.get(name)) for name in could_act for row in sample)
    is_tie = "user" in tie and ("to" in tie or bool(friends_column(names, options)))
    is_post = {"user", "item"} <= post and bool(post & {"text", "stars"})
    is_action = acts and not (is_post or is_tie)
    is_personal = not {"myrating", "yourrating"}.isdisjoint(map(fold, names))
    fits: dict[type[BaseModel], bool] = {
        Post: is_post,
        Checkin: {"user", "item"} <= checkin and "stars" not in post and (is_action or "count" in checkin),
        Interaction: is_tie,
        Vote: {"user", "post", "value"} <= vote and not is_post,
        Item: "item" in item
        and bool(item - {"item", "time", *ALIAS_FIELDS})
        and not post & {"user", "text"}
        and not is_personal,
    }
    found = [model for model, fit in fits.items() if fit]
    if len(found) == 1:
        return found[0]
    if not found and post & {"text", "stars"}:
        return Post  # so that the error names the column that it lacks
    raise source.fault(
        f"has the columns {_listed(names)}, which do not tell what it holds: give --kind "
        f"({', '.join(MODELS)}), and --columns if it has no header."
    )


def check_columns(
    source: Source, fields: FieldMap, names: Sequence[str], found: set[str], link: bool
) -> None:
    """Raises unless the file has the columns that its kind needs. `found` are the fields that it fills."""
    for field, name in fields.mapping.items():
        if field not in found and field not in fields.fixed:
            raise source.fault(f"has no column {name!r} for --map {field}; it has {_listed(names)}.")
    own = fields.model.model_fields
    needs = [[field] for field, info in own.items() if info.is_required()]
    needs = needs or [list(own) if fields.model is Deletion else list(own)[:1]]
    if fields.model in (Post, Checkin):
        needs.append(["item", "text"] if link else ["item"])
    if fields.model is Post:
        needs.append(["text", "stars"])
    for choices in needs:
        if not (found | set(fields.fixed)).intersection(choices):
            can_be_set = choices in (["user"], ["item"])
            same = f" or --set {choices[0]}=NAME if all rows have the same," if can_be_set else ""
            if choices == ["item"] and "text" in found:
                same += " or --link to find the items in the text,"
            raise source.fault(
                f"has no column for {' or '.join(choices)} among {_listed(names)}: "
                f"give --map {choices[0]}=COLUMN,{same} or --columns if it has no header."
            )


def check_repeats(source: Source, fields: FieldMap, names: Sequence[str]) -> None:
    """Raises if a column that is used shares its name with another."""
    folded = list(map(fold, names))
    for field, name in fields.columns(names):
        if names.count(name) > 1 or (folded.count(fold(name)) > 1 and field not in fields.mapping):
            raise source.fault(
                f"has two columns named {name!r}: rename one, or name them all with --columns."
            )


def _listed(names: Sequence[str], most: int = 20) -> str:
    return ", ".join(map(reprlib.repr, names[:most])) + (", ..." if len(names) > most else "")
