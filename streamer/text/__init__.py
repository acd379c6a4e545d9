"""Turns text into stars and a confidence, and learns to do it better from posts that have both."""

from streamer.text.confidence import PAPER_TABLE, ConfidenceTable, format_table, parse_table
from streamer.text.converter import Verdict
from streamer.text.learning.training import (
    MAX_CHARACTERS,
    MAX_POSTS,
    MIN_POSTS,
    Training,
    balanced_mae,
    train,
)
from streamer.text.lexical.lexicon import read_lexicon
from streamer.text.lexical.model import is_outdated
from streamer.text.lexical.scanner import CONFIDENCE, DPL, PTC, READ, STARS, WORDS
from streamer.text.scorer import Scorer, Term

__all__ = [
    "CONFIDENCE",
    "DPL",
    "MAX_CHARACTERS",
    "MAX_POSTS",
    "MIN_POSTS",
    "PAPER_TABLE",
    "PTC",
    "READ",
    "STARS",
    "WORDS",
    "ConfidenceTable",
    "Scorer",
    "Term",
    "Training",
    "Verdict",
    "balanced_mae",
    "format_table",
    "is_outdated",
    "parse_table",
    "read_lexicon",
    "train",
]
