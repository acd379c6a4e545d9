"""`streamer score` and `streamer train`."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from streamer.choices import Kind
from streamer.cli.options import (
    DEFAULT_DATA,
    BrokerFlags,
    Data,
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
    from streamer.events.queries import TextRow

    if link and data is None:
        raise StreamerError("--link needs --data, a state folder into which the items were imported.")
    engine = Engine(data, read_only=True) if link else None
    scorers = engine.scorers if engine else stored_scorers(data)
    scorers.update(scorer.facts())
    blank = 0

    def scored(batches: Iterable[list[TextRow]]) -> Iterator[dict[str, Any]]:
        nonlocal blank
        for batch in batches:
            rows = [row for row in batch if row.text]
            blank += len(batch) - len(rows)
            texts = [str(row.text) for row in rows]
            mentions = iter(engine.mentions(texts) if engine else ())
            for row, found in zip(rows, scorers.current.describe(texts), strict=True):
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


def _listed(mentions: Iterable[Any]) -> str:
    return ", ".join(each["item"] + f" {each['stars']:.1f}" * each["read"] for each in mentions)


@with_groups
def train(
    kafka: BrokerFlags,
    data: Data = DEFAULT_DATA,
    use: Annotated[
        int | None,
        typer.Option(min=0, metavar="VERSION", help="Go to this version (0: untrained) and stay on it."),
    ] = None,
    auto: Annotated[
        Literal["on", "off"] | None, typer.Option(help="Whether the converter trains itself.")
    ] = None,
    reviews: Annotated[
        bool, typer.Option("--reviews", help="Fit the Doc2Vec review encoder instead.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Fit the converter to the stored posts that have text and stars; it is adopted only if it is better.

    With --broker, it learns from a worker's --data, which may be in use, and every worker gets the result.
    """
    from streamer.cli.importing.destinations import open_for_writing, training_summary
    from streamer.cli.output import print_json
    from streamer.engine import Engine
    from streamer.store.folder import Folder

    broker = kafka.settings()
    if broker and not Folder(data).holds_state():
        raise StreamerError(f"There is no state in {data}. With --broker, give a worker's folder as --data.")
    Folder(data).check_holds_state()
    if reviews:
        with Engine(data, read_only=True) as engine:
            report = engine.train_encoder()
        print_json([report]) if as_json else print("Fitted Doc2Vec. Serve it with --encoder doc2vec.")
        return

    changing = use is not None or auto is not None
    route = "POST /v1/converter" if changing else "POST /v1/converter/train"
    with Engine(data, read_only=True) if broker else open_for_writing(data, f"ask it with {route}") as engine:
        versions = engine.converter.versions
        summary: dict[str, Any] = {}
        if changing:
            facts, said = versions.choosing(version=use, training=None if auto is None else auto == "on"), ""
        else:
            result, facts = engine.converter.fit_here()
            summary = {
                name: getattr(result, name) for name in ("adopted", "posts", "error", "previous_error")
            }
            said = training_summary(result) + "\n"
        if broker:
            from streamer.kafka.producing import Producer

            with Producer(broker) as producer:
                if engine.log.id != producer.cluster.log:
                    raise StreamerError(f"{data} is not the state folder of a worker on these topics.")
                producer.send_facts(facts := engine.scorers.superseding(facts))
            engine.scorers.update(facts)
        else:
            engine.change_scorer(facts)
        version, training = versions.chosen, versions.training
    if as_json:
        print_json([summary | {"version": version, "training": training}])
    else:
        print(f"{said}Version {version} is in use, and self-training is {'on' if training else 'off'}.")
