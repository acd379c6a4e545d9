"""`streamer export` and `streamer status`. Both work while a server holds the folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from streamer.cli.options import DEFAULT_DATA, Data, Json, with_groups
from streamer.cli.queries import QueryFlags
from streamer.errors import StreamerError

if TYPE_CHECKING:
    from streamer.engine import Engine
    from streamer.events import Query

_LIST_FIELDS = ["user", "rank", "item", "score", "stars", "source", "because"]
_RATING_FIELDS = ["user", "item", "stars", "confidence", "source", "time"]


def _everyone(engine: "Engine") -> Iterator[str]:
    from streamer.cli.output import progress_bar

    users = engine.users()
    with progress_bar() as report:
        for done, user in enumerate(users):
            report("Exporting", done, len(users))
            yield user


def _lists(engine: "Engine", query: "Query") -> Iterator[dict[str, Any]]:
    for user in _everyone(engine):
        for rank, entry in enumerate(engine.recommend(user, query)["items"], 1):
            yield {"user": user, "rank": rank, **entry}


def _ratings(engine: "Engine") -> Iterator[dict[str, Any]]:
    for user in _everyone(engine):
        for rating in engine.profile(user, limit=None)["ratings"]:
            yield {"user": user, **rating}


@with_groups
def export(
    what: Annotated[Literal["recommendations", "ratings", "dump"], typer.Argument(help="What to write.")],
    asked: QueryFlags,
    file: Annotated[
        Path, typer.Argument(help="Ends in .csv, .tsv, .jsonl or .parquet, and perhaps .gz.")
    ] = Path("-"),
    data: Data = DEFAULT_DATA,
    as_json: Annotated[
        bool, typer.Option("--json", hidden=True)
    ] = False,  # standard output is always JSON Lines
) -> None:
    """Write every user's list, the ratings that count, or a dump that `import` restores whole.

    With no FILE, JSON Lines go to standard output. A dump is always JSON Lines.
    """
    from streamer.cli.output import say
    from streamer.files import open_output, write_table

    if what == "dump":
        from streamer.engine.offline import dump_lines

        if {".csv", ".tsv", ".parquet"} & set(map(str.lower, file.suffixes)):
            raise StreamerError(
                f"A dump is JSON Lines, which {file} would not hold: end it in .jsonl or .jsonl.gz."
            )
        with dump_lines(data) as lines, open_output(file) as output:
            count = -2  # the first and the last line are no facts
            for line in lines:
                output.write(line)
                count += 1
    else:
        from streamer.engine import Engine

        with Engine(data, read_only=True) as engine:
            if what == "ratings":
                count = write_table(file, _ratings(engine), _RATING_FIELDS)
            else:
                count = write_table(file, _lists(engine, asked.query()), _LIST_FIELDS)
    if str(file) != "-":
        say(f"Wrote {count:,} {'facts' if what == 'dump' else 'rows'} to {file}.")


def status(data: Data = DEFAULT_DATA, as_json: Json = False) -> None:
    """Show what is stored, the scorer in use, and the fields that producers sent and nothing reads."""
    from streamer.cli.output import print_fields, print_json
    from streamer.engine import Engine

    with Engine(data, read_only=True) as engine:
        summary = engine.status()
    print_json([summary]) if as_json else print_fields(summary)
