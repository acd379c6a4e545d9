"""The `auto` converter: one compiled scan, with the starting weights or a trained model."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from hashlib import blake2b

import numpy as np

from streamer.text.confidence import parse_table
from streamer.text.lexical.characters import encode
from streamer.text.lexical.compiled import specialized
from streamer.text.lexical.lexicon import analyzer, word_table
from streamer.text.lexical.model import Model, starting_model, unpack_model
from streamer.text.lexical.phrase_list import phrase_tables
from streamer.text.lexical.scanner import BOUNDED, LEARNED, REVISION, TABLE, scan, scan_batch

_INT32 = np.dtype(np.int32)
_BATCH_BYTES = 16_384
"""Less is scanned with the GIL, which a busy thread would take milliseconds to give back."""


class CompiledConverter:
    """Unless it `rates`, it gives only the features and the table's confidence."""

    cost = 1

    def __init__(
        self, confidence: str, lexicon: bytes | None, model: bytes | None, rates: bool = True
    ) -> None:
        weights, rule = unpack_model(starting_model() if model is None else model), TABLE
        if not rates:
            weights = Model(*(table[:0] for table in weights))
        elif confidence == "auto":
            rule = BOUNDED
        elif confidence == "learned" and model:
            rule = LEARNED
        arrays = word_table(lexicon), *phrase_tables(), *weights, parse_table(confidence).segments()
        self._tables = *arrays, rule
        """The first arguments of `scan`, which are all that a score depends on."""
        digest = blake2b(
            f"{REVISION} {rule} {list(map(len, arrays))} {analyzer().emojis}".encode(), digest_size=8
        )
        for array in arrays:
            digest.update(array.data)
        self.fingerprint = digest.hexdigest()

    @cached_property
    def _scans(self) -> list[Callable[[bytes, np.ndarray], None]]:
        """For a few texts, and for a batch."""
        tables, examples = self._tables, (b"", np.empty((0, 6), _INT32))
        return [
            partial(specialized(scan, *tables, *examples), *tables),
            partial(specialized(scan_batch, tables, *examples), tables),
        ]

    def score(self, texts: Sequence[str]) -> np.ndarray:
        rows = np.empty((len(texts), 6), _INT32)
        data = encode(texts)
        self._scans[len(data) >= _BATCH_BYTES](data, rows)
        return rows

    features = score
