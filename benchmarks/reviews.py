"""Review ranking: its speed, its worst cases, its top ten on held-out votes, and authorship.

    python benchmarks/reviews.py DATA [speed] [bounds] [ingest] [ranking] [authors]

DATA holds `amazon-instruments/reviews.csv.gz` (He and McAuley, WWW 2016), `amazon-authors/posts.jsonl.gz`
(mhdbny/UserSent), and `polis-town` and `polis-nature` (The Computational Democracy Project, CC BY 4.0), each
with `posts.jsonl.gz` and `votes.csv.gz`. The pol.is sets are votes on civic statements, not on reviews.
Times are CPU time on one thread. Cold means that the ranker's caches are empty and its kernels are loaded.
"""

import argparse
import gc
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from random import Random
from unittest.mock import patch

from review_sets import read_rows
from threadpoolctl import threadpool_limits

from streamer.engine.reviews.ranking import ReviewRanking
from streamer.engine.state import State
from streamer.engine.writes.intake import facts_of
from streamer.engine.writes.stamps import live_stamps
from streamer.evaluate.reviews import evaluate_reviews
from streamer.evaluate.reviews.engines import fit_doc2vec
from streamer.evaluate.tables import Table
from streamer.events import Event, Post, Vote
from streamer.rank import neighbors
from streamer.reviews import EXCERPT, StreamEncoder
from streamer.reviews.encoders.stream import style_features
from streamer.store.tables import Batch

BATCH = 500


def instruments(data: Path) -> list[Post]:
    rows = read_rows(data / "amazon-instruments/reviews.csv.gz")
    columns = {
        "user": "reviewerID",
        "item": "asin",
        "text": "reviewText",
        "stars": "overall",
        "helpful": "helpful",
        "time": "unixReviewTime",
    }
    return [
        Post(id=str(number), **{field: row[column] for field, column in columns.items()})
        for number, row in enumerate(rows)
        if row["reviewText"]
    ]


@contextmanager
def scratch_state() -> Iterator[State]:
    with tempfile.TemporaryDirectory() as folder:
        state = State(Path(folder))
        try:
            yield state
        finally:
            state.store.close()


def add(state: State, events: Iterable[Event]) -> None:
    events = iter(events)
    while some := list(islice(events, 10_000)):
        state.apply(facts_of(some, live_stamps(len(some))))


def milliseconds(work: Callable[[], object], before: Callable[[], object] = int, rounds: int = 9) -> float:
    """The median of some rounds, after one that is not counted."""
    times = []
    for _ in range(rounds + 1):
        before()
        start = time.process_time()
        work()
        times.append((time.process_time() - start) * 1000)
    return statistics.median(times[1:])


def cold_and_warm(label: str, order: ReviewRanking, work: Callable[[], object], target: str = "") -> None:
    def forget() -> None:
        order.ranker.cache.clear()
        order._source.cache.clear()

    cold, warm = milliseconds(work, forget), milliseconds(work)
    print(f"{label:68}{cold:8.1f} ms cold {warm:7.2f} ms warm  {target}", flush=True)


def votes_by(reader: str, posts: list[Post], count: int, rng: Random) -> list[Vote]:
    return [
        Vote(user=reader, post=post.id, value=rng.choice((1, 1, -1))) for post in rng.sample(posts, count)
    ]


def speed(data: Path) -> None:
    """Real texts by their real authors, with those authors' other reviews. The votes are generated."""
    rng, posts = Random(0), instruments(data)
    moved = rng.sample(list({post.user: post for post in posts}.values()), 1_000)
    for post in moved:
        post.item = "busy"
    others = [post for post in posts if post.item != "busy"]
    reader = others[0].user
    with scratch_state() as state:
        order = ReviewRanking(state)
        add(state, posts)
        add(state, (vote for n in range(1_000) for vote in votes_by(f"voter {n}", posts, 50, rng)))
        add(state, votes_by(reader, [post for post in others if post.user != reader], 100, rng))
        for method in ("empathy", "default"):
            label = f"1,000 reviews, a reader with 100 votes, {method}"
            cold_and_warm(
                label, order, lambda m=method: order.rank("busy", reader, 10, m), "target 100 and 5"
            )
        changes = {
            "the reader's next vote": lambda: votes_by(reader, others, 1, rng),
            "someone else's vote there": lambda: votes_by("voter 0", moved, 1, rng),
            "a new review there": lambda: [Post(user=str(rng.random()), item="busy", text=others[0].text)],
        }
        voters = (f"voter {n}" for n in range(1, 1_000))
        took = milliseconds(lambda: order.rank("busy", next(voters), 10, "default"))
        print(f"  the first answer for another reader, who has 50 votes{'':13}{took:8.1f} ms")
        for name, events in changes.items():
            took = milliseconds(
                lambda: order.rank("busy", reader, 10, "default"), lambda e=events: add(state, e())
            )
            print(f"  the first answer after {name:43}{took:8.1f} ms")
        items = rng.sample(sorted({post.item for post in others}), 10)
        cold_and_warm(
            "3 reviews for each of 10 items",
            order,
            lambda: [order.rank(i, reader, 3, "default") for i in items],
        )

        viral = [
            Post(
                user=f"u{n}", item="viral", id=f"v{n}", text=rng.choice(posts).text, helpful=rng.randrange(9)
            )
            for n in range(100_000)
        ]
        add(state, viral)
        add(state, (vote for n in range(1_000) for vote in votes_by(f"voter {n}", viral, 100, rng)))
        label = "100,000 reviews with 100,000 votes, by generated authors"
        cold_and_warm(label, order, lambda: order.rank("viral", reader, 10, "default"), "target 250 cold")


def bounds(data: Path) -> None:
    """Generated extremes, filled with real texts."""
    rng, posts = Random(0), instruments(data)
    with scratch_state() as state:
        order = ReviewRanking(state)

        def ranking(label: str, item: str, reader: str) -> None:
            cold_and_warm(label, order, lambda: order.rank(item, reader, 10, "default"))

        add(state, posts)
        bot = [
            Post(user="bot", item=f"i{n}", id=f"b{n}", text=rng.choice(posts).text) for n in range(100_000)
        ]
        add(state, bot)
        add(state, votes_by("keen", bot + posts, 100_000, rng))
        ranking("A reader with 100,000 votes", posts[0].item, "keen")
        add(state, votes_by("fan", bot, 100, rng))
        ranking("An author with 100,000 posts, each on its own item", "i7", "fan")
        add(state, (Post(user="bore", item="one", id=f"o{n}", text=post.text) for n, post in enumerate(bot)))
        ranking("An author with 100,000 posts on one item", "one", "fan")

        everything = " ".join(post.text for post in posts)
        long = [
            Post(user=f"l{n}", item="long", id=f"l{n}", text=everything[n * 3_000 :][:100_000], stars=3)
            for n in range(1_000)
        ]
        add(state, long + votes_by("patient", long, 200, rng))
        ranking("1,000 reviews of 100,000 characters, 200 of them voted on", "long", "patient")

        prolific = [
            Post(id=f"p{n}", **row) for n, row in enumerate(read_rows(data / "amazon-authors/posts.jsonl.gz"))
        ]
        add(state, prolific + votes_by("bookish", prolific, 100, rng))
        ranking("100 votes on authors who each have 100 long reviews", prolific[0].item, "bookish")

        for item in (lambda n: "hit", lambda n: f"i{n % 5_000}"):
            add(state, (Post(user=f"r{n}", item=item(n), stars=4, time=10**9 + n) for n in range(1_000_000)))
        add(state, (Post(user=post.user, item="hit", text=post.text) for post in posts[:1_000]))
        cold_and_warm(
            "Related items of an item with a million raters", order, lambda: order.related("hit", "keen", 10)
        )
        ranking("Its 1,000 reviews", "hit", "keen")


def without_post_ids() -> AbstractContextManager:
    """Leaves out the table that finds the post of a vote, which only review ranking needs."""
    put = Batch.put
    return patch.object(
        Batch, "put", lambda batch, table, rows: table == "post_ids" or put(batch, table, rows)
    )


def ingest(data: Path) -> None:
    """Two states take the same batches in turn. One has the post ids, votes and full caches."""
    rng, posts = Random(0), instruments(data)
    with scratch_state() as bare, scratch_state() as followed:
        order = ReviewRanking(followed)
        votes = [vote for n in range(100) for vote in votes_by(f"voter {n}", posts, 100, rng)]
        for state in (bare, followed):
            add(state, posts + votes)
        for n in range(100):
            neighbors(bare.index, f"voter {n}")
            order.rank(rng.choice(posts).item, f"voter {n}", 10, "default")
        ratios, seconds = [], {bare: 0.0, followed: 0.0}
        gc.collect()
        for turn in range(400):
            batch = [
                Post(user=f"u{rng.randrange(50_000)}", item=f"i{rng.randrange(5_000)}", text=post.text)
                for post in rng.sample(posts, BATCH)
            ]
            took, stamps = {}, live_stamps(BATCH)
            for state in (bare, followed)[:: 1 if turn % 2 else -1]:
                facts = facts_of(batch, stamps)
                with without_post_ids() if state is bare else nullcontext():
                    start = time.thread_time()
                    state.apply(facts)
                    took[state] = time.thread_time() - start
                seconds[state] += took[state]
            ratios.append(took[followed] / took[bare])
        without, with_ranking = (total / 400 / BATCH * 1e6 for total in seconds.values())
        print(
            f"State.apply: {without:.2f} µs a post without review ranking, {with_ranking:.2f} with it; "
            f"the median batch is {statistics.median(ratios) - 1:+.1%}; the target is +5% of the whole ingest"
        )


def show(tables: Iterable[Table]) -> None:
    for table in tables:
        print(f"\n{table.title}. {table.note}")
        for row in (table.columns, *table.rows):
            print(
                "".join(
                    f"{cell:<24.4g}" if isinstance(cell, float) else f"{cell!s:24}" for cell in row
                ).rstrip()
            )


def ranking(data: Path) -> None:
    print("Targets on held-out votes: the default is no worse than the shrunk vote share, and on polis-town")
    print("has 10 points more sympathetic and half the unsympathetic of most votes.")
    for name in ("polis-town", "polis-nature"):
        print(f"\n== {name}: civic statements, not reviews")
        posts = [Post(**row) for row in read_rows(data / name / "posts.jsonl.gz")]
        votes = [Vote(**row) for row in read_rows(data / name / "votes.csv.gz")]
        show(evaluate_reviews(posts, votes)[:-1])


def authors(data: Path) -> None:
    print("Targets: the streaming encoder is right at least as often as Doc2Vec, and 30 times as fast.")
    prolific = [Post(**row) for row in read_rows(data / "amazon-authors/posts.jsonl.gz")]
    for name, posts in {"amazon-authors": prolific, "Instruments": instruments(data)}.items():
        print(f"\n== {name}")
        show(evaluate_reviews(posts, []))
        sample = Random(0).sample(posts, 2_000)
        texts = [post.text[:EXCERPT] for post in sample[:500]]
        slow, fast, style = (
            milliseconds(lambda encode=encode, texts=texts: encode(texts), rounds=3) / len(texts) * 1000
            for encode in (fit_doc2vec(sample, 0).encode, StreamEncoder().encode, style_features)
        )
        print(
            f"Encoding a review: Doc2Vec {slow:.0f} µs, stream {fast:.1f} µs ({slow / fast:.0f} times as fast)"
        )
        print(f"With its authorship vector too: {fast + style:.1f} µs ({slow / (fast + style):.0f} times)")


def main() -> None:
    parts = {part.__name__: part for part in (speed, bounds, ingest, ranking, authors)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help="all, if none is named")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)!r}")
    with threadpool_limits(1):
        for name in options.parts or parts:
            print(f"\n# {name}", flush=True)
            parts[name](options.data)


if __name__ == "__main__":
    main()
