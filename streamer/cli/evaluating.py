"""`streamer evaluate`."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from streamer import choices
from streamer.cli.options import FileFlags, Json, with_groups
from streamer.errors import StreamerError

if TYPE_CHECKING:
    from streamer.evaluate.tables import Section
    from streamer.store.facts import Fact

Kind = Literal["post", "checkin", "interaction", "vote"]
Input = tuple[Path, choices.Kind | None]


@dataclass
class SideFiles:
    """Files whose columns differ from the others', so that the shared flags cannot describe them."""

    interactions: Annotated[Path | None, typer.Option(help="A file of interactions.", metavar="FILE")] = None
    interaction_columns: Annotated[
        str | None, typer.Option(help="Its columns, if it has no header.", metavar="A,B,C")
    ] = None
    interaction_kind: Annotated[
        str | None, typer.Option(help="One kind for all its rows, such as friend.", metavar="KIND")
    ] = None
    items: Annotated[Path | None, typer.Option(help="A file that describes items.", metavar="FILE")] = None
    item_columns: Annotated[
        str | None, typer.Option(help="Its columns, if it has no header.", metavar="A,B,C")
    ] = None
    votes: Annotated[Path | None, typer.Option(help="A file of votes on posts.", metavar="FILE")] = None
    vote_columns: Annotated[
        str | None, typer.Option(help="Its columns, if it has no header.", metavar="A,B,C")
    ] = None
    deletions: Annotated[
        Path | None, typer.Option(help="A file of deletions. What they erase is left out.", metavar="FILE")
    ] = None

    def inputs(self, shared: FileFlags) -> Iterator[tuple[FileFlags, list[Input]]]:
        if self.interactions is None and (self.interaction_columns or self.interaction_kind):
            raise StreamerError("--interaction-columns and --interaction-kind go with --interactions FILE.")
        if self.items is None and self.item_columns:
            raise StreamerError("--item-columns goes with --items FILE.")
        if self.votes is None and self.vote_columns:
            raise StreamerError("--vote-columns goes with --votes FILE.")

        def flags(prefix: str, columns: str | None, kind: str | None = None) -> FileFlags:
            return FileFlags(
                set_=[f"kind={kind}"] if kind else None,
                columns=columns,
                encoding=shared.encoding,
                time_format=shared.time_format,
                refused=shared.refused and shared.refused.with_name(f"{prefix}-{shared.refused.name}"),
            )

        if self.interactions:
            own = flags("interactions", self.interaction_columns, self.interaction_kind)
            yield own, [(self.interactions, "interaction")]
        if self.items:
            yield flags("items", self.item_columns), [(self.items, "item")]
        if self.votes:
            yield flags("votes", self.vote_columns), [(self.votes, "vote")]
        if self.deletions:
            yield flags("deletions", None), [(self.deletions, "deletion")]


def _in_batches(facts: Iterator["Fact"]) -> Iterator[list["Fact"]]:
    while batch := list(islice(facts, 2000)):
        yield batch


def _batches(
    stack: ExitStack, folder: Path | None, inputs: list[tuple[FileFlags, list[Input]]]
) -> Iterator[Iterator[list[Any]]]:
    """The folder's facts, then each file's events or facts. Refused rows are reported when `stack` closes."""
    from streamer.cli.reading import Reading
    from streamer.evaluate.erasing import stored_facts
    from streamer.events import MODELS
    from streamer.store.dump import read_dump

    if folder:
        yield _in_batches(stored_facts(folder))
    for flags, files in inputs:
        rows = stack.enter_context(Reading(flags))
        for path, kind in files:
            reader = stack.enter_context(rows.open(path, MODELS[kind] if kind else None))
            yield _in_batches(read_dump(reader.lines())) if reader.is_dump else rows.batches(reader, path)


def _check_report(report: Path, inputs: list[Path]) -> None:
    """Refuse now what would otherwise fail after minutes of work."""
    if str(report) == "-" or report.is_dir() or report.resolve() in {path.resolve() for path in inputs}:
        raise StreamerError("--report needs a file of its own.")
    if not report.exists() and not os.access(report.parent, os.W_OK):
        raise StreamerError(f"{report} cannot be written: its folder is missing or read-only.")


def _print(section: "Section", as_json: bool) -> None:
    from streamer.cli.output import print_json, print_table, printable

    name = section.experiment
    if as_json:
        fields = "title", "note", "columns", "rows"
        lines = [{field: getattr(table, field) for field in fields} for table in section.tables]
        print_json({"experiment": name} | line for line in lines or [{"skipped": section.skipped}])
    elif section.skipped:
        print(printable(f"Skipped {name}. {section.skipped}"), end="\n\n", flush=True)
    else:
        for table in section.tables:
            print(printable(f"{name}: {table.title}"), printable(table.note), sep="\n")
            if table.rows:
                print_table(table.columns, table.rows, "  ")
            print(flush=True)


@with_groups
def evaluate(
    reading: FileFlags,
    side: SideFiles,
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[EXPERIMENT] FILE...",
            help="features, confidence, ratings, ranking or reviews, if only one is to run; then the files or dumps.",
        ),
    ] = None,
    kind: Annotated[Kind | None, typer.Option(help="What the rows are, if the columns do not tell.")] = None,
    folder: Annotated[
        Path | None, typer.Option("--data", help="A state folder, which is only read.", metavar="DIR")
    ] = None,
    generated: Annotated[bool, typer.Option("--generated", help="Use a generated community.")] = False,
    report: Annotated[Path, typer.Option(help="The HTML report.", metavar="FILE")] = Path(
        "streamer-report.html"
    ),
    seed: Annotated[int, typer.Option(min=0, help="For splits and samples.")] = 0,
    lexicon: Annotated[
        Path | None, typer.Option(help="A folder with Hu and Liu's two word lists.", metavar="DIR")
    ] = None,
    threshold: Annotated[float, typer.Option(min=1, max=5, help="The least stars of a liked item.")] = 4,
    min_item_ratings: Annotated[int, typer.Option(min=1, help="Drop items with fewer users.")] = 1,
    max_users: Annotated[int, typer.Option(min=10, help="Test on a sample of this many users.")] = 5_000,
    max_texts: Annotated[
        int, typer.Option(min=1000, help="Sample authors down to this many texts.")
    ] = 30_000,
    train: Annotated[
        bool, typer.Option(help="Whether the ranker is fitted, or keeps its starting weights.")
    ] = True,
    as_json: Json = False,
) -> None:
    """Measure the converters and the methods on your own data, and write a report with plots.

    With no experiment named, it runs all that the data allows. The exit status is 3 if some rows were refused.
    """
    from streamer.cli.output import print_fields, print_json, printable, progress_bar, say
    from streamer.evaluate import data as datasets
    from streamer.evaluate.plan import Plan
    from streamer.evaluate.report import render
    from streamer.evaluate.running import EXPERIMENTS, run
    from streamer.files import open_output
    from streamer.text import read_lexicon

    names = list(arguments or ())
    experiments = [names.pop(0)] if names and names[0] in EXPERIMENTS else list(EXPERIMENTS)
    inputs: list[tuple[FileFlags, list[Input]]]
    inputs = [(reading, [(Path(name), kind) for name in names]), *side.inputs(reading)]
    paths = [*filter(None, [folder]), *(path for _, files in inputs for path, _ in files)]
    if (generated and paths) or not (generated or names or folder):
        raise StreamerError("Give files of posts or check-ins, a dump or --data DIR, or else --generated.")
    if absent := [path for path in paths if str(path) != "-" and not path.exists()]:
        mistyped = arguments and str(absent[0]) == arguments[0] and not absent[0].suffix
        hint = f", and the experiments are {', '.join(EXPERIMENTS)}" if mistyped else ""
        raise StreamerError(f"{absent[0]} does not exist{hint}.")
    _check_report(report, paths)
    if not 1 <= threshold <= 5:  # NaN passes the range in older versions of Typer
        raise StreamerError("--threshold runs from 1 to 5.")
    words = None if lexicon is None else read_lexicon(lexicon)

    with ExitStack() as stack:
        if generated:
            source, data = (
                "a generated community: nothing in it is real",
                datasets.generated(seed, min_item_ratings),
            )
        else:
            source = (
                printable(", ".join(path.name or str(path) for path in paths))
                .encode(errors="replace")
                .decode()
            )
            data = datasets.gather(_batches(stack, folder, inputs), min_item_ratings)
        about: dict[str, Any] = {"data": source, **data.summary(), "seed": seed}
        if as_json:
            print_json([about])
        else:
            print_fields(about)
            print()

        sections = []
        for name in experiments:
            with progress_bar() as progress:
                plan = Plan(seed, words, threshold, max_users, max_texts, progress, fits_ranker=train)
                section = run(name, data, plan)
            if section.skipped and len(experiments) == 1:
                raise StreamerError(f"The {name} experiment cannot run. {section.skipped}")
            for table in section.tables if generated else ():
                table.title += " (generated data)"
            _print(section, as_json)
            sections.append(section)
        if all(section.skipped for section in sections):
            raise StreamerError("The data is too little for every experiment.")
        with open_output(report) as page:
            page.write(render(about, sections).encode())
        say(f"The report is in {report}.")
