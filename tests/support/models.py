"""A tiny, made-up classifier in the form of a real one, so that tests need no download."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, normalizers, pre_tokenizers
from tokenizers.models import WordLevel

PRAISE, COMPLAINTS = ["ótimo", "adorei", "excelente", "fitting"], ["péssimo", "odiei", "quebrado", "returned"]
STAR_LABELS = ["1 star", "2 stars", "3 stars", "4 stars", "5 stars"]


def write_model(folder, labels=STAR_LABELS, languages="[pt, en]", sign=1):
    """It counts the words of PRAISE against those of COMPLAINTS. `labels` go from the worst to the best."""
    folder.mkdir()
    words = ["[UNK]", *PRAISE, *COMPLAINTS]
    tokenizer = Tokenizer(WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    weights = {
        "polarities": np.float32([[0]] + [[sign]] * len(PRAISE) + [[-sign]] * len(COMPLAINTS)),
        "slopes": np.linspace([-4], [4], len(labels), dtype=np.float32).T,
        "axes": np.int64([1]),
    }
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["polarities", "input_ids"], ["each"]),
            helper.make_node("ReduceSum", ["each", "axes"], ["sum"], keepdims=0),
            helper.make_node("MatMul", ["sum", "slopes"], ["logits"]),
        ],
        "counter",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, len(labels)])],
        [numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)
    onnx.save(model, folder / "model.onnx")
    (folder / "config.json").write_text(json.dumps({"id2label": dict(enumerate(labels))}))
    (folder / "README.md").write_text(f"---\nlanguage: {languages}\n---\n")
    return folder


def portuguese_reviews(count, rng):
    """Generated, and all different. Each comes with whether it is praise."""
    things = ["O produto", "O aparelho", "Este celular", "O livro", "A entrega"]
    ends = [
        "chegou ontem na minha casa",
        "comprei para a minha mãe",
        "foi o que eu achei",
        "não esperava isso",
    ]
    for number in range(count):
        is_praise = number % 2 == 0
        verdict = rng.choice(PRAISE[:3] if is_praise else COMPLAINTS[:3])
        yield f"{rng.choice(things)} é {verdict}, {rng.choice(ends)} no pedido {number}", is_praise
