"""What an opinion is worth to the default method."""

from streamer.index import tuning
from streamer.index.compiling import hot
from streamer.index.feedback import confidence_of, is_browsed, is_rejected, is_verdict, stars_of, visits_of


@hot
def liking(opinion: int) -> float:
    """How much it speaks for the item: 1 for a sure five stars, 0 for three or no opinion, less for a dislike.

    What confidence leaves open of a like counts as a visit would.
    """
    if not is_verdict(opinion):
        if visits_of(opinion):
            return tuning.VISIT + tuning.REVISITS * (1 - 1 / visits_of(opinion))
        return tuning.BROWSING * is_browsed(opinion)
    sure, above = confidence_of(opinion), stars_of(opinion) - tuning.INDIFFERENT_STARS
    if above < 0:
        return above * tuning.DISLIKE * sure
    verdict = min(above * tuning.LIKE, 1.0)
    return verdict * (sure + (1 - sure) * tuning.VISIT)


@hot
def is_silent(opinion: int) -> bool:
    """Whether it is unread text and no more."""
    return not (is_verdict(opinion) or visits_of(opinion) or is_browsed(opinion))


@hot
def can_be_reason(opinion: int) -> bool:
    """Whether a user with this opinion of an item may want more like it."""
    return not (is_silent(opinion) or is_rejected(opinion) or liking(opinion) < 0)


@hot
def interest(opinion: int) -> float:
    """How much it says about a user's taste. What was rated or visited was chosen, even if it was disliked."""
    floor = tuning.INTEREST_FLOOR if is_verdict(opinion) or visits_of(opinion) else 0.0
    return floor + (1 - floor) * liking(opinion)


@hot
def freshness(age: float, days: float, floor: float) -> float:
    """1 for what is new, falling towards `floor`: half way there after `days`."""
    return floor + (1 - floor) * days / (days + max(age, 0.0))
