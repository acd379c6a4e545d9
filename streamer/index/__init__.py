"""Ids, posting lists, sums, ties and charts, in memory. No I/O."""

from streamer.index.feedback import ABSENT, FEEDBACK, NEUTRAL, STARS, TEXT, VISIT
from streamer.index.index import Index
from streamer.index.ties import Contact

__all__ = ["ABSENT", "FEEDBACK", "NEUTRAL", "STARS", "TEXT", "VISIT", "Contact", "Index"]
