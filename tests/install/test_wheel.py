"""An installed copy runs from outside the checkout."""

import os
import subprocess
import sys
import sysconfig

import pytest

from tests.support.basics import ROOT, eventually, missing
from tests.support.server import COMMAND


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_demo_and_a_kafka_worker(source, topics, server, tmp_path, monkeypatch, request):
    if source == "git" and not request.config.getoption("--long"):
        pytest.skip("it compiles every kernel again, so it runs with --long")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    pip = [sys.executable, "-m", "pip", "-q"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", ROOT], check=True)
        (wanted,) = tmp_path.glob("*.whl")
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
