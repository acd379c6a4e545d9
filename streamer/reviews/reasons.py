"""Why a review stands where it does, in words for its reader. None says who the reader's neighbours are."""

from collections.abc import Mapping

_NOTABLE = 0.02


def by_votes(up: int, down: int) -> str:
    """
    >>> by_votes(1, 0), by_votes(1200, 300)
    ('1 reader found it helpful', '1,200 of 1,500 readers found it helpful')
    """
    if not up + down:
        return "No votes yet"
    return f"{up:,}{f' of {up + down:,}' * bool(down)} reader{'s' * (up + down > 1)} found it helpful"


def by_empathy(score: float) -> str:
    if not score:
        return "Your votes say nothing about this reviewer"
    return f"Its author writes like reviewers whom you voted {'for' if score > 0 else 'against'}"


def by_default(signals: Mapping[str, float], up: int, down: int, detail: float, recency: float) -> str:
    """`signals` are the review's own, weighted. The most personal one that matters is given."""
    if own := signals.get("own"):
        return f"You voted {'for' if own > 0 else 'against'} it"
    if "own" in signals and abs(voters := signals.get("voters", 0)) > _NOTABLE:
        return f"Readers who vote like you {'found' if voters > 0 else 'did not find'} it helpful"
    if signals.get("author", 0) > 0:
        return "You found this reviewer helpful before"
    if up + down:
        return by_votes(up, down)
    if merits := ["detailed"] * (detail >= 0.7) + ["among the newest"] * (recency >= 0.8):
        return f"No votes yet, but it is {' and '.join(merits)}"
    faults = ["short"] * (detail < 0.4) + ["among the older ones"] * (0 < recency < 0.5)
    return f"No votes yet, and it is {' and '.join(faults)}" if faults else "No votes yet"
