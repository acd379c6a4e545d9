"""The paper's regression baseline: for each reader, support vector regression from a text to their vote."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVR

from streamer.reviews.encoders.doc2vec import tokens

_MOST_VOTES = 1_000


class Regression:
    """TF-IDF, the number of words and the number of distinct words. The paper also has parts of speech."""

    def __init__(self, texts: Sequence[str]) -> None:
        documents = [tokens(text) or [""] for text in texts]
        weights = TfidfVectorizer(analyzer=list).fit_transform(documents)
        lengths = minmax_scale(np.log([(len(words), len(set(words))) for words in documents]))
        self._features = sparse.hstack([weights, lengths], format="csr")

    def scores(self, votes: Mapping[int, int], reviews: Sequence[int]) -> np.ndarray:
        known = list(votes)[-_MOST_VOTES:]
        rows = self._features[known]
        model = SVR(kernel="precomputed").fit((rows @ rows.T).toarray(), [votes[review] for review in known])
        return model.predict((self._features[list(reviews)] @ rows.T).toarray())
