"""The commands that ask the state: `recommend`, `trending`, `similar`, `predict` and `explain`.

They open the folder read-only, so they work while a server holds it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from streamer.choices import EncoderName, SimilarMethod
from streamer.cli.options import (
    DEFAULT_DATA,
    Data,
    FileFlags,
    Json,
    Method,
    TieWeight,
    setting,
    with_groups,
)
from streamer.errors import StreamerError

if TYPE_CHECKING:
    from streamer.events import Query
    from streamer.events.answers import Recommendations

Encoder = Annotated[EncoderName, setting("--encoder", "How reviews are compared.")]
Reader = Annotated[str | None, typer.Option(help="Who will read them.", metavar="USER")]

_COLUMNS = ("item", "score", "stars", "source", "reason", "title")


@dataclass
class ListFlags:
    k: Annotated[int | None, typer.Option("-k", "--k", min=1, help="How many: 10, or all candidates.")] = None
    exclude: Annotated[list[str] | None, typer.Option(help="An item to leave out.", metavar="ITEM")] = None
    category: Annotated[list[str] | None, typer.Option(help="Keep only items of this category.")] = None
    exclude_category: Annotated[list[str] | None, typer.Option(help="Leave out this category.")] = None
    max_per_category: Annotated[int | None, typer.Option(help="At most so many of one category.")] = None
    boost: Annotated[
        list[str] | None, typer.Option(help="Move a category up.", metavar="CATEGORY:FACTOR")
    ] = None
    near: Annotated[str | None, typer.Option(help="Keep only items near here.", metavar="LAT,LON")] = None
    within_km: Annotated[float | None, typer.Option(help="How near; 10 if left out.")] = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None and value is not False}


@dataclass
class QueryFlags(ListFlags):
    method: Method = "default"
    tie_weight: TieWeight = None
    history: Annotated[
        list[str] | None, typer.Option(help="An item to count as liked, oldest first.", metavar="ITEM")
    ] = None
    candidates: Annotated[
        list[str] | None, typer.Option("--candidate", help="Order only these items.", metavar="ITEM")
    ] = None
    include_seen: Annotated[bool, typer.Option("--include-seen", help="Also list what the user knows.")] = (
        False
    )

    def query(self) -> "Query":
        from streamer.events import Query
        from streamer.ingest import Layout

        return Layout(Query).read(self.given())


def _print_items(items: Sequence[Mapping[str, Any]]) -> None:
    from streamer.cli.output import print_rows, say

    if items:
        print_rows(items, [name for name in _COLUMNS if any(name in each for each in items)], as_json=False)
    else:
        say("No item to list.")


def print_list(answer: "Recommendations") -> None:
    from streamer.cli.output import printable

    print(f"For {printable(answer['user'] or 'a visitor')} ({answer['method']}):")
    _print_items(answer["items"])
    print()


@with_groups
def recommend(
    asked: QueryFlags,
    users: Annotated[list[str] | None, typer.Argument(help="Whose lists.", metavar="USER...")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="Every user.")] = False,
    data: Data = DEFAULT_DATA,
    as_json: Json = False,
) -> None:
    """Print the top items for some users, for all, or for a visitor with a --history or some --candidate items."""
    from streamer.cli.output import print_json, say
    from streamer.engine import Engine

    if (users and everyone) or not (users or everyone or asked.history or asked.candidates):
        raise StreamerError("Either name one or more users, or give --all, --history or --candidate.")
    query = asked.query()
    with Engine(data, read_only=True) as engine:
        for user in users or ():
            if not (engine.has_user(user) or query.history):
                say(f"Nothing is stored of {user}, so their list is the fallback.")
        whose: list[Any] = users or (engine.users() if everyone else [None])
        answers = (engine.recommend(user, query) for user in whose)
        if as_json:
            print_json(answers)
        else:
            for answer in answers:
                print_list(answer)


@with_groups
def trending(asked: ListFlags, data: Data = DEFAULT_DATA, as_json: Json = False) -> None:
    """Print what is trending, and then what is popular."""
    from streamer.cli.output import print_json
    from streamer.engine import Engine

    with Engine(data, read_only=True) as engine:
        answer = engine.trending(**asked.given())
    print_json([answer]) if as_json else _print_items(answer["items"])


@with_groups
def similar(
    item: str,
    asked: ListFlags,
    reader: Reader = None,
    method: Annotated[SimilarMethod, typer.Option(help="How to compare.")] = "default",
    data: Data = DEFAULT_DATA,
    as_json: Json = False,
) -> None:
    """Print the items that are like one, or are taken together with it."""
    from streamer.cli.output import print_json
    from streamer.engine import Engine

    with Engine(data, read_only=True) as engine:
        answer = engine.similar(item, reader, method=method, **asked.given())
    print_json([answer]) if as_json else _print_items(answer["items"])


@with_groups
def predict(
    file: Annotated[Path, typer.Argument(help="A file with user and item columns; - is standard input.")],
    reading: FileFlags,
    method: Method = "default",
    tie_weight: TieWeight = None,
    data: Data = DEFAULT_DATA,
    as_json: Json = False,
) -> None:
    """Predict the stars for each row's user and item."""
    from streamer.cli.output import print_rows
    from streamer.cli.reading import Reading
    from streamer.engine import Engine
    from streamer.events.queries import PairRow

    with Reading(reading) as rows, Engine(data, read_only=True) as engine:
        pairs = ((row.user, row.item) for batch in rows.rows(file, PairRow) for row in batch)
        # Many at once, as a user's neighbours are found once for all their rows in a call.
        batches = iter(lambda: list(islice(pairs, 200_000)), [])
        predictions = (entry for batch in batches for entry in engine.predict(batch, method, tie_weight))
        print_rows(predictions, ["user", "item", "stars", "source"], as_json)


@with_groups
def explain(
    user: str, item: str, asked: QueryFlags, data: Data = DEFAULT_DATA, as_json: Json = False
) -> None:
    """Say why an item is, or is not, on a user's list. Names the neighbours, so it is for operators."""
    from streamer.cli.output import print_fields, print_json
    from streamer.engine import Engine

    query = asked.query()
    with Engine(data, read_only=True) as engine:
        account: Any = engine.explain(user, item, query)
    print_json([account]) if as_json else print_fields(account)
