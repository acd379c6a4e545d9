"""Ids, posting lists, sums, ties and charts, in memory. No I/O."""

from streamer.index.cells import ABSENT, CELL, NEUTRAL, STARS, TEXT, VISIT
from streamer.index.index import Index
from streamer.index.ties import Contact

__all__ = ["ABSENT", "CELL", "NEUTRAL", "STARS", "TEXT", "VISIT", "Contact", "Index"]
