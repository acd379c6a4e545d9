"""Converts a model, once, to ONNX with 8-bit weights. That reads twice as fast, and starts without PyTorch."""

import logging
import shutil
import warnings
from hashlib import blake2b
from pathlib import Path

from filelock import FileLock
from huggingface_hub import cached_assets_path

from streamer.text.neural.download import weights_in

log = logging.getLogger("streamer")

GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"


def converted(folder: Path) -> Path:
    """A folder in the hub's cache with GRAPH and TOKENIZER."""
    weights = weights_in(folder)
    files = [(path.resolve(), path.stat().st_mtime_ns) for path in [*weights, *sorted(folder.glob("*.json"))]]
    cache = cached_assets_path("streamer")
    target, work = cache / blake2b(repr(files).encode(), digest_size=8).hexdigest(), cache / "unfinished"
    with FileLock(cache / "lock"):
        if not target.exists():
            log.warning("Converting the model to 8 bits. That is done once, and takes about a minute.")
            shutil.rmtree(work, ignore_errors=True)
            (result := work / "result").mkdir(parents=True)
            if weights[0].suffix == ".onnx":
                shutil.copy(folder / TOKENIZER, result)
                _quantize(weights[0], result / GRAPH)
            else:
                _export(folder, work / GRAPH, result / TOKENIZER)
                _quantize(work / GRAPH, result / GRAPH)
            result.rename(target)
            shutil.rmtree(work)
    return target


def _export(folder: Path, graph: Path, vocabulary: Path) -> None:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    logging.getLogger("transformers").setLevel(logging.ERROR)  # it takes any large vocabulary for Mistral's
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    tokenizer.backend_tokenizer.save(str(vocabulary))
    network = AutoModelForSequenceClassification.from_pretrained(
        folder, use_safetensors=True, trust_remote_code=False, attn_implementation="eager", dtype="float32"
    )
    example = {"input_ids": tokenizer(["An example of a review"], return_tensors="pt")["input_ids"]}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        shapes = {"input_ids": {1: "tokens"}}
        torch.onnx.export(network.eval(), (), graph, kwargs=example, dynamic_shapes=shapes, verbose=False)


def _quantize(source: Path, target: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    logging.disable(logging.WARNING)  # it advises a step that changes nothing here
    try:  # with the full range, sums overflow on processors without VNNI
        quantize_dynamic(
            source, target, ["MatMul"], per_channel=True, reduce_range=True, use_external_data_format=True
        )
    finally:
        logging.disable(logging.NOTSET)
