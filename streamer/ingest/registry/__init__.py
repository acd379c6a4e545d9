"""Avro, Protobuf and JSON Schema, in Confluent's framing: a zero byte, a schema's id, then the record.

It needs the extra `registry`.
"""

from streamer.ingest.registry.client import Registry

__all__ = ["Registry"]
