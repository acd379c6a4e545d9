"""Neighbours, predicted stars and ranked lists. It only reads the index that it is given.

A request enters at `answers`. `paper` answers for the paper's methods, and `pipeline` for the default, in these steps:

    context      the user, their ties and their history, or the history in the request
    candidates/  neighbours and friends, item to item, content, browsing, charts, the caller's; then a shortlist
    features/    a column of numbers for each candidate
    model        a small network that scores them; `training/` fits it
    scoring      the rules that hold under any weights, the filters, and the top k
    reasons      for the top k; `sentences` words them
    stars        likewise
    rules        boosts and caps by category, for any method

`similar` runs the same steps from a single item.

Numba compiles a function together with all that it calls, again at each level. So the steps that mostly call others
are marked `inline="always"`, which spares their level.

Every answer is a function of the weights and of what the index holds now: not of the order of arrival, of what was
removed, of earlier queries or of the clock.
"""

from streamer.rank.answers import neighbors, popular, predict, recommend, trending
from streamer.rank.explanation import Explanation, explain

__all__ = [
    "Explanation",
    "explain",
    "neighbors",
    "popular",
    "predict",
    "recommend",
    "trending",
]
