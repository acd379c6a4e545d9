"""`--converter neural` on the commands."""

import json
import os
import signal
import subprocess

from tests.support.basics import eventually
from tests.support.server import streamer, streamer_json

POSTS = [
    {"user": "ann", "item": "a", "text": "O produto é ótimo, chegou ontem"},
    {"user": "bob", "item": "a", "text": "O produto é péssimo, não comprem"},
]


def test_score_and_import_read_every_row_and_a_failure_loses_none(tiny_model, tmp_path):
    (file := tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, POSTS)))
    flags, data = ["--converter", "neural", "--model"], ["--data", tmp_path / "state"]
    assert [round(line["stars"]) for line in streamer_json("score", file, *flags, tiny_model)] == [5, 1]
    said = streamer("import", file, *data, *flags, tmp_path / "absent").stderr
    assert "cannot be loaded" in said and "The posts are stored" in said
    assert "read 2 texts" in streamer("import", file, *data, *flags, tiny_model).stderr


def test_a_post_that_is_imported_again_is_not_called_outdated(tiny_model, tmp_path):
    (file := tmp_path / "posts.jsonl").write_text(json.dumps(POSTS[0] | {"time": "2025-01-01"}))
    command = "import", file, "--data", tmp_path / "state", "--converter", "neural", "--model", tiny_model
    assert "read 1 text." in streamer(*command).stderr
    assert "no effect" not in streamer(*command).stderr


def test_a_server_reads_in_another_process_and_outlives_it(tiny_model, server):
    local = server("--converter", "neural", "--model", tiny_model).start()

    def stars(user):
        return round(local.get(f"/v1/users/{user}")["ratings"][0]["stars"])

    local.post("/v1/posts", POSTS[0])
    eventually(lambda: stars("ann") == 5)
    found = subprocess.run(["pgrep", "-P", str(local.process.pid), "-f", "spawn_main"], capture_output=True)
    os.kill(int(found.stdout), signal.SIGKILL)
    local.post("/v1/posts", POSTS[1])
    eventually(lambda: stars("bob") == 1)
    assert local.output.count("was killed") == 1 and "Traceback" not in local.output
    assert local.metric("streamer_texts_share", by="neural") == 1 and not local.metric(
        "streamer_neural_backlog"
    )
    assert "Read by the transformer" in local.http.get("/").text
    page = local.http.get("/text", params={"text": POSTS[0]["text"]}).text
    assert "Starting weights" in page and "count as no opinion" not in page
