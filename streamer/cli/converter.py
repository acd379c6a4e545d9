"""`streamer score`."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from streamer.choices import Kind
from streamer.cli.options import (
    FileFlags,
    Json,
    ScorerFlags,
    with_groups,
)
from streamer.errors import StreamerError


@with_groups
def score(
    file: Annotated[Path, typer.Argument(help="A file with a text column; - is standard input.")],
    reading: FileFlags,
    scorer: ScorerFlags,
    data: Annotated[Path | None, typer.Option(help="Use this state folder's scorer.", metavar="DIR")] = None,
    link: Annotated[bool, typer.Option("--link", help="Also find the items of --data in each text.")] = False,
    kind: Annotated[Kind | None, typer.Option(hidden=True)] = None,  # so that the flags of an import fit
    as_json: Json = False,
) -> None:
    """Turn each row's text into stars and a confidence. Stores nothing."""
    from streamer.cli.output import print_rows, say
    from streamer.cli.reading import Reading
    from streamer.engine import Engine
    from streamer.engine.offline import stored_scorers
    from streamer.events.answers import TextScore
    from streamer.events.queries import TextRow
    from streamer.text.neural import all_cores, load_reader

    if link and data is None:
        raise StreamerError("--link needs --data, a state folder into which the items were imported.")
    engine = Engine(data, read_only=True) if link else None
    scorers = engine.scorers if engine else stored_scorers(data)
    scorers.update(scorer.facts())
    reader = load_reader(scorers.model, all_cores()) if scorers.model else None
    blank = 0

    def describe(texts: list[str]) -> list[TextScore]:
        verdicts = reader.read(texts) if reader else {}
        return scorers.current.describe(texts, [verdicts[text] for text in texts] if reader else ())

    def scored(batches: Iterable[list[TextRow]]) -> Iterator[dict[str, Any]]:
        nonlocal blank
        for batch in _smaller(batches) if reader else batches:
            rows = [row for row in batch if row.text]
            blank += len(batch) - len(rows)
            texts = [str(row.text) for row in rows]
            mentions = iter(engine.links.mentions(texts, describe) if engine else ())
            for row, found in zip(rows, describe(texts), strict=True):
                line = {
                    **found,
                    **{name: value for name, value in vars(row).items() if value and name != "text"},
                }
                if engine:
                    line["mentions"] = next(mentions) if as_json else _listed(next(mentions))
                yield line

    with engine or nullcontext(), Reading(reading) as rows:
        columns = ["stars", "confidence", "words", "ptc", "dpl", "ptd", "read", "user", "item"]
        columns += ["mentions"] * link
        print_rows(scored(rows.rows(file, TextRow)), columns, as_json)
        if blank:
            say(f"{blank:,} {'row has' if blank == 1 else 'rows have'} no text, and so no line.")


def _smaller(batches: Iterable[list[Any]]) -> Iterator[list[Any]]:
    """So that a transformer's lines come as they are read."""
    return (batch[at : at + 64] for batch in batches for at in range(0, len(batch), 64))


def _listed(mentions: Iterable[Any]) -> str:
    return ", ".join(each["item"] + f" {each['stars']:.1f}" * each["read"] for each in mentions)
