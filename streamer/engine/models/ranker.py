"""The ranker as a learned model. It learns from all posts and check-ins, which a fit reads from the folder itself."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from streamer.engine.models.learned import LearnedModel
from streamer.engine.models.past import past_of
from streamer.engine.models.scorers import Scorers
from streamer.rank import model
from streamer.rank.training.examples import examples_of
from streamer.rank.training.fitting import RankerTraining, train
from streamer.store.facts import PostFact
from streamer.store.store import Store

LEAST_POSTS = 2_000
_PAGE = 10_000


def _pages(store: Store, scorers: Scorers) -> Iterator[list[PostFact]]:
    start: bytes | None = b""
    while start is not None:
        posts, start = store.whole_pairs(start, _PAGE)
        scorers.score(posts)
        yield posts


@dataclass
class StoredPast:
    stored: int
    folder: Path

    def fit(self) -> RankerTraining:
        with closing(Store(self.folder, read_only=True)) as store:
            scorers = Scorers(store.facts("scorers"))
            past = past_of(_pages(store, scorers), store.facts("interactions"), store.facts("items"))
        return train(examples_of(past), scorers.ranker_weights, model.from_bytes(None))


class LearnedRanker(LearnedModel[RankerTraining]):
    least_examples, examples_are = LEAST_POSTS, "posts or check-ins"

    def __init__(self, store: Store, scorers: Scorers) -> None:
        self._store, self.versions = store, scorers.ranker_versions

    def count_examples(self) -> int:
        return self._store.counts["posts"]

    def gather(self) -> tuple[StoredPast, Iterator[None]]:
        return StoredPast(self.checked_count(), self._store.folder.path), iter(())

    def about(self, result: RankerTraining) -> dict[str, float]:
        return {"examples": result.examples, "ndcg": result.ndcg, "previous_ndcg": result.previous_ndcg}
