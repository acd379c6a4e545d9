"""What the formulas need from an encoder, and the cosine of its vectors."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

LENGTH = 2048
"""Vectors are rounded to whole numbers at this length. A product of two is then exact in 32-bit floats,
in any order of summing, so it depends neither on the other rows nor on the processor."""

Styles = Callable[[str, Callable[[Sequence[str]], np.ndarray]], np.ndarray]
"""Given an author and a function of their newest texts, that function's result, perhaps from a cache."""


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text, as `fixed` gives them. Each depends on its own text alone."""

    def authorship(self, texts: Sequence[str], authors: Sequence[str], styles: Styles) -> np.ndarray:
        """conf(d, r): the probability that each author (columns) wrote each text (rows)."""


def fixed(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to `LENGTH` and rounded, in place. A row of zeros stays."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors *= (LENGTH / np.maximum(lengths, 1e-9))[:, None]
    return np.rint(vectors, out=vectors)


def cosines(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The cosine of every pair of `fixed` vectors.

    >>> vectors = fixed(np.array([[3, 4], [1, 0]], np.float32))
    >>> cosines(vectors, vectors).round(3).tolist()
    [[1.0, 0.6], [0.6, 1.0]]
    """
    return np.multiply(rows @ columns.T, LENGTH**-2, dtype=np.float64)


def softmax(rows: np.ndarray) -> np.ndarray:
    """Each row as probabilities. Importing SciPy's would add a sixth to the start of every command."""
    powers = np.exp(rows - rows.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
