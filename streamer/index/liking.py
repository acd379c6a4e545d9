"""What an opinion is worth, as one number. Both charts are sums of it."""

from streamer.index.compiling import hot
from streamer.index.feedback import confidence_of, is_browsed, is_verdict, stars_of, visits_of

INDIFFERENT_STARS = 3.0
LIKE, DISLIKE = 0.8, 0.2  # for each star above it, and below
VISIT = 0.6
REVISITS = 0.5
BROWSING = 0.2


@hot
def liking(opinion: int) -> float:
    """How much it speaks for the item: 1 for a sure five stars, 0 for three or no opinion, less for a dislike.

    What confidence leaves open of a like counts as a visit would.
    """
    if not is_verdict(opinion):
        if visits_of(opinion):
            return VISIT + REVISITS * (1 - 1 / visits_of(opinion))
        return BROWSING * is_browsed(opinion)
    sure, above = confidence_of(opinion), stars_of(opinion) - INDIFFERENT_STARS
    if above < 0:
        return above * DISLIKE * sure
    verdict = min(above * LIKE, 1.0)
    return verdict * (sure + (1 - sure) * VISIT)
