"""How much an opinion says about taste, and how that fades with age."""

from streamer.index.compiling import hot
from streamer.index.feedback import is_verdict, visits_of
from streamer.index.liking import liking
from streamer.rank.formula import tuning


@hot
def interest(opinion: int) -> float:
    """How much it says about a user's taste. What was rated or visited was chosen, even if it was disliked."""
    floor = tuning.INTEREST_FLOOR if is_verdict(opinion) or visits_of(opinion) else 0.0
    return floor + (1 - floor) * liking(opinion)


@hot
def freshness(age: float, days: float, floor: float) -> float:
    """1 for what is new, falling towards `floor`: half way there after `days`."""
    return floor + (1 - floor) * days / (days + max(age, 0.0))
