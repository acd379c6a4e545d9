"""The words and emoji that VADER's data does not cover. The valences are model-labelled, from -4 to 4."""

_AUXILIARIES = (
    "ai are ca could dare did do does had has have is might must need ought sha should was were wo would"
)
_NEGATIONS = "never no not nothing nowhere noone none nobody neither nor without cannot hardly"

CUES = [*_NEGATIONS.split(), *(verb + ending for verb in _AUXILIARIES.split() for ending in ("n't", "nt"))]

CONTRASTS = ["but"]
CONJUNCTIONS = ["and", "because", "plus"]
ALTERNATIVES = ["or"]

_EMOJI = {
    3.0: "❤♥😍🥰🤩💕💖💗💓💞💘💙💚💛💜🧡🤍💯",
    2.2: "👍👌👏🙌🔥🎉🥳😋🤤😀😃😄😁😊☺😘😻🏆🌟",
    1.5: "🙂😎😆😂🤣😉⭐✨💪✅🙏",
    0.0: "😐😶🤔🤷😅💀",
    -1.5: "😕🙁☹😒🙄😑😬🤦😔😟😓🥱❌🚫",
    -2.2: "👎😞😢😭😩😫😖😣😤💔💩😠",
    -3.0: "😡🤬🤮🤢🖕👿",
}
EMOJI_VALENCES = {emoji: valence for valence, group in _EMOJI.items() for emoji in group}
"""Common emoji. Any other takes the valence of the words in its name, which would make "fire" negative."""
