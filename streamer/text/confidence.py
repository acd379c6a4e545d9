"""Confidence in a rating, from its text's polarity term density (Margaris et al., equations 9 and 11)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from streamer.errors import StreamerError
from streamer.text.lexical.scanner import confidences
from streamer.units import SCALE

_INTERPOLATED = "interpolated:"


@dataclass(frozen=True)
class ConfidenceTable:
    """Pairs of (ptd from, confidence). Between two, confidence is the first's, or on the line that joins them.

    >>> table = parse_table("0:0.2,0.05:0.3,0.2:1")
    >>> table.apply(dpl=[0, 1, 1], words=[0, 20, 5])
    array([0.2, 0.3, 1. ])
    >>> format_table(ConfidenceTable(table.steps, interpolated=True))
    'interpolated:0:0.2,0.05:0.3,0.2:1'
    """

    steps: tuple[tuple[float, float], ...]
    interpolated: bool = False

    def __post_init__(self) -> None:
        starts = [start for start, _ in self.steps]
        if not starts or starts[0] != 0:
            raise StreamerError("A confidence table must start at a density of 0.")
        if not all(low < high <= 1 for low, high in pairwise(starts)):
            raise StreamerError("The densities in a confidence table must rise, from 0 to at most 1.")
        if not all(0 < level <= 1 for _, level in self.steps):
            raise StreamerError("Each confidence in a table must be above 0 and at most 1.")

    @property
    def lowest(self) -> int:
        """The confidence of a text that was not read, in ten-thousandths."""
        return max(round(min(level for _, level in self.steps) * SCALE), 1)

    def segments(self) -> np.ndarray:
        """A row of (ptd from, confidence, slope) for each step."""
        rows = np.zeros((len(self.steps), 3))
        rows[:, :2] = self.steps
        if self.interpolated:
            rows[:-1, 2] = np.diff(rows[:, 1]) / np.maximum(np.diff(rows[:, 0]), 1e-12)
        return rows

    def apply(self, dpl: ArrayLike, words: ArrayLike) -> np.ndarray:
        """Each text's confidence in (0, 1], rounded to ten-thousandths as a scorer rounds it."""
        pairs = np.column_stack((np.asarray(dpl), np.asarray(words))).astype(np.int64, order="C")
        return confidences(pairs, self.segments()) / SCALE


PAPER_TABLE = ConfidenceTable(((0, 0.2), (0.05, 0.3), (0.1, 0.5), (0.15, 0.7), (0.175, 0.9), (0.2, 1)))

_NAMED = {
    "auto": PAPER_TABLE,
    "ptd": PAPER_TABLE,
    "interpolated": ConfidenceTable(PAPER_TABLE.steps, interpolated=True),
    "learned": PAPER_TABLE,
    "none": ConfidenceTable(((0, 1),)),
}


def parse_table(confidence: str) -> ConfidenceTable:
    """The table that a `--confidence` value names or spells out."""
    if confidence in _NAMED:
        return _NAMED[confidence]
    pairs = [step.split(":") for step in confidence.removeprefix(_INTERPOLATED).split(",")]
    try:
        steps = tuple((float(start), float(level)) for start, level in pairs)
    except ValueError:
        raise StreamerError(
            f"The confidence must be {', '.join(_NAMED)}, or a table such as 0:0.2,0.05:0.3,0.2:1, "
            f"not {confidence!r}."
        ) from None
    return ConfidenceTable(steps, confidence.startswith(_INTERPOLATED))


def format_table(table: ConfidenceTable) -> str:
    """The table as `--confidence` takes it."""
    steps = (":".join(np.format_float_positional(float(x), trim="-") for x in step) for step in table.steps)
    return _INTERPOLATED * table.interpolated + ",".join(steps)
