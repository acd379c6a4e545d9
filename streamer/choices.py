"""The names that users choose among. The command line reads them before it imports anything heavy."""

from typing import Literal

Kind = Literal["post", "checkin", "interaction", "vote", "item", "deletion"]
Action = Literal["visit", "view", "click", "save", "cart", "purchase", "return", "dismiss"]
Method = Literal["default", "paper", "plain"]
SimilarMethod = Literal["default", "paper"]
ReviewMethod = Literal["default", "empathy", "votes"]
Converter = Literal["auto", "neural", "vader"]
EncoderName = Literal["stream", "doc2vec"]
