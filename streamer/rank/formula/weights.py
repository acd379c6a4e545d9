"""How much another user weighs, by shared items and by ties."""

import math

from streamer.index.compiling import Row, Rows, hot, leaf
from streamer.index.ties import BLOCKED
from streamer.rank import paper
from streamer.rank.formula import tuning


@hot
def agreement(other: Row) -> float:
    """The similarity, shrunk where it rests on few items."""
    return other.similarity * other.overlap / (other.overlap + 3)


@leaf
def weigh_overlaps(others: Rows) -> None:
    """As a share of the greatest."""
    greatest = 1e-300
    for other in others:
        other.similarity, other.weight = paper.similarity(other), 0.0
        if other.tie != BLOCKED:
            other.weight = other.shared * (1 + agreement(other)) / math.sqrt(other.size + tuning.SIZE_SHRINK)
            greatest = max(greatest, other.weight)
    for other in others:
        other.weight *= 1 / greatest


@leaf
def weigh_ties(others: Rows, own_items: int, tie_weight: float) -> int:
    """Ties count for more the more of them a user has, and the fewer items. Returns how many users count."""
    friends, followers, count = 0.0, 0, 0
    for other in others:
        if other.size and other.tie != BLOCKED:
            friends += other.tie
            followers += other.follows
    if friends * tie_weight <= 0:
        return count
    tie_weight *= tuning.TIE_SCALE / (1 + own_items / tuning.TIE_HALVING_ITEMS)
    if own_items:
        tie_weight *= friends / (friends + tuning.FEW_FRIENDS)
    for other in others:
        if other.size and other.tie != BLOCKED and (other.tie > 0 or other.follows):
            spread = tie_weight / math.sqrt(other.size + tuning.TIE_SIZE_SHRINK)
            other.tie_weight = spread * other.tie / math.sqrt(friends)
            other.follower_weight = spread / math.sqrt(followers) if other.follows else 0.0
            count += 1
    return count


@leaf
def sharpen(neighbors: Rows, own_items: int) -> None:
    """The more is known of a user, the more their closest neighbours stand out. Prolific ones spread thinner."""
    power = 1 + tuning.SHARPENING * math.log(min(max(own_items, 1), tuning.OWN_ITEMS) / tuning.USUAL_SIZE)
    for neighbor in neighbors:
        if neighbor.weight > 0:
            thinning = tuning.SIZE_POWER * math.log(neighbor.size / tuning.USUAL_SIZE)
            neighbor.weight = math.exp(power * math.log(neighbor.weight) - thinning)
