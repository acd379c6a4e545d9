"""A pretrained classifier of texts, run by ONNX Runtime."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from scipy.special import softmax
from tokenizers import Tokenizer

from streamer.errors import StreamerError
from streamer.text.neural.convert import GRAPH, TOKENIZER, converted
from streamer.text.neural.labels import stars_of

_FATAL = 4
_MOST_TOKENS = 512
_RESERVED_POSITIONS = 2
"""RoBERTa numbers its positions from here."""


class Transformer:
    """Takes one text at a time on one core, so no padding is computed and no text sways another's result.

    Several threads may use it at once.
    """

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        labels = config.get("id2label", {})
        self.stars = stars_of([str(labels[number]) for number in sorted(labels, key=int)])
        """Of each label."""
        positions = min(config.get("max_position_embeddings", _MOST_TOKENS), _MOST_TOKENS)
        self._half = (positions - _RESERVED_POSITIONS) // 2
        ready = converted(folder)
        self._tokenizer = Tokenizer.from_file(str(ready / TOKENIZER))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _FATAL  # it raises what it would log
        self._session = onnxruntime.InferenceSession(ready / GRAPH, options, ["CPUExecutionProvider"])
        if (outputs := self.probabilities("An example of a review").size) != len(labels):
            raise StreamerError(f"it has {len(labels)} labels, but {outputs} outputs")

    def probabilities(self, text: str) -> np.ndarray:
        """Of each label. A text that is too long keeps its opening and its end, where verdicts stand."""
        tokens = self._tokenizer.encode(text).ids
        if len(tokens) > 2 * self._half:
            tokens = tokens[: self._half] + tokens[-self._half :]
        ids = np.array([tokens], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        inputs = {each.name: known[each.name] for each in self._session.get_inputs() if each.name in known}
        return softmax(self._session.run(None, inputs)[0][0].astype(np.float64))
