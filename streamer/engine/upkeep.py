"""The work that a state leaves for later. A service does it in the background, and closing does the rest."""

from streamer.engine.deletions.purge import Purge
from streamer.engine.pushing.neighbors import NeighborTable
from streamer.engine.ratings import Ratings


class Upkeep:
    """`rescore`, `save` and `forget_erased` give short steps. `purge` takes erased text out of the files."""

    def __init__(self, ratings: Ratings, purge: Purge, neighbors: NeighborTable) -> None:
        self._ratings = ratings
        self.rescore, self.save, self.purge = ratings.rescore, ratings.save, purge
        self.forget_erased = neighbors.forget_erased

    @property
    def rescoring(self) -> bool:
        return self._ratings.rescoring

    @property
    def needs_saving(self) -> bool:
        return self._ratings.needs_saving
