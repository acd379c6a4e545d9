"""Equations 3 to 5 of Ushiama and Minami, "Review Ranking to Support Selection of Recommended Items"."""

from typing import NamedTuple

import numpy as np

from streamer.reviews.encoders.base import cosines, fixed


class Evidence(NamedTuple):
    """Reviews, a row each. A vote of 0 marks a review by someone on whom the reader has not voted."""

    authors: np.ndarray
    """Each review's author, as a number from 0."""
    votes: np.ndarray
    vectors: np.ndarray
    confidence: np.ndarray
    """conf(d, r) of each review and its own author."""


def trust_from(evidence: Evidence) -> np.ndarray:
    """trust(u, r) for each author.

    Rated (eq. 3):    Σ vote(u,d) · conf(d,r)              over r's reviews that u voted on
    Unrated (eq. 4):  Σ vote(u,d) · cos(d,dr) · conf(dr,r)  over u's votes, and the mean over r's reviews dr
    """
    authors, votes, vectors, confidence = evidence
    rated = votes != 0
    terms = votes.astype(float)
    similarity = (cosines(vectors[~rated], vectors[rated]) * votes[rated]).sum(axis=1)
    terms[~rated] = similarity / np.bincount(authors)[authors[~rated]]
    return np.bincount(authors, terms * confidence)


def empathy(trust: np.ndarray, reviewers: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """Eq. 5 for each row of `authors`: Σ trust(u,r) · cos(r,a) / Σ |cos(r,a)| over the rows r of `reviewers`.

    The paper has no absolute value; without it, negative cosines could bring the divisor to zero.
    """
    similarity = cosines(authors, reviewers)
    return similarity @ trust / np.maximum(np.abs(similarity).sum(axis=1), 1e-12)


def taste_of(votes: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The project's own: a vector that points towards the reviews voted for, and away from the others.

    Votes are taken from their shrunk mean, so a reader who likes nearly all is known by the exceptions.
    """
    weights = votes * (len(votes) + 2) - votes.sum()
    return fixed((weights @ vectors.astype(float))[None]).astype(np.float32)
