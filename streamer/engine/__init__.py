"""The one door to the store, the scorer and the index."""

from streamer.engine.engine import Engine
from streamer.rank.training.fitting import RankerTraining
from streamer.store.store import Change

__all__ = ["Change", "Engine", "RankerTraining"]
