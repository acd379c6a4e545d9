"""Fits the ranker's starting weights, and writes them into the package.

    python benchmarks/starting_ranker.py DATA

Run it after any change to the candidates or the features. It uses no set that is for non-commercial use only. None
of the others has views or carts, so a generated shop stands in for those.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from msgspec import structs
from quality_sets import load

from streamer.engine.models.past import past_of
from streamer.evaluate.data import Data, generated
from streamer.evaluate.product import scored
from streamer.rank import model
from streamer.rank.training.examples import Example, by_hiding, examples_of
from streamer.rank.training.fitting import Schedule, fit
from streamer.store.facts import PostFact
from streamer.text import Scorer
from streamer.units import DAY

DATED = ("Instruments", "TripAdvisor", "Toys")
UNDATED = ("Ciao", "Epinions", "FilmTrust", "Singapore", "Singapore with places")
EXAMPLES = 2_000
"""From each set, so that none outweighs the others. Dated sets are fewer and more usual, and count twice."""
PURCHASES_PER_ACTION = {"view": 0.04, "click": 0.08, "save": 0.15, "cart": 0.3}


def generated_shop() -> Data:
    """The generated community's posts as purchases. Some were browsed first, and more browsing led to nothing."""
    data, random = generated(), np.random.default_rng(0)

    def actions(post: PostFact) -> Iterator[PostFact]:
        done = partial(structs.replace, post, kind="checkin", text="", stars=0, confidence=0, visits=1)
        yield done(action="purchase")
        for action, rate in PURCHASES_PER_ACTION.items():
            if random.random() < 0.07:
                others = [
                    data.posts[at].item for at in random.integers(len(data.posts), size=round(1 / rate) - 1)
                ]
                for item in post.item, *others:
                    time = post.time - 1 - int(random.exponential(3 * DAY))
                    yield done(action=action, item=item, id=f"{action} {time}", time=time)

    return replace(
        data, posts=[action for post in data.posts[::4] for action in actions(post)], interactions=[]
    )


def examples_from(data: Data, dated: bool) -> list[Example]:
    """Dated sets also give examples by hiding, so that the weights lean less on the present."""
    random = np.random.default_rng(0)
    past = partial(past_of, [scored(data.posts, Scorer().score)], data.interactions, data.items)

    def some(examples: Iterable[Example], count: int) -> list[Example]:
        usable = [example for example in examples if len(example.targets)]
        return [usable[at] for at in random.permutation(len(usable))[:count]]

    chosen = some(examples_of(past()), EXAMPLES)
    return 2 * chosen + some(by_hiding(past(), random, 2 * EXAMPLES), EXAMPLES // 3) if dated else chosen


def fitter(data: Callable[[str], Data]) -> Callable[[str], bytes]:
    """From a set's name to starting weights that were fitted without it."""

    @cache
    def examples(name: str) -> list[Example]:
        return examples_from(data(name) if name else generated_shop(), name in DATED)

    def without(left_out: str) -> bytes:
        names = [name for name in ("", *DATED, *UNDATED) if not (left_out and name.startswith(left_out))]
        blank = np.zeros(model.SHAPE, np.float32)
        blank[0, model.OUTPUT] = 1
        start = blank.copy()
        start[1:] = np.random.default_rng(0).normal(0, 0.15, start[1:].shape)
        pooled = [example for name in names for example in examples(name)]
        return model.to_bytes(fit(pooled, start, Schedule(steps=2_500, rate=0.02, pull=6), blank))

    return without


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    model.STARTING_PATH.write_bytes(fitter(partial(load, parser.parse_args().data))(""))


if __name__ == "__main__":
    main()
