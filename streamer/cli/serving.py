"""`streamer serve`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import typer

from streamer.choices import Method
from streamer.cli.options import (
    CONFIG,
    DEFAULT_DATA,
    FILTER,
    FORMAT,
    IGNORE,
    MAP,
    SCALE,
    SET,
    UNRATED,
    BrokerFlags,
    Data,
    FieldFlags,
    Json,
    ScorerFlags,
    Training,
    setting,
    with_groups,
)
from streamer.cli.queries import Encoder
from streamer.errors import StreamerError
from streamer.settings import FieldSettings, Format, Sources, TopicSource, Work

Port = Annotated[int, setting("--port", "The HTTP port; 0 picks a free one.", min=0, max=65535)]


@dataclass
class SourceFlags(FieldFlags):
    # Only here are these variables too: what suits a worker's sources would silently misread a file.
    map_: Annotated[list[str] | None, setting("--map", **MAP)] = None
    set_: Annotated[list[str] | None, setting("--set", **SET)] = None
    scale: Annotated[str | None, setting("--scale", **SCALE)] = None
    ignore: Annotated[list[str] | None, setting("--ignore", **IGNORE)] = None
    unrated: Annotated[float | None, setting("--unrated", **UNRATED)] = None
    format_: Annotated[Format, setting("--format", **FORMAT)] = "auto"
    filter_: Annotated[str | None, setting("--filter", **FILTER)] = None
    source: Annotated[
        list[str] | None, setting("--source", "Also read this topic of yours.", metavar="TOPIC:KIND")
    ] = None
    start: Annotated[
        Literal["earliest", "latest"], setting("--from", "Where a source is first read from.")
    ] = TopicSource.start
    config: Annotated[Path | None, setting("--config", **CONFIG)] = None
    registry: Annotated[
        str | None, setting("--registry", "The schema registry of the sources.", metavar="URL")
    ] = None

    def settings(self) -> Sources:
        from streamer.ingest.config import topic_sources
        from streamer.ingest.sources import sharing_flags

        topics = {
            topic: kind or "post" for topic, _, kind in (each.partition(":") for each in self.source or ())
        }
        flags, shared = FieldSettings(**self.layout()), {"start": self.start, "registry": self.registry}
        if not topics and flags != FieldSettings(**FieldFlags().layout()):
            raise StreamerError(
                "--map, --set, --ignore, --unrated, --scale, --format and --filter say how to read a --source, "
                "and none is given."
            )
        configured = topic_sources(self.config, **shared) if self.config else []
        if twice := topics.keys() & {source.topic for source in configured}:
            raise StreamerError(f"The topic {min(twice)} is both a --source and in {self.config}.")
        return [*configured, *sharing_flags(topics, flags, **shared)]


@dataclass
class WorkFlags:
    k: Annotated[int, setting("--k", "Items in each published list.", min=1, max=500)] = Work.k
    method: Annotated[Method, setting("--method", "The method of the published lists.")] = Work.method
    tie_weight: Annotated[
        float | None, setting("--tie-weight", "The weight of ties in the published lists.", min=0, max=100)
    ] = None
    refresh_share: Annotated[
        float,
        setting("--refresh-share", "The share of a core for refreshing non-authors' lists.", min=0.01, max=1),
    ] = Work.refresh_share
    stall_seconds: Annotated[
        float, setting("--stall-seconds", "/healthz fails after this long with lag and no progress.", min=1)
    ] = Work.stall_seconds


@dataclass
class AccessFlags:
    api_key: Annotated[
        str | None, setting("--api-key", "Clients must send it. Better set by its variable.")
    ] = None
    read_key: Annotated[
        str | None, setting("--read-key", "A second key, which only reads lists, items and reviews.")
    ] = None
    cors_origin: Annotated[
        list[str] | None, setting("--cors-origin", "A site whose pages may use the read key.", metavar="URL")
    ] = None
    access_log: Annotated[bool, setting("--access-log", "Log a line for each HTTP request.")] = False


@with_groups
def serve(
    scorer: ScorerFlags,
    kafka: BrokerFlags,
    sources: SourceFlags,
    work: WorkFlags,
    http: AccessFlags,
    data: Data = DEFAULT_DATA,
    host: Annotated[
        str, setting("--host", "The address to listen on. Beyond loopback it needs a key.")
    ] = "127.0.0.1",
    port: Port = 8000,
    train: Training = None,
    encoder: Encoder = "stream",
    neural_cores: Annotated[
        int | None,
        setting("--neural-cores", "How many the transformer may use here; half of them by default.", min=0),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the sources would be read, and exit.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Run the service. With --broker it is a Kafka worker; start more, each with its own --data, to scale out."""
    from streamer.cli import running

    broker, source_settings = kafka.settings(), sources.settings()
    if source_settings and not broker:
        raise StreamerError("--source needs --broker, and so does --config.")
    if dry_run and not source_settings:
        raise StreamerError("--dry-run shows how a --source would be read, and none is given.")
    if broker and dry_run:
        return running.show_sources(broker, source_settings, as_json)

    from streamer.engine import Engine
    from streamer.engine.warming import warm_up
    from streamer.service import Service
    from streamer.web import Access, answering_probes, listen

    running.start_logging()
    access = Access(http.api_key, http.read_key, http.cors_origin or [], http.access_log)
    listener, settings = listen(host, port, access.api_key), scorer.facts(train)
    with answering_probes(listener):
        cluster = running.connect(broker, source_settings) if broker else None
        engine = Engine(data, log=cluster.log if cluster else None, encoder=encoder)
        warm_up()

    def make_service() -> Service:
        if not cluster:
            return Service(engine, settings, neural_cores)
        from streamer.kafka.worker import Worker

        return Worker(engine, settings, cluster, source_settings, Work(**vars(work)), neural_cores)

    try:
        return running.run(make_service, listener, access)
    finally:
        engine.close(purge=False)  # that can be slow, and the next start does it
