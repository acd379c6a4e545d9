"""LensKit's top tens, and the seconds for each. Fitting is not timed. SPLIT.json explicit|implicit NEIGHBOURS"""

import json
import sys
import time
from pathlib import Path

import pandas as pd
from lenskit import recommend, topn_pipeline
from lenskit.data import from_interactions_df
from lenskit.knn import UserKNNScorer

split = json.loads(Path(sys.argv[1]).read_text())
pipeline = topn_pipeline(UserKNNScorer(feedback=sys.argv[2], max_nbrs=int(sys.argv[3])), n=10)
pipeline.train(from_interactions_df(pd.DataFrame(split["ratings"], columns=["user_id", "item_id", "rating"])))
lists, seconds = [], []
for user in split["users"]:
    started = time.perf_counter()
    found = recommend(pipeline, user, n=10)
    seconds.append(time.perf_counter() - started)
    lists.append(found.ids().tolist())
print(json.dumps([lists, seconds]))
