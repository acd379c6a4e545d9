"""The `streamer` command. Commands import what they need when they run, so that `--help` is quick."""

import gc
import os
import sys
from typing import Annotated

import typer

from streamer.cli import (
    converter,
    dead_letters,
    demo,
    evaluating,
    exporting,
    items,
    queries,
    serving,
    training,
)
from streamer.cli.compiling import with_progress
from streamer.cli.importing.command import import_files
from streamer.errors import StreamerError

app = typer.Typer(
    help="Turns reviews and check-ins into ratings and recommendations, from Kafka, HTTP or files.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    serving.serve,
    import_files,
    converter.score,
    queries.recommend,
    queries.trending,
    queries.similar,
    queries.predict,
    items.search,
    items.item,
    items.reviews,
    queries.explain,
    training.train,
    evaluating.evaluate,
    exporting.export,
    exporting.status,
):
    app.command("import" if command is import_files else None)(with_progress(command))
app.command("dead-letters")(dead_letters.dead_letters)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"streamer {version('streamer')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit."),
    ] = False,
) -> None:
    pass


def main() -> None:
    # The kernels use one thread, and idle BLAS threads would only take time from them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A batch is thousands of short-lived objects with no cycles. Collecting every 700 only rescans them.
    gc.set_threshold(50_000, 20, 100)
    if os.environ.get("STREAMER_PORT", "").startswith("tcp://"):
        del os.environ["STREAMER_PORT"]  # Kubernetes sets it in every pod, for a service named streamer
    try:
        app()
    except StreamerError as error:
        sys.exit(f"streamer: {error}")
    except FileExistsError as error:
        sys.exit(f"streamer: {error.filename} is a file, where a folder is needed.")
    except OSError as error:
        sys.exit(f"streamer: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
    except Exception as error:
        if os.environ.get("STREAMER_DEBUG"):
            raise
        sys.exit(f"streamer: An unexpected error, which is a bug: {error!r}. STREAMER_DEBUG=1 shows where.")
