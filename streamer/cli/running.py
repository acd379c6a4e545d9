"""The process around a service: logging, start-up, the event loop, and a clean end."""

import logging
import signal
import socket
import sys
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

import uvloop

from streamer.cli.output import print_json, printable
from streamer.errors import StreamerError
from streamer.settings import Broker, Sources

if TYPE_CHECKING:
    from streamer.kafka.cluster import Cluster
    from streamer.service import Service
    from streamer.web import Access

log = logging.getLogger("streamer")

_BROKER_RETRY_SECONDS = 600


def start_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    log.setLevel(logging.INFO)
    logging.getLogger("mode").setLevel(logging.ERROR)  # it warns of every late timer


def connect(broker: Broker, sources: Sources) -> "Cluster":
    from streamer.kafka.cluster import prepare

    @cache  # each cause is said once
    def waiting(cause: str) -> None:
        log.warning("%s Trying again for up to %d minutes.", cause, _BROKER_RETRY_SECONDS // 60)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # a container's first process would ignore it
    return uvloop.run(prepare(broker, sources, retry_seconds=_BROKER_RETRY_SECONDS, waiting=waiting))


def show_sources(broker: Broker, sources: Sources, as_json: bool) -> None:
    from streamer.kafka.agents.sources import preview

    rows = uvloop.run(preview(broker, sources))
    if as_json:
        print_json(rows)
    for row in () if as_json else rows:
        outcome = f"refused: {row['refused']}" if "refused" in row else "passed over"
        outcome = f"{row['kind']} {row['event']}" if "event" in row else outcome
        ignored = f"; ignored: {', '.join(row['ignored'])}" if row["ignored"] else ""
        print(printable(f"{row['topic']}[{row['partition']}]@{row['offset']}: {outcome}{ignored}"))
    if unread := {row["topic"] for row in rows} - {row["topic"] for row in rows if "event" in row}:
        topics = " and ".join(sorted(unread))
        raise StreamerError(f"Each of the newest records of {topics} would be refused or passed over.")
    if not rows:
        raise StreamerError("The sources hold no record yet, so nothing can be read.")


def run(make_service: "Callable[[], Service]", listener: socket.socket, access: "Access") -> None:
    """Serve until stopped."""
    from streamer.web import serve

    async def main() -> None:
        await serve(make_service(), listener, access)

    sys.setswitchinterval(0.001)  # Faust's consumers are threads, which would wait 5 ms for each turn
    uvloop.run(main())
