"""Whether a file's stars are on the scale that they would be read on."""

from collections import Counter

from streamer.settings import ReadOptions

_USUAL_SCALES = ((0, 1), (-1, 1), (0.5, 5), (0, 5), (1, 10), (0.5, 10), (0, 10), (0, 20), (0, 100))
_ENOUGH_ROWS = 10
_OUTLIER_SHARE = 0.001
_OUTLIER_SHARE_OF_GIVEN_SCALE = 0.05


def scale_fault(stars: Counter[float], options: ReadOptions, has_text: bool) -> str | None:
    """What is wrong with ratings that were counted by value. None if at most a few outliers are off the scale.

    >>> scale_fault(Counter({4: 5000, 9: 1}), ReadOptions(), has_text=False)
    >>> scale_fault(Counter({4: 5, 9: 4}), ReadOptions(), has_text=False)
    'from 4 to 9, with 4 of 9 off the scale of 1 to 5: give its scale, as in --scale 1:10'
    """
    low, high = options.scale or (1, 5)
    stars = Counter({value: count for value, count in stars.items() if value != options.unrated})
    off = Counter({value: count for value, count in stars.items() if not low <= value <= high})
    if set(stars) == {1} and stars[1] >= _ENOUGH_ROWS and not (options.scale or has_text):
        return "that are all 1: give --scale 0:1 if they are likes, or --scale 1:5 if they are one star"
    if not off or _are_outliers(off, stars, given=bool(options.scale)):
        return None
    least, most = min(stars), max(stars)
    usual = next((f"{a:g}:{b:g}" for a, b in _USUAL_SCALES if a <= least and most <= b), "LOW:HIGH")
    advice = f"give its scale, as in --scale {usual}"
    if least == 0 and most > 1:
        advice += ", or --unrated 0 if 0 means no rating"
    elif least < 0 and len(off) == 1:
        advice += f", or --unrated {least:g} if that means no rating"
    if not options.scale and most > 1 and _are_outliers(off, stars, given=True) and usual != "0.5:5":
        advice += ", or --scale 1:5 to refuse only those rows"
    found = f"{off.total():,} of {stars.total():,} off the scale of {low:g} to {high:g}"
    return f"from {least:g} to {most:g}, with {found}: {advice}"


def _are_outliers(off: Counter[float], stars: Counter[float], given: bool) -> bool:
    if given:
        starts_lower = off[0] + off[0.5] > max(1, _OUTLIER_SHARE * stars.total())
        return not starts_lower and off.total() <= max(1, _OUTLIER_SHARE_OF_GIVEN_SCALE * stars.total())
    fitting = stars.keys() - off.keys()
    if len(off) > 2 or (0 in off and fitting == {1}) or (0.5 in off and any(value % 1 for value in fitting)):
        return False
    return off.total() <= _OUTLIER_SHARE * stars.total()
