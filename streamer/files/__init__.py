"""Reading and writing users' files: one reader for every format, and atomic output."""

from streamer.files.reader import Reader
from streamer.files.rows import ReadOptions, Refusal
from streamer.files.source import Rereadable, open_lines
from streamer.files.writing import open_output, write_table

__all__ = ["ReadOptions", "Reader", "Refusal", "Rereadable", "open_lines", "open_output", "write_table"]
