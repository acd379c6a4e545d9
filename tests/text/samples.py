"""A small model-labelled lexicon, and generated reviews."""

import json
import random
from pathlib import Path

import numpy as np

CASES = Path(__file__).parent.parent / "cases"

POSITIVE = ["good", "great", "delicious", "love", "loves", "nice", "trouble-free", "extraordinary", "отлично"]
NEGATIVE = ["bad", "awful", "terrible", "filthy", "trouble", "naïve", "hell", "hardly", "disappointing"]

# No lexicon knows these, so only a trained model can read them.
TELLING = {1: "zorbid klunt", 2: "frabby snell", 3: "mizzen tolk", 4: "plimsy vant", 5: "quorish blen"}
FILLER = ["the", "room", "table", "was", "and", "we", "had", "a", "door", "on", "it", "street", "with"]


def cases(name):
    lines = (CASES / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def write_lexicon(directory, positive, negative, encoding="utf-8", newline="\n"):
    for name, words in ("positive", positive), ("negative", negative):
        text = newline.join([";;;", f"; {name} words, one per line", "", *words, ""])
        (directory / f"{name}-words.txt").write_bytes(text.encode(encoding))
    return directory


def generated_reviews(count, seed=0, authors=200):
    """Texts, stars and authors. Reviews of three stars or fewer tell their stars only half the time."""
    rng = random.Random(seed)
    stars = rng.choices([1, 2, 3, 4, 5], [1, 1, 2, 3, 6], k=count)
    texts = []
    for given in stars:
        told = given if given > 3 or rng.random() < 0.5 else rng.randint(1, 3)
        words = rng.choices(FILLER, k=12) + rng.choices(TELLING[told].split(), k=2)
        texts.append(" ".join(rng.sample(words, len(words))))
    return texts, np.array(stars, float), [f"u{rng.randrange(authors)}" for _ in stars]
