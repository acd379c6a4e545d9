"""Finds a model on the hub or in a folder. Only safetensors and ONNX are taken, as other formats can run code."""

from pathlib import Path

from huggingface_hub import ModelCard, snapshot_download

from streamer.errors import StreamerError

_SETTINGS = ["*.json", "*.txt", "*.model", "README.md"]
_ONNX = ["model.onnx", "onnx/model.onnx"]


def download(model: str) -> Path:
    """The model's folder. The hub's client shows the progress, and keeps the files for the next time."""
    if Path(model).is_absolute():
        if not Path(model).is_dir():
            raise StreamerError("there is no such folder")
        return Path(model)
    folder = Path(snapshot_download(model, allow_patterns=[*_SETTINGS, "model*.safetensors"]))
    if not _safetensors(folder):
        snapshot_download(model, allow_patterns=[f"{name}*" for name in _ONNX])
    return folder


def _safetensors(folder: Path) -> list[Path]:
    return sorted(folder.glob("model*.safetensors"))


def weights_in(folder: Path) -> list[Path]:
    if found := _safetensors(folder) or [folder / name for name in _ONNX if (folder / name).exists()][:1]:
        return found
    raise StreamerError("it has neither model.safetensors nor model.onnx, and other formats can run code")


def languages_of(folder: Path) -> list[str]:
    """Those that its model card names, if it has one."""
    card = folder / "README.md"
    named = ModelCard.load(card, ignore_metadata_errors=True).data.language if card.exists() else None
    return [named] if isinstance(named, str) else named or []
