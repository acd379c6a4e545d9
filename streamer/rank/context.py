"""Whom a request ranks for, and by which method."""

from typing import NamedTuple

from streamer.events import Method
from streamer.index import Index
from streamer.index.compiling import Rows

TIE_WEIGHT = 0.5
"""For every method, unless a query gives its own."""

DEFAULT, PAPER, PLAIN = range(3)
_METHODS = {"default": DEFAULT, "paper": PAPER, "plain": PLAIN}


class Context(NamedTuple):
    user: int
    method: int
    ties: Rows
    tie_weight: float


def context_of(index: Index, user: str, method: Method, tie_weight: float | None) -> Context:
    """Every request starts here, so this is also where the index catches up with its charts."""
    index.settle()
    number, weight = index.user_map.number(user), TIE_WEIGHT if tie_weight is None else float(tie_weight)
    return Context(number, _METHODS[method], index.ties.of(number), weight)
