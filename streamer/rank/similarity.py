"""The paper's similarity of two users, which every method uses."""

import math

from streamer.index.compiling import Row, hot


@hot
def correlate(other: Row, own_deviation: float, their_deviation: float) -> float:
    other.product += own_deviation * their_deviation
    other.own_squares += own_deviation * own_deviation
    other.squares += their_deviation * their_deviation
    return own_deviation * their_deviation


@hot
def similarity(other: Row) -> float:
    """Equation 3."""
    if min(other.own_squares, other.squares) < 1e-9:
        return 0.0
    return other.product / math.sqrt(other.own_squares * other.squares)
