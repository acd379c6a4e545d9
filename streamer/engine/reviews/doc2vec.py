"""The Doc2Vec file of a state folder: fitting it to the stored reviews, and reading it back."""

import os
import tempfile
from heapq import nsmallest
from pathlib import Path
from typing import Any

from streamer.engine.state import State
from streamer.errors import StreamerError
from streamer.reviews import EXCERPT, Doc2VecEncoder, UnreadableModelError
from streamer.store.codec import digest

MODEL_FILE = "doc2vec.npz"
MAX_REVIEWS = 20_000
"""Past this, a hash of each review's identity picks the sample."""


def train_doc2vec(state: State, seed: int = 0) -> dict[str, Any]:
    """Fit Doc2Vec and its network, and replace the folder's file. The state may be open read-only."""
    reviews = (
        (digest(post.identity()), post.text[:EXCERPT], post.user)
        for post in state.store.facts("posts")
        if post.text
    )
    sample = nsmallest(MAX_REVIEWS, reviews)
    encoder = Doc2VecEncoder.fit([text for _, text, _ in sample], [user for _, _, user in sample], seed)
    path = state.store.folder.path / MODEL_FILE
    try:
        _replace(path, encoder.to_bytes())
    except OSError as error:
        raise StreamerError(f"Cannot write {path}: {error.strerror}.") from None
    return {
        "reviews": len(sample),
        "authors": len(encoder.authors),
        "words": len(encoder.words),
        "file": str(path),
    }


def load_doc2vec(state: State) -> Doc2VecEncoder:
    folder = state.store.folder.path
    path = folder / MODEL_FILE
    try:
        return Doc2VecEncoder.from_bytes(path.read_bytes())
    except FileNotFoundError:
        raise StreamerError(
            f"There is no Doc2Vec model in {folder}. Run `streamer train --reviews` first."
        ) from None
    except OSError as error:
        raise StreamerError(f"Cannot read {path}: {error.strerror}.") from None
    except UnreadableModelError as error:
        raise StreamerError(f"Cannot use {path}: {error}. Run `streamer train --reviews` again.") from None


def _replace(path: Path, data: bytes) -> None:
    """A reader finds the old file or the new one, never a part of either."""
    descriptor, draft = tempfile.mkstemp(prefix=f"{path.name}.", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
