"""From the bytes of a file to its rows, and back. Nothing here knows what a row means."""

from streamer.files.source import Rereadable, open_lines
from streamer.files.writing import open_output, write_table

__all__ = ["Rereadable", "open_lines", "open_output", "write_table"]
