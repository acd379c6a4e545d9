"""The ranker's model: a linear term and one hidden layer over the features, and its stored form."""

from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from streamer.index.compiling import entry
from streamer.rank.features.matrix import FEATURES

HIDDEN = 16
BIAS, OUTPUT = len(FEATURES), len(FEATURES) + 1
SHAPE = 1 + HIDDEN, len(FEATURES) + 2
"""A row for the linear term, then one for each hidden unit: a weight for each feature, a bias and an output weight."""

STARTING_PATH = Path(__file__).with_name("starting.weights")


class _Stored(msgspec.Struct):
    features: tuple[str, ...]
    weights: bytes


def to_bytes(weights: np.ndarray) -> bytes:
    return msgspec.msgpack.encode(_Stored(FEATURES, weights.astype("<f4").tobytes()))


def is_outdated(data: bytes) -> bool:
    """Whether stored weights expect other features, or another network, than this release has."""
    stored = msgspec.msgpack.decode(data, type=_Stored) if data else None
    return stored is not None and (stored.features, len(stored.weights)) != (
        FEATURES,
        4 * SHAPE[0] * SHAPE[1],
    )


def from_bytes(data: bytes | None) -> np.ndarray:
    """The starting weights for None. Raises ValueError for damaged ones."""
    if data is None:
        return _starting()
    weights = np.frombuffer(msgspec.msgpack.decode(data, type=_Stored).weights, "<f4").reshape(SHAPE)
    if not np.abs(weights).max() < 1e6:
        raise ValueError("a weight is out of range")
    return weights.copy()


@cache
def _starting() -> np.ndarray:
    return from_bytes(STARTING_PATH.read_bytes())


@entry
def forward(weights: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The output for each column of features, and each unit's input. A column's are the same in any company."""
    count = features.shape[1]
    inputs, outputs = np.zeros((len(weights), count), np.float32), np.zeros(count, np.float32)
    for unit in range(len(weights)):
        row, total = weights[unit], inputs[unit]
        for first in range(0, BIAS - 3, 4):  # four at a time, which spares most loads and stores of the total
            a, b, c, d = row[first], row[first + 1], row[first + 2], row[first + 3]
            w, x, y, z = features[first], features[first + 1], features[first + 2], features[first + 3]
            for at in range(count):
                total[at] += (a * w[at] + b * x[at]) + (c * y[at] + d * z[at])
        for feature in range(BIAS - BIAS % 4, BIAS):
            for at in range(count):
                total[at] += row[feature] * features[feature, at]
        floor = np.float32(0 if unit else -np.inf)
        for at in range(count):
            total[at] += row[BIAS]
            outputs[at] += max(total[at], floor) * row[OUTPUT]
    return outputs, inputs
