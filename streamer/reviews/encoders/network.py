"""The paper's authorship network: two hidden layers, trained for 30 epochs, and kept as plain arrays."""

import warnings
from collections.abc import Sequence
from itertools import chain
from typing import Self

import numpy as np

from streamer.reviews.encoders.base import softmax

_HIDDEN = (256, 256)
_EPOCHS = 30


class Network:
    """`arrays` are the features' means and spreads, then each layer's weights and biases."""

    def __init__(self, arrays: Sequence[np.ndarray]) -> None:
        self.arrays = arrays

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray, seed: int) -> Self:
        """`labels` are the numbers from 0, each at least once."""
        # Importing scikit-learn takes a second, which a server that only ranks should not pay.
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        mean, spread = features.mean(axis=0), features.std(axis=0) + 10
        fitted = MLPClassifier(
            _HIDDEN, alpha=0.1, max_iter=_EPOCHS, n_iter_no_change=_EPOCHS, random_state=seed
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the number of epochs is the paper's
            warnings.filterwarnings("ignore", "The number of unique classes")  # many authors wrote once
            fitted.fit((features - mean) / spread, labels)
        return cls([mean, spread, *chain.from_iterable(zip(fitted.coefs_, fitted.intercepts_, strict=True))])

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """The probability of each label, for each row."""
        mean, spread, *hidden, weights, biases = self.arrays
        values = (features.astype(float) - mean) / spread
        for layer, offsets in zip(hidden[::2], hidden[1::2], strict=True):
            values = np.maximum(values @ layer + offsets, 0)
        values = values @ weights + biases
        if values.shape[1] == 1:  # two labels share one output: the log odds of the second
            values = np.pad(values, ((0, 0), (1, 0)))
        return softmax(values)
