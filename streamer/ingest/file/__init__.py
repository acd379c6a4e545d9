"""What a file needs beyond the three steps: its kind and columns are inferred, and its values cleaned."""

from streamer.ingest.file.reader import Reader, Refusal
from streamer.settings import ReadOptions

__all__ = ["ReadOptions", "Reader", "Refusal"]
