"""What the converter `neural` gains with all stars withheld, and what it costs. It needs the extra.

    python -m benchmarks.neural DATA [--only PART...] [--cache DIR]

Texts are divided by a hash. One half chose the constants in streamer/text/neural/blend.py, and the other is reported.
Instruments and TripAdvisor are read with starting weights that were fitted without them. --cache keeps those, and the
transformer's probabilities, which take two cores half an hour.
"""

import argparse
import pickle
import sys
import time
import zlib
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

sys.path.append(str(Path(__file__).parent))

from converter import SHIFTERS, library_scores, start_without
from quality_sets import load
from review_sets import LANGUAGES, TWEETS, read_reviews, read_rows, read_sentences

from streamer import Engine, Post
from streamer.engine.models.scorers import setting_facts
from streamer.evaluate.data import Data
from streamer.evaluate.experiments.ranking import lister
from streamer.evaluate.metrics import mae, quality, rmse
from streamer.evaluate.plan import Plan
from streamer.evaluate.product import LiveIndex, learn, misses
from streamer.evaluate.splits import cases_of, folds, from_text, true_stars, without_dates
from streamer.rank.model import from_bytes
from streamer.text import CONFIDENCE, READ, STARS, Scorer, balanced_mae
from streamer.text.neural import DEFAULT_MODEL, all_cores, blend, load_reader
from streamer.units import SCALE

PARTS = "reviews", "tweets", "budget", "paper", "speed"
LABELS = {"negative": 1, "neutral": 3, "positive": 5}


def hashed(text):
    return zlib.crc32(text.encode())


def sample(pairs, most=None):
    return sorted(pairs, key=lambda pair: hashed(pair[0]))[:most]


def reported(pairs):
    """The texts and the stars of the half that chose nothing."""
    texts, stars = zip(*(pair for pair in pairs if hashed(pair[0]) & 1), strict=True)
    return list(texts), np.array(stars)


def review_set(data, name):
    """Of TripAdvisor's long reviews, a hundred for each number of stars."""
    pairs = list(zip(*read_reviews(data, name)[:2], strict=True))
    if name == "TripAdvisor":
        return [each for level in range(1, 6) for each in sample([p for p in pairs if p[1] == level], 100)]
    return pairs


@contextmanager
def cached_reader(folder):
    reader, path = load_reader(DEFAULT_MODEL, all_cores()), folder and folder / "probabilities"
    known, compute = (
        pickle.loads(path.read_bytes()) if path and path.exists() else {},
        reader.transformer.probabilities,
    )

    def probabilities(text):
        return known[text] if text in known else known.setdefault(text, compute(text))

    with (
        patch.object(reader.transformer, "probabilities", probabilities),
        patch("streamer.engine.readings.load_reader", return_value=reader),
    ):
        yield reader
    if path:
        path.write_bytes(pickle.dumps(known))


@contextmanager
def starting_from(weights):
    with ExitStack() as stack:
        for module in "compiled_converter", "scorer", "learning.training":
            stack.enter_context(patch(f"streamer.text.{module}.starting_model", return_value=weights))
        stack.enter_context(patch.object(blend, "_fast", cache(Scorer)))
        yield


def neural_scores(reader, texts):
    return Scorer("neural").score(texts, enumerate(map(reader.read(texts).get, texts)))


def sides(stars):
    return np.sign(stars - 3) * (abs(stars - 3) > 0.5)


def report(label, rows, given):
    stars, sure = rows[:, STARS] / SCALE, rows[:, CONFIDENCE] >= 0.9 * SCALE
    right, wrong = sides(stars) == sides(given), (stars - 3) * sides(given) < 0
    accuracy = np.mean([right[sides(given) == side].mean() for side in np.unique(sides(given))])
    print(
        f"  {label:32} r {np.corrcoef(stars, given)[0, 1] if np.ptp(stars) else 0:.3f}, "
        f"balanced MAE {balanced_mae(stars, given):.3f}, balanced accuracy {accuracy:.3f}, "
        f"unread {1 - rows[:, READ].mean():.1%}, wrong among the sure {wrong[sure].sum()} of {sure.sum()}",
        flush=True,
    )


def compare(reader, name, pairs):
    texts, stars = reported(pairs)
    print(f"{name}: {len(texts):,} texts")
    report("vaderSentiment", library_scores(np.array(texts, object)), stars)
    report("untrained", Scorer().score(texts), stars)
    report("neural", neural_scores(reader, texts), stars)


def tweet_sets(data):
    rows = read_rows(data / "airline-tweets/posts.jsonl.gz")
    yield "Airline tweets", sample([(row["text"], LABELS[row["label"]]) for row in rows], 2000)
    rows = read_rows(data / LANGUAGES)
    for language in sorted({row["language"] for row in rows}):
        yield language, [(row["text"], LABELS[row["label"]]) for row in rows if row["language"] == language]
    yield "Tweets", sample([(row["text"], 3 + row["valence"] / 2) for row in read_rows(data / TWEETS)], 1200)
    yield "Valence shifters, model-labelled", list(zip(*read_sentences(SHIFTERS)[:2], strict=True))


def budgets(name, pairs):
    """A folder gets every text. Then the fast converter is taught by one half, and reads the other alone."""
    texts, stars = reported(pairs)
    print(f"{name}: {len(pairs):,} texts are stored")
    for budget, stored in (
        (0, pairs),
        (0.1, pairs),
        (1, pairs),
        (1, [p for p in pairs if not hashed(p[0]) & 1]),
    ):
        with Engine() as engine:
            engine.change_scorer(setting_facts(converter="neural", budget=budget))
            engine.add(
                [Post(user=f"u{n}", item="a", text=text, id="p") for n, (text, _) in enumerate(stored)]
            )
            engine.read_texts()
            taught = engine.converter.is_due() and engine.train().adopted
            if stored is not pairs:
                report("the taught fast converter alone", engine.scorers.current.score(texts), stars)
                continue
            posts = list(engine._state.store.facts("posts"))
            engine.scorers.score(posts)
            scores = {post.text: post.score for post in posts}
            rows = np.array([scores.get(text) or scores[text.strip()] for text in texts])
            report(f"a budget of {budget}" + ", taught" * taught, rows, stars)


def papers_experiment(data, reader):
    """On Instruments, in five folds, with 90% of the ratings from text. `auto` learns from the others' stars."""
    posts, plan, found = load(data, "Instruments").posts, Plan(), defaultdict(list)
    texts = list({post.text for post in posts if post.text})
    neural = dict(zip(texts, neural_scores(reader, texts), strict=True))
    for rest, test in folds(posts, plan):
        mixture, truth, cases = from_text(rest, 0.9, plan), true_stars(test, plan), cases_of(test, plan)
        for name, (known, score) in {
            "stars": (rest, Scorer().score),
            "untrained": (mixture, Scorer().score),
            "auto": (mixture, learn(mixture, plan).score),
            "neural": (mixture, lambda texts: np.array([neural[text] for text in texts])),
        }.items():
            live = LiveIndex(score, from_bytes(None))
            live.add(without_dates(Data(known)).posts, [])
            for method in "paper", "default":
                lists = [lister(method)(live, case.user) for case in cases]
                errors = misses(live.index, truth, method)
                found[method, name].append((mae(errors), rmse(errors), quality(cases, lists, 1).ndcg))
    for (method, name), rows in sorted(found.items()):
        print(
            f"  {method}, {name}: MAE %.3f, RMSE %.3f, nDCG@10 %.4f" % tuple(np.mean(rows, axis=0)),
            flush=True,
        )


def speed(data):
    """The stock pipeline gets every core too, and the better of its default and batches of texts of like length."""
    from transformers import pipeline

    stock, reader = (
        pipeline("text-classification", DEFAULT_MODEL, top_k=None),
        load_reader(DEFAULT_MODEL, all_cores()),
    )
    for name, count in ("B2W", 400), ("Instruments", 120):
        pairs = review_set(data, name)
        pairs = [
            each for level in range(1, 6) for each in sample([p for p in pairs if p[1] == level], count // 5)
        ]
        texts, stars = zip(*sorted(pairs, key=lambda pair: len(pair[0])), strict=True)
        reader.read(texts[:4]), stock(list(texts[:4]))
        for size in 1, 8:
            started = time.perf_counter()
            answers = stock(list(texts), truncation=True, batch_size=size)
            rate = len(texts) / (time.perf_counter() - started)
            read = [sum(int(each["label"][0]) * each["score"] for each in answer) for answer in answers]
            print(
                f"{name}, pipeline in batches of {size}: {rate:.1f} a second, r {np.corrcoef(read, stars)[0, 1]:.3f}"
            )
        started = time.perf_counter()
        read = neural_scores(reader, texts)[:, STARS]
        rate = len(texts) / (time.perf_counter() - started)
        print(f"{name}, neural: {rate:.1f} a second, r {np.corrcoef(read, stars)[0, 1]:.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    data, parts = arguments.data, set(arguments.only)
    with cached_reader(arguments.cache) as reader:
        for name, pairs in tweet_sets(data) if "tweets" in parts else ():
            compare(reader, name, pairs)
        for name in ("B2W", "TripAdvisor", "Instruments") if parts & {"reviews", "budget", "paper"} else ():
            with starting_from(start_without(name, data, arguments.cache)):
                if "reviews" in parts:
                    compare(reader, name, review_set(data, name))
                if "budget" in parts and name != "TripAdvisor":
                    budgets(name, review_set(data, name))
                if "paper" in parts and name == "Instruments":
                    papers_experiment(data, reader)
    if "speed" in parts:
        speed(data)


if __name__ == "__main__":
    main()
