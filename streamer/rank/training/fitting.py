"""Fits the weights by a softmax over each shortlist, and tests them on the examples that were held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from streamer.rank import model
from streamer.rank.training.examples import Example

_BATCH = 32
_MOST_TARGETS = 4
"""An example counts as at most this many, however many items its user took at once."""
_DISCOUNTS = 1 / np.log2(np.arange(10) + 2)


class Schedule(NamedTuple):
    """`pull` draws the weights towards where they started, and is divided by the number of examples."""

    steps: int = 1_200
    rate: float = 0.01
    pull: float = 8.0


_FURTHER = Schedule(steps=400, rate=0.004)


@dataclass(frozen=True)
class RankerTraining:
    """nDCG@10 on the held-out examples, of the fit and of the weights in use. `model` is the fit, if it won."""

    model: bytes | None
    examples: int
    ndcg: float
    previous_ndcg: float

    @property
    def adopted(self) -> bool:
        return self.model is not None


class _Batch(NamedTuple):
    features: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray
    targets: np.ndarray


def _weight(example: Example) -> float:
    return min(_MOST_TARGETS / example.liked, 1)


def _batch(examples: Sequence[Example]) -> _Batch:
    sizes = np.array([example.features.shape[1] for example in examples])
    starts, targets = sizes.cumsum() - sizes, np.zeros(sizes.sum(), np.float32)
    for start, example in zip(starts, examples, strict=True):
        targets[start + example.targets] = _weight(example)
    features = np.concatenate([example.features for example in examples], axis=1, dtype=np.float32)
    return _Batch(features, starts, sizes, targets)


def _gradient(weights: np.ndarray, batch: _Batch) -> np.ndarray:
    """Of the cross-entropy, as a mean over the targets."""
    features, starts, sizes, targets = batch
    outputs, inputs = model.forward(weights, features)
    odds = np.exp(outputs - np.maximum.reduceat(outputs, starts).repeat(sizes))
    expected = odds * (np.add.reduceat(targets, starts) / np.add.reduceat(odds, starts)).repeat(sizes)
    errors, is_active = (expected - targets) / targets.sum(), inputs > 0
    is_active[0] = True
    by_unit = is_active * errors
    gradient = np.column_stack(
        [by_unit @ features.T, by_unit.sum(axis=1), np.zeros(len(weights), np.float32)]
    )
    gradient *= weights[:, model.OUTPUT, None]
    gradient[1:, model.OUTPUT] = np.einsum("un,un->u", by_unit[1:], inputs[1:])
    return gradient


def fit(
    examples: Sequence[Example], start: np.ndarray, schedule: Schedule, anchor: np.ndarray | None = None
) -> np.ndarray:
    """Adam, at a rate that falls to 0. The pull is towards `anchor`, or else `start`."""
    random, weights = np.random.default_rng(0), start.copy()
    examples = [example for example in examples if len(example.targets)]
    steps, pull = min(schedule.steps, len(examples) // 2), schedule.pull / max(len(examples), 1)
    mean, squares = np.zeros_like(weights), np.zeros_like(weights)
    with threadpool_limits(1):  # on a busy machine, BLAS threads mostly wait for one another
        for step in range(1, 1 + steps):
            batch = _batch([examples[at] for at in random.integers(len(examples), size=_BATCH)])
            gradient = _gradient(weights, batch) + pull * (weights - (start if anchor is None else anchor))
            mean += 0.1 * (gradient - mean)
            squares += 0.01 * (gradient**2 - squares)
            rate = schedule.rate * (1 - step / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            weights -= rate * mean / (np.sqrt(squares) + 1e-6)
    return weights


def gains(examples: Sequence[Example], weights: np.ndarray) -> np.ndarray:
    """Each example's nDCG@10."""
    found = np.zeros(len(examples))
    for at, example in enumerate(examples):
        if len(example.targets):
            outputs, _ = model.forward(weights, example.features.astype(np.float32))
            ranks = (outputs >= outputs[example.targets, None]).sum(axis=1) - 1
            found[at] = _DISCOUNTS[ranks[ranks < len(_DISCOUNTS)]].sum() / _DISCOUNTS[: example.liked].sum()
    return found


def _loss(examples: Sequence[Example], weights: np.ndarray) -> float:
    total = 0.0
    for example in examples:
        if len(example.targets):
            outputs, _ = model.forward(weights, example.features.astype(np.float32))
            total += (np.logaddexp.reduce(outputs) - outputs[example.targets]).sum() * _weight(example)
    return total


def train(examples: Sequence[Example], in_use: np.ndarray, start: np.ndarray) -> RankerTraining:
    """A fit must win by nDCG, and by the cross-entropy too, which chance sways less. It then learns from the rest."""
    held_out = [example for example in examples if example.is_held_out]
    weights = fit([example for example in examples if not example.is_held_out], start, Schedule())
    new, old = (gains(held_out, each).sum().item() / max(len(held_out), 1) for each in (weights, in_use))
    if new <= old or _loss(held_out, weights) >= _loss(held_out, in_use):
        return RankerTraining(None, len(examples), new, old)
    return RankerTraining(model.to_bytes(fit(examples, weights, _FURTHER, start)), len(examples), new, old)
