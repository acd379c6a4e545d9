"""How much each peer weighs, and the heaviest of them: a user's neighbours."""

import math

import numpy as np

from streamer.index import tuning
from streamer.index.compiling import Row, Rows, hot, inner, int64, leaf
from streamer.index.names import Spelling, precedes
from streamer.index.tables import Tables
from streamer.index.ties import BLOCKED
from streamer.rank import podium
from streamer.rank.peers import DEFAULT, PEER, find_peers

PAPER_NEIGHBORS = 50
_BINS = 512


@hot
def _similarity(peer: Row) -> float:
    """Equation 3."""
    if min(peer.own_squares, peer.squares) < 1e-9:
        return 0.0
    return peer.product / math.sqrt(peer.own_squares * peer.squares)


@hot
def agreement(peer: Row) -> float:
    """The similarity, shrunk where it rests on few items."""
    return peer.similarity * peer.overlap / (peer.overlap + 3)


@leaf
def _weigh_as_paper(peers: Rows, tie_weight: float) -> None:
    for peer in peers:
        peer.similarity = _similarity(peer)
        peer.weight = 0.0 if peer.tie == BLOCKED else podium.rounded(peer.similarity + tie_weight * peer.tie)


@leaf
def _weigh_likeness(peers: Rows) -> None:
    """As a share of the greatest."""
    likest = 1e-300
    for peer in peers:
        peer.similarity, peer.weight = _similarity(peer), 0.0
        if peer.tie != BLOCKED:
            peer.weight = peer.shared * (1 + agreement(peer)) / math.sqrt(peer.size + tuning.SIZE_SHRINK)
            likest = max(likest, peer.weight)
    for peer in peers:
        peer.weight *= 1 / likest


@leaf
def _weigh_ties(peers: Rows, own_items: int, tie_weight: float) -> int:
    """Ties count for more the more of them a user has, and the fewer items. Returns how many peers count."""
    friends, followers, count = 0.0, 0, 0
    for peer in peers:
        if peer.size and peer.tie != BLOCKED:
            friends += peer.tie
            followers += peer.follows
    if friends * tie_weight <= 0:
        return count
    tie_weight *= tuning.TIE_SCALE / (1 + own_items / tuning.TIE_HALVING_ITEMS)
    if own_items:
        tie_weight *= friends / (friends + tuning.FEW_FRIENDS)
    for peer in peers:
        if peer.size and peer.tie != BLOCKED and (peer.tie > 0 or peer.follows):
            spread = tie_weight / math.sqrt(peer.size + tuning.TIE_SIZE_SHRINK)
            peer.tie_weight = spread * peer.tie / math.sqrt(friends)
            peer.echo = spread / math.sqrt(followers) if peer.follows else 0.0
            count += 1
    return count


@leaf
def _sharpen(neighbors: Rows, own_items: int) -> None:
    """The more is known of a user, the more their likest neighbours stand out. Prolific ones spread thinner."""
    power = 1 + tuning.SHARPENING * math.log(min(max(own_items, 1), tuning.OWN_ITEMS) / tuning.USUAL_SIZE)
    for neighbor in neighbors:
        if neighbor.weight > 0:
            thinning = tuning.SIZE_POWER * math.log(neighbor.size / tuning.USUAL_SIZE)
            neighbor.weight = math.exp(power * math.log(neighbor.weight) - thinning)


@hot
def _standing(peer: Row) -> float:
    """What the choice of neighbours goes by. The tied have places of their own, so they crowd nobody out."""
    return peer.weight + 2 * (peer.tie_weight + peer.echo > 0)


@hot
def _level(standing: float) -> int:
    return int(min(standing, 1.0) * _BINS) if standing > 0 else -1


@inner
def _border(peers: Rows, wanted: int) -> tuple[int, int]:
    """The level at which the `wanted` places run out, and how many are left for the peers on it."""
    counts = np.zeros(_BINS + 2, np.int32)
    for peer in peers:
        counts[_level(_standing(peer)) + 1] += 1
    level = _BINS
    while level and counts[level + 1] < wanted:
        wanted -= counts[level + 1]
        level -= 1
    return level, wanted


@inner
def _best(peers: Rows, spelling: Spelling, lowest: int, highest: int, places: int) -> Rows:
    """The peers of highest standing between two levels, as podium places."""
    best = podium.new_podium(min(len(peers), places))
    for peer in peers:
        standing, number = _standing(peer), int64(peer.user)
        if lowest <= _level(standing) <= highest and podium.admits(best, spelling, standing, number):
            podium.admit(best, spelling, standing, number)
    return best[: podium.close(best, spelling)]


@inner
def _heaviest(tables: Tables, peers: Rows, places: int) -> Rows:
    """In order of weight."""
    best = _best(peers, tables.user_spelling, _border(peers, places)[0], int64(_BINS), places)
    neighbors: Rows = np.empty(len(best), PEER)
    for rank in range(len(best)):
        neighbors[rank] = peers[tables.users[best[rank].number].ticket - tables.users[peers[0].user].ticket]
    return neighbors


@inner
def _heaviest_as_met(tables: Tables, peers: Rows, places: int) -> Rows:
    """In the order of `peers`, which they overwrite. Only those on the border need sorting."""
    border, left = _border(peers, places)
    best, count = _best(peers, tables.user_spelling, border, border, left), 0
    lowest = best[-1].score if len(best) else 0.0
    for place, peer in enumerate(peers):
        standing = _standing(peer)
        if standing > lowest or (
            standing == lowest > 0 and not precedes(tables.user_spelling, best[-1].number, int64(peer.user))
        ):
            peers[count] = peers[place]
            count += 1
    return peers[:count]


@inner
def find_neighbors(tables: Tables, user: int, method: int, ties: Rows, tie_weight: float) -> Rows:
    """The user's neighbours as `PEER` rows. Followers who share no item with the user come last."""
    peers, own_items = find_peers(tables, user, method, ties), int64(tables.users[user].size)
    if method != DEFAULT:
        _weigh_as_paper(peers, tie_weight)
        return _heaviest(tables, peers, int64(PAPER_NEIGHBORS))
    _weigh_likeness(peers)
    tied = _weigh_ties(peers, own_items, tie_weight) if len(ties) else 0
    neighbors = _heaviest_as_met(tables, peers, tuning.NEIGHBORS + tied)
    _sharpen(neighbors, own_items)
    return neighbors
