"""Lost folders, real compaction, and full disks."""

import os
import shutil
import subprocess
from contextlib import suppress
from itertools import islice

import pytest

from streamer import Deletion, Engine, Post, StreamerError
from tests.faults.judge import assert_like_clean, clean_run, judge
from tests.faults.load import KafkaLoad, dated_events, topic_of
from tests.support.basics import PATIENCE, eventually
from tests.support.disk import SECRET, on_disk
from tests.support.server import streamer
from tests.support.topics import as_bytes


def test_after_compaction_erased_text_is_gone_and_lost_and_absent_folders_catch_up(topics, server, rng):
    quick = {"max_compaction_lag_ms": 1000, "delete_retention_ms": 100, "min_cleanable_dirty_ratio": 0.01}
    topics.create("facts", cleanup_policy="compact", **quick)
    staying, away = (server(*topics.flags, name=name).start() for name in "ab")
    private = Post(user="private", item="corner", text=SECRET, time=1_750_000_000)
    erasure = Deletion(user="private", time=1_750_000_000)

    def in_log():
        return any(SECRET.encode() in (record.value or b"") for record in topics.records("facts"))

    with KafkaLoad(topics, rng) as load:
        topics.produce_events([private])
        eventually(lambda: all(each.http.get("/v1/users/private").is_success for each in (away, staying)))
        assert away.stop() == 0
        assert in_log() and on_disk(staying.data) and on_disk(away.data)
        staying.post("/v1/deletions", erasure.model_dump(mode="json"))
        staying.kill()  # before it can have purged its files or sent the tombstone
        staying.start()
    load.events += [private, erasure]
    topics.produce_events([private])
    judge(topics, [staying], load)

    # The log is quiet from here on, so only the worker's own ticks can make Kafka compact it.
    eventually(lambda: not in_log() and not on_disk(staying.data))
    eventually(
        lambda: all(record.value or record.key == b"streamer-tick" for record in topics.records("facts"))
    )
    assert staying.stop() == 0
    shutil.rmtree(staying.data)
    judge(topics, [staying.start(), away.start()], load)
    eventually(lambda: not on_disk(away.data))


@pytest.fixture
def small_disk(tmp_path):
    """Puts the state folder on a file system of its own. Gives functions that fill it and free it again."""
    disk = tmp_path / "state"
    disk.mkdir()
    if (
        os.geteuid()
        or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=500m", "tmpfs", disk], check=False).returncode
    ):
        pytest.skip("This test needs the right to mount a tmpfs.")

    def fill(leaving=0):
        with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
            for _ in range(1000):
                ballast.write(bytes(1 << 20))
        os.truncate(disk / "ballast", (disk / "ballast").stat().st_size - leaving)

    yield fill, (disk / "ballast").unlink
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_stops_a_server_clearly_and_it_keeps_what_it_answered(small_disk, server, rng):
    fill, free = small_disk
    local, answered = server("--no-train").start(), []
    fill()
    for event in islice(dated_events(rng), 100_000):
        response = local.http.post(f"/v1/{topic_of(event)}", content=as_bytes(event))
        if response.status_code != 200:
            break
        answered.append(event)
    assert response.status_code == 503 and "No space left" in response.json()["error"]
    assert local.process.wait(PATIENCE) == 1
    assert "No space left" in local.output and "Traceback" not in local.output
    free()
    local.start().http.post(f"/v1/{topic_of(event)}", content=as_bytes(event)).raise_for_status()
    with clean_run([*answered, event], local.data) as clean:
        assert_like_clean(local, clean)


@pytest.mark.long
def test_a_full_disk_stops_a_worker_clearly_and_loses_nothing(small_disk, topics, server, rng):
    fill, free = small_disk
    worker = server(*topics.flags).start()
    with KafkaLoad(topics, rng) as load:
        eventually(worker.scored)
        fill()
        assert worker.process.wait(PATIENCE) == 1
    assert "No space left" in worker.output and "Traceback" not in worker.output
    free()
    judge(topics, [worker.start()], load)


@pytest.mark.long
def test_a_purge_with_no_room_for_its_new_files_fails_and_stays_due(small_disk, server, rng):
    fill, free = small_disk
    local = server("--no-train")
    with Engine(local.data) as engine:
        engine.add(Post(user=n, item="a", stars=3, text=rng.randbytes(4000).hex()) for n in range(2000))
        engine.add([Post(user=1, item="private", text=SECRET)])
    engine = Engine(local.data)
    engine.add([Deletion(item="private")])
    fill(leaving=4 << 20)
    with pytest.raises(StreamerError, match="erased text is still in its files"):
        engine.close()
    assert local.launch().process.wait(PATIENCE) == 1
    assert "Cannot compact" in local.output and "Traceback" not in local.output
    assert on_disk(local.data)
    free()
    local.start()
    eventually(lambda: not local.metric("streamer_purge_pending"))
    assert not on_disk(local.data)


def test_a_second_process_on_a_folder_is_refused_and_the_first_goes_on(server, tmp_path):
    first = server().start()
    (tmp_path / "posts.csv").write_text("user,item,stars\nv,a,5\n")
    for command, advice in (
        (["serve", "--port", 0], "its own --data"),
        (["import", tmp_path / "posts.csv"], "HTTP API"),
        (["train"], "POST /v1/converter/train"),
    ):
        assert advice in streamer(*command, "--data", first.data, status=1).stderr
    first.post("/v1/posts", {"user": "u", "item": "a", "stars": 5})
    assert "users: 1" in streamer("status", "--data", first.data).stdout
