"""The compiled side of each query: one call, from a user's number to arrays ready for the answer."""

import numpy as np

from streamer.index.charts import Present, read_present
from streamer.index.compiling import Rows, entry, int64
from streamer.index.filters import Filter, obstacle
from streamer.index.tables import Tables, new_tickets
from streamer.rank import ranking
from streamer.rank.blend import blend_of, parts_of
from streamer.rank.evidence import CANDIDATE, END, VOICE, Evidence, first_voice, gather, slot_of
from streamer.rank.peers import DEFAULT, PEER
from streamer.rank.reasons import with_reasons
from streamer.rank.stars import predict_stars


@entry
def recommend(
    tables: Tables, user: int, method: int, ties: Rows, tie_weight: float, sieve: Filter, offset: int, k: int
) -> tuple[Rows, Rows]:
    """A page of the user's list as `LISTED` rows, and their neighbours."""
    evidence = gather(tables, user, method, ties, tie_weight)
    places = ranking.rank(tables, evidence, sieve, offset + k)[offset:]
    items = np.empty(len(places), np.int64)
    for rank, place in enumerate(places):
        items[rank] = place.number
    stars, _ = predict_stars(tables, evidence, items)
    return with_reasons(tables, evidence, tie_weight > 0, places, stars), evidence.neighbors


@entry
def predict(
    tables: Tables, user: int, method: int, ties: Rows, tie_weight: float, items: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The user's predicted stars for each item, and their sources."""
    return predict_stars(tables, gather(tables, user, method, ties, tie_weight), items)


@entry
def chart(tables: Tables, user: int, sieve: Filter, by_heat: bool, k: int) -> Rows:
    """The fallback alone, as podium places. Unless `by_heat`, nothing is hot enough to count as trending."""
    present = read_present(tables)
    if not by_heat:
        present = Present(present.leaders, present.day, 2**62)
    nobody, nothing, silence = np.empty(0, PEER), np.empty(0, CANDIDATE), np.empty(0, VOICE)
    first = new_tickets(tables.totals[0], int64(0))
    unheard = Evidence(user, int64(DEFAULT), present, 0.0, first, nobody, nothing, silence)
    return ranking.rank(tables, unheard, sieve, k)


@entry
def account(
    tables: Tables, user: int, method: int, ties: Rows, tie_weight: float, sieve: Filter, item: int
) -> tuple[int, tuple[float, ...], Rows, Rows, float]:
    """An item's obstacle and `parts_of`; the neighbours, their voices on it, and the scale of support."""
    evidence = gather(tables, user, method, ties, tie_weight)
    parts, blend = (0.0, 0.0, 0.0, 0.0), blend_of(tables, evidence)
    slot = slot_of(tables.items, evidence, item)
    if slot != END:
        parts = parts_of(blend, evidence.candidates[slot], tables.items[item])
    voices, count = np.empty(len(evidence.neighbors), VOICE), 0
    at = first_voice(tables.items, evidence, item)
    while at != END:
        voices[count] = evidence.voices[at]
        at, count = int64(voices[count].next), count + 1
    return obstacle(tables, sieve, user, item), parts, evidence.neighbors, voices[:count], blend.scale
