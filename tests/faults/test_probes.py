import httpx
import pytest

from tests.support.basics import eventually
from tests.support.server import streamer

STUCK_AGENT = """
import asyncio
from streamer.kafka.agents.scoring import ScoringAgent
ScoringAgent.__call__ = lambda self, batch: asyncio.sleep(3600)
"""


@pytest.mark.long
def test_a_worker_is_not_ready_and_answers_nothing_until_it_has_caught_up(topics, server, tmp_path):
    (tmp_path / "posts.csv").write_text(
        "user,item,stars\n" + "".join(f"u{n % 900},i{n},4\n" for n in range(60_000))
    )
    streamer("import", tmp_path / "posts.csv", "--data", tmp_path / "local")
    streamer("export", "dump", tmp_path / "dump.jsonl", "--data", tmp_path / "local")
    streamer("import", tmp_path / "dump.jsonl", *topics.flags)
    worker, refusals = server(*topics.flags).launch(), []

    def first_answer():
        try:
            alive, ready, response = map(worker.http.get, ("/healthz", "/readyz", "/v1/status"))
        except httpx.TransportError:
            return None
        if response.status_code == 200:
            return response.json()
        refusals.append((ready.status_code, response.status_code, alive.status_code))
        return None

    assert eventually(first_answer, every=0.01)["posts"] == 60_000
    assert set(refusals) == {(503, 503, 200)}


def test_health_fails_on_lag_without_progress(topics, server, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(STUCK_AGENT)
    worker = server(*topics.flags, "--stall-seconds", 2, env={"PYTHONPATH": str(tmp_path)}).start()
    assert worker.http.get("/healthz").status_code == 200
    topics.produce("posts", [{"user": "u", "item": "a", "stars": 5}] * 7)

    def names_the_topic():
        health = worker.http.get("/healthz")
        assert health.status_code == 503 and f"{topics.prefix}posts" in health.json()["status"]
        return worker.metric("streamer_consumer_lag", topic=f"{topics.prefix}posts") == 7

    eventually(names_the_topic)
