"""What other readers' votes say: a review's shrunk share, and how those who vote like the reader depart from it.

Sums run over whole numbers, so they are exact in whatever order the voters are numbered.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

PRIOR_VOTES = 6.0
"""Every review starts with this many votes, half of them for it."""

_UNIT = 1024
_OVERLAP_SHRINK = 30.0
_WEIGHT_SHRINK = 5.0


def share(up: np.ndarray, down: np.ndarray) -> np.ndarray:
    """The share of votes in favour, shrunk towards a half.

    >>> share(np.array([0, 6, 94]), np.array([0, 0, 0])).tolist()
    [0.5, 0.75, 0.97]
    """
    return (up + PRIOR_VOTES / 2) / (up + down + PRIOR_VOTES)


def residual(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """How far votes, for or against by their sign, lie from the share of their review, in whole units."""
    return np.rint(((values > 0) - shares) * _UNIT)


class VoteMatrix(NamedTuple):
    """The votes on some reviews. Each has its review's row, its voter's number and its residual."""

    shares: np.ndarray
    rows: np.ndarray
    voters: np.ndarray
    residuals: np.ndarray

    @classmethod
    def of(cls, shares: np.ndarray, cast: Sequence[bytes]) -> "VoteMatrix":
        """`cast` holds each review's votes as C ints: the voter's number plus one, with the vote's sign."""
        votes = np.frombuffer(b"".join(cast), np.intc)
        rows = np.repeat(np.arange(len(cast)), [len(some) // votes.itemsize for some in cast])
        return cls(shares, rows, np.abs(votes, dtype=np.intp) - 1, residual(votes, shares[rows]))

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in self)


class SimilarVoters(NamedTuple):
    """Voters by number, and how alike each is to the reader: from -1 to 1, in whole units."""

    voters: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(
        cls, voters: Sequence[int] | np.ndarray, similarity: Sequence[float] | np.ndarray
    ) -> "SimilarVoters":
        return cls(np.asarray(voters, np.intp), np.rint(np.asarray(similarity, float) * _UNIT))


def correlate(matrix: VoteMatrix, values: np.ndarray, reader: int) -> SimilarVoters:
    """The correlation of each voter's residuals with those of a reader whose votes here are `values`."""
    own = residual(values, matrix.shares)[matrix.rows]
    overlap = np.bincount(matrix.voters)
    voters = np.flatnonzero(overlap)
    voters = voters[voters != reader]
    together, theirs, mine = (
        np.bincount(matrix.voters, terms)[voters]
        for terms in (own * matrix.residuals, matrix.residuals**2, own**2)
    )
    correlation = together / np.sqrt(np.maximum(theirs * mine, 1))
    return SimilarVoters.of(voters, correlation * overlap[voters] / (overlap[voters] + _OVERLAP_SHRINK))


def predict_residuals(matrix: VoteMatrix, similar: SimilarVoters, places: int) -> np.ndarray:
    """For each review, how far the voters like the reader put it above or below its share."""
    by_voter = np.zeros(places)
    by_voter[similar.voters] = similar.weights
    weights, size = by_voter[matrix.voters], len(matrix.shares)
    pull = np.bincount(matrix.rows, weights * matrix.residuals, size)
    mass = np.bincount(matrix.rows, np.abs(weights), size)
    return pull / (mass + _WEIGHT_SHRINK * _UNIT) / _UNIT
