"""The best few of many scored numbers. Of equal scores, the earlier id is the better."""

import numpy as np

from streamer.index.compiling import Rows, hot, inner, leaf
from streamer.index.names import UNKNOWN, Spelling, precedes

PLACE = np.dtype([("score", "f8"), ("number", "i8")], align=True)


@inner
def new_podium(size: int) -> Rows:
    """A heap with its worst place first, filled with places that anything beats."""
    podium: Rows = np.empty(max(size, 1), PLACE)
    for place in podium:
        place.score, place.number = -np.inf, UNKNOWN
    return podium


@hot
def _beats(spelling: Spelling, score: float, number: int, rival: Rows) -> bool:
    return score > rival.score or (score == rival.score and precedes(spelling, number, rival.number))


@hot
def admits(podium: Rows, spelling: Spelling, score: float, number: int) -> bool:
    return _beats(spelling, score, number, podium[0])


@leaf
def _sink(podium: Rows, size: int, spelling: Spelling, score: float, number: int) -> None:
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += _beats(spelling, podium[child].score, podium[child].number, podium[child + 1])
        if not _beats(spelling, score, number, podium[child]):
            break
        podium[at] = podium[child]
        at = child
    podium[at].score, podium[at].number = score, number


@leaf
def admit(podium: Rows, spelling: Spelling, score: float, number: int) -> None:
    """Put a number that the podium `admits` in place of its worst."""
    _sink(podium, len(podium), spelling, score, number)


@leaf
def close(podium: Rows, spelling: Spelling) -> int:
    """Sort the podium, best first. Returns how many places are taken."""
    taken = 0
    for last in range(len(podium) - 1, -1, -1):
        taken += podium[0].number != UNKNOWN
        score, number = podium[last].score, podium[last].number
        podium[last] = podium[0]
        if last:
            _sink(podium, last, spelling, score, number)
    return taken


@leaf
def rounded(value: float) -> float:
    """To six decimals, so that equal sums are equal however they were added up."""
    return np.rint(value * 1e6) / 1e6
