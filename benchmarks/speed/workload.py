"""Generated posts: a long-tailed spread of users and items, carrying real review texts."""

import csv
import gzip
import json
from itertools import cycle

import numpy as np

START = 1_600_000_000
SPAN = 3 * 365 * 86_400


class Workload:
    """`size` posts on distinct (user, item) pairs, by size/10 users on size/20 items, over three years.

    Activity is log-normal: the busiest item has about 1% of a million ratings. One post in ten has stars.
    """

    def __init__(self, data, size, seed=0):
        with gzip.open(
            data / "amazon-instruments/reviews.csv.gz", "rt", encoding="utf-8", newline=""
        ) as file:
            reviews = [row for row in csv.DictReader(file) if row["reviewText"].strip()]
        with gzip.open(data / "amazon-toys/items.jsonl.gz", "rt", encoding="utf-8") as file:
            self._descriptions = list(map(json.loads, file))
        self.texts = [row["reviewText"] for row in reviews]
        self._quoted = [json.dumps(text).encode() for text in self.texts]
        self.size, self.user_count, self.item_count = size, size // 10, size // 20
        self.rng = rng = np.random.default_rng(seed)

        def draw(count, spread):
            weights = rng.lognormal(0, spread, count).cumsum()
            return weights.searchsorted(rng.random(size * 3 // 2) * weights[-1])

        pairs = np.unique(draw(self.user_count, 1.1) * self.item_count + draw(self.item_count, 1.8))
        self.users, self.items = np.divmod(rng.permutation(pairs)[:size], self.item_count)
        self._reviews = rng.integers(len(reviews), size=size)
        self.stars = np.array([int(float(row["overall"])) for row in reviews])[self._reviews]

    def rows(self, first=0, last=None):
        """(user, item, index of the text, stars or None, time)"""
        last = min(last or self.size, self.size)
        for start in range(first, last, 100_000):
            span = slice(start, min(start + 100_000, last))
            columns = (
                column[span].tolist() for column in (self.users, self.items, self._reviews, self.stars)
            )
            for number, (user, item, review, stars) in enumerate(zip(*columns, strict=True), start):
                yield user, item, review, None if number % 10 else stars, START + SPAN * number // self.size

    def records(self, first=0, last=None):
        """(key, JSON)"""
        for user, item, review, stars, time in self.rows(first, last):
            rest = b', "stars": %d' % stars if stars else b""
            value = b'{"user": "u%d", "item": "i%d", "text": %s, "time": %d%s}'
            yield b"u%d" % user, value % (user, item, self._quoted[review], time, rest)

    def write_csv(self, path, last=None):
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["user", "item", "text", "stars", "time"])
            for user, item, review, stars, time in self.rows(last=last):
                writer.writerow([f"u{user}", f"i{item}", self.texts[review], stars, time])

    def write_items(self, path):
        """Real titles and categories, used again and again."""
        with path.open("w", encoding="utf-8") as file:
            for item, description in zip(range(self.item_count), cycle(self._descriptions)):
                print(json.dumps(description | {"item": f"i{item}"}), file=file)

    def some_users(self, count):
        """Drawn evenly from those who have a post."""
        return self.rng.choice(np.unique(self.users), count).tolist()

    def live_post(self, user=None, item=None):
        """A new post with no time, by a user and on an item as likely as they are busy."""
        of_user, of_item, review = self.rng.integers(self.size, size=3).tolist()
        user, item = user or f"u{self.users[of_user]}", item or f"i{self.items[of_item]}"
        return {"user": user, "item": item, "text": self.texts[review % len(self.texts)]}
