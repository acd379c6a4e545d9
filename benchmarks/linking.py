"""Measures how well, and how fast, items are found in posts.

    python benchmarks/linking.py DATA [--errors] [--names 1000000]

DATA holds film-talk/ (INSPIRED; Hayati et al., EMNLP 2020; titles from MovieLens) and airline-tweets/ (CrowdFlower).
The rules were chosen on the first half of film-talk's conversations. The exit status is 1 if a target is missed.
"""

import argparse
import random
import re
import sys
import time
from collections import Counter
from itertools import accumulate
from pathlib import Path

from review_sets import read_rows

from streamer import Engine, Item
from streamer.text.linking import Linker, words_about

AIRLINES = ["VirginAmerica", "united", "SouthwestAir", "JetBlue", "USAirways", "AmericanAir"]
GREETING = re.compile(r"(hi|hello|hey)\b", re.IGNORECASE)
BATCH = 200


def halves(turns):
    """The file marks no conversations, so it is cut at the first greeting after its middle."""
    cut = next(at for at in range(len(turns) // 2, len(turns)) if GREETING.match(turns[at]["text"]))
    return {"first half": turns[:cut], "held-out half": turns[cut:]}


def title_of(item):
    """Without its year. The labels tell remakes apart poorly, and the set lists some films twice."""
    return re.sub(r"^the |\s*\(\d*\)$", "", item.lower())


def f1(labels, found, same):
    pairs = [(set(map(same, given)), set(map(same, ours))) for given, ours in zip(labels, found, strict=True)]
    right = sum(len(given & ours) for given, ours in pairs)
    ours, given = sum(len(each) for _, each in pairs), sum(len(each) for each, _ in pairs)
    return 2 * right / (ours + given), right / ours, right / given


def films(data, errors):
    with Engine() as engine:
        engine.add([Item(**row) for row in read_rows(data / "film-talk/items.jsonl.gz")])
        for name, turns in halves(read_rows(data / "film-talk/turns.jsonl.gz")).items():
            labels = [turn["items"] for turn in turns]
            found = [[each["item"] for each in some] for some in engine.mentions([t["text"] for t in turns])]
            for by, same in (("title and year", str), ("title", title_of)):
                score, precision, recall = f1(labels, found, same)
                print(
                    f"film-talk, {name}, by {by}: F1 {score:.3f}, precision {precision:.3f}, recall {recall:.3f}"
                )
            for turn, ours in zip(turns, found, strict=True) if errors else ():
                if set(map(title_of, ours)) != set(map(title_of, turn["items"])):
                    print(f"  {turn['text'][:140]!r} labelled {turn['items']}, found {ours}")
    return score >= 0.72


def airlines(tweets):
    with Engine() as engine:
        engine.add([Item(item=name, aliases=[f"@{name}"]) for name in AIRLINES])
        found = engine.mentions(tweets)
    share = sum(map(bool, found)) / len(tweets)
    print(f"airline-tweets: {share:.2%} of {len(tweets):,} linked by handle")
    return share >= 0.99


class Undescribed:
    def fields(self, items):
        return [{}] * len(items)

    def audiences(self, items):
        return [0] * len(items)


def generated_titles(data, count):
    """Distinct ones, with the words of the films' titles, as often as those use them, and of their lengths."""
    titles = [title_of(row["title"]).title().split() for row in read_rows(data / "film-talk/items.jsonl.gz")]
    uses = Counter(word for title in titles for word in title)
    rng, words, weights, seen = random.Random(0), list(uses), list(accumulate(uses.values())), set()
    while len(seen) < count:
        seen.add(" ".join(rng.choices(words, cum_weights=weights, k=len(rng.choice(titles)))))
    return sorted(seen)


def megabytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def microseconds(work, texts):
    """For one text, in processor time: the best of three rounds."""
    rounds = []
    for _ in range(3):
        started = time.process_time()
        for first in range(0, len(texts), BATCH):
            work(texts[first : first + BATCH])
        rounds.append(time.process_time() - started)
    return min(rounds) / len(texts) * 1e6


def speed(data, count, sets):
    titles = generated_titles(data, count)
    Linker(Undescribed()).find(["@a"]), Linker(Undescribed()).add([])  # loads the kernels
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, started = megabytes("VmRSS"), time.process_time()
    linker = Linker(Undescribed())
    for first in range(0, count, 500):
        linker.add(
            [(f"item-{first + at}", title, ()) for at, title in enumerate(titles[first : first + 500])]
        )
    linker.add([(name, "", [f"@{name}"]) for name in AIRLINES])
    held, peak = megabytes("VmRSS") - before, megabytes("VmHWM") - before
    print(
        f"{count:,} generated names: {held:.0f} MB, {peak:.0f} MB at the peak, {time.process_time() - started:.1f} s"
    )

    def with_clauses(texts):
        return [words_about(text, some) for text, some in zip(texts, linker.find(texts), strict=True) if some]

    slowest = 0
    for name, texts in sets.items():
        slowest = max(slowest, finding := microseconds(linker.find, texts))
        whole = microseconds(with_clauses, texts)
        print(
            f"  {name}: {finding:.1f} µs a post to find its items, {whole:.1f} µs with the words about each"
        )
    return slowest < 20 and peak < 300


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the turns of film-talk that differ")
    parser.add_argument("--names", type=int, default=1_000_000)
    given = parser.parse_args()
    sets = {
        name: [row["text"] for row in read_rows(given.data / name / file)]
        for name, file in (("airline-tweets", "posts.jsonl.gz"), ("film-talk", "turns.jsonl.gz"))
    }
    met = {
        "speed and memory": speed(given.data, given.names, sets),
        "film-talk": films(given.data, given.errors),
        "airline-tweets": airlines(sets["airline-tweets"]),
    }
    if missed := [name for name, is_met in met.items() if not is_met]:
        sys.exit(f"Missed the target for {' and '.join(missed)}.")


if __name__ == "__main__":
    main()
