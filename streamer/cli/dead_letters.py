"""`streamer dead-letters`."""

from pathlib import Path
from typing import Annotated

import typer

from streamer.cli.options import BrokerFlags, Json, with_groups
from streamer.errors import StreamerError


@with_groups
def dead_letters(
    kafka: BrokerFlags,
    resend: Annotated[
        Path | None, typer.Option(help="Send these fixed letters again.", metavar="FILE")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the records that were refused, or send fixed ones again.

    Save them with --json, correct each line's `record`, drop the lines you do not want, and give the file
    to --resend.
    """
    import asyncio

    from streamer.cli.output import print_json, print_rows
    from streamer.files import open_lines
    from streamer.kafka.agents import dead_letters as letters

    if not (broker := kafka.settings()):
        raise StreamerError("Dead letters are on Kafka: give --broker.")

    async def run() -> None:
        if resend:
            sent = await letters.resend(broker, open_lines(resend))
            print_json([{"sent": sent}]) if as_json else print(f"Sent {sent:,} again.")
        else:
            found = [letter async for letter in letters.read_dead_letters(broker)]
            print_rows(found, ["topic", "partition", "offset", "reason"], as_json)

    asyncio.run(run())
