"""From a record to an event. Files, Kafka and HTTP all read their records here."""

from streamer.ingest.layout import Layout, parse_json

__all__ = ["Layout", "parse_json"]
