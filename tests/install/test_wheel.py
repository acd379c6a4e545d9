"""An installed copy runs from outside the checkout."""

import os
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from tests.support.basics import ROOT, eventually, missing
from tests.support.server import COMMAND


def wheel_in(folder):
    command = [sys.executable, "-m", "pip", "-q", "wheel", "--no-deps", "--no-build-isolation", ROOT]
    subprocess.run(command, check=True, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    return wheel


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    paths = [path for path in (ROOT / "streamer").rglob("*.*") if "__pycache__" not in path.parts]
    with zipfile.ZipFile(wheel_in(tmp_path)) as wheel:
        assert {str(path.relative_to(ROOT)) for path in paths} <= set(wheel.namelist())


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.long
def test_an_install_runs_the_demo_and_a_kafka_worker(source, topics, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    pip = [sys.executable, "-m", "pip", "-q"]
    if source == "wheel":
        wanted = wheel_in(tmp_path)
    else:
        wanted = f"git+file://{ROOT}" if (ROOT / ".git").exists() else missing("a git checkout")
    subprocess.run(
        [*pip, "install", "--no-deps", "--no-build-isolation", "--target", "site", wanted], check=True
    )

    # The dependencies are borrowed from this environment. -S keeps its own copy of the package out.
    env = {"PYTHONPATH": f"{tmp_path / 'site'}:{sysconfig.get_path('purelib')}"}
    command = [sys.executable, "-S", str(tmp_path / "site/bin/streamer")]
    demo = subprocess.run(
        [*command, "demo"], env=os.environ | env, capture_output=True, text=True, check=True
    )
    assert "neighbors" in demo.stdout

    worker = server(*topics.flags, env=env)
    worker.command = command + worker.command[len(COMMAND) :]
    worker.start()
    topics.produce("posts", [{"user": "u", "item": "a", "text": "good"}])
    eventually(lambda: "u" in topics.lists())
    assert "<title>" in worker.http.get("/").text
