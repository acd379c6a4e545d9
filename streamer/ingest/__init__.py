"""From a record to an event: `decode`, `mapping`, `validate`. A `Layout` takes those steps for one producer."""

from streamer.ingest.decode import parse_json
from streamer.ingest.layout import Layout

__all__ = ["Layout", "parse_json"]
