"""A pretrained transformer's reading of texts. All but this file needs the extra `neural`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from streamer.errors import StreamerError

if TYPE_CHECKING:
    from streamer.text.neural.reader import Reader

DEFAULT_MODEL = "nlptown/bert-base-multilingual-uncased-sentiment"


class MissingExtraError(StreamerError):
    """Trying again will not help."""


def all_cores() -> int:
    return os.cpu_count() or 1


def model_name(model: str | Path) -> str:
    """As it is stored: a folder's whole path, or else a name on the hub."""
    if not str(model).strip():
        raise StreamerError("The model has no name. Give one on the Hugging Face Hub, or a folder.")
    is_folder = Path(model).is_dir() or str(model).startswith(".")
    return str(Path(model).resolve()) if is_folder else str(model)


def cause_of(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or repr(error)


def load_reader(model: str, cores: int) -> "Reader":
    """Downloads and converts the model the first time. Whatever goes wrong is told in one sentence."""
    try:
        from streamer.text.neural.reader import Reader

        return Reader(model, cores)
    except ImportError as error:
        raise MissingExtraError(
            f'The converter `neural` needs {error.name or "more packages"}: run pip install ".[neural]".'
        ) from None
    except Exception as error:  # the hub, PyTorch and ONNX Runtime each have their own
        raise StreamerError(f"The model {model} cannot be loaded: {cause_of(error)}.") from None
