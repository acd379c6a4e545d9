"""A training's result in a sentence."""

from streamer.engine import RankerTraining
from streamer.text import MIN_POSTS, Training


def converter_summary(result: Training) -> str:
    if result.posts < MIN_POSTS:
        return f"The converter was not trained: that needs {MIN_POSTS} distinct posts, and there are {result.posts}."
    if not result.error:
        return (
            f"The converter was not trained: that needs about ten complaints and ten posts of praise in a language "
            f"that it can learn, and there are {result.complaints:,} and {result.praise:,} in all."
        )
    outcome = "adopted" if result.adopted else "not adopted"
    return (
        f"Trained the converter on {result.posts:,} posts: {outcome}. On held-out authors its balanced MAE is "
        f"{result.error:.3f} stars, against {result.previous_error:.3f} before."
    )


def ranker_summary(result: RankerTraining) -> str:
    outcome = "adopted" if result.adopted else "not adopted"
    return (
        f"Trained the ranker on {result.examples:,} examples: {outcome}. On held-out ones its nDCG@10 is "
        f"{result.ndcg:.4f}, against {result.previous_ndcg:.4f} before."
    )
