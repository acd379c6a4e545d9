"""The commands of the README and the guides, and the Python examples, run as they are written."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from streamer import Engine
from tests.support.basics import PATIENCE, ROOT, free_ports, missing
from tests.support.broker import need_jars

WITHOUT_KAFKA = "docs/first-result.md", "docs/guides/csv.md", "docs/guides/app.md", "docs/reference/api.md"
DATABASE = "docs/guides/database.md"
WITH_KAFKA = "docs/guides/kafka.md", "docs/guides/running.md"
SOCIAL = "docs/guides/social.md"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def commands(*pages):
    """The pages' blocks as one script. Those that need a Docker engine are left out."""
    return "".join(block for page in pages for block in blocks(page, "sh") if "docker compose" not in block)


def with_free_ports(script):
    ports = dict(zip(("9092", "9093", "8000", "8001"), free_ports(4), strict=True))
    script = f"export KAFKA_CONTROLLER_PORT=9093\n{script}"
    return re.sub(rf"\b({'|'.join(ports)})\b", lambda port: str(ports[port[0]]), script)


def run_in(folder, script):
    """Runs a script in a folder that stands for the clone, then ends what it left running."""
    for name in ("examples", "deploy"):
        (folder / name).symlink_to(ROOT / name)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with (folder / "output").open("w") as output:
        command = ["bash", "-e", "-o", "pipefail", "-c", script]
        shell = subprocess.Popen(
            command, cwd=folder, env=env, stdout=output, stderr=output, start_new_session=True
        )
    try:
        shell.wait(PATIENCE)
    finally:
        subprocess.run(
            ["kill", f"-{signal.SIGKILL}", "--", f"-{shell.pid}"], capture_output=True, check=False
        )
    said = (folder / "output").read_text()
    assert shell.returncode == 0, said
    return said


def test_ci_runs_the_readmes_test_command_and_no_block_goes_untested():
    install, _ = blocks("README.md", "sh")
    assert "&& streamer demo" in install  # test_wheel runs that
    assert re.search(r"&& (pytest.*?) +#", install)[1] in (ROOT / ".ci/run").read_text().splitlines()
    guides = {str(page.relative_to(ROOT)) for page in ROOT.glob("docs/guides/*.md")}
    assert set(filter(commands, guides)) <= {DATABASE, SOCIAL, *WITHOUT_KAFKA, *WITH_KAFKA}


def test_the_api_reference_has_an_example_of_every_route():
    script = commands("docs/reference/api.md")
    for path, operations in json.loads((ROOT / "schemas/openapi.json").read_text())["paths"].items():
        url = re.sub(r"{\w+}", r"[\\w-]+", path.replace("/v1", r"\$v1"))
        for method in operations:
            shapes = {
                "get": rf'-f "?\S*{url}(\?\S+)?$',
                "post": rf"POST {url}$|{url} --json",
                "delete": f"DELETE {url}$",
            }
            assert re.search(shapes[method], script, re.MULTILINE), (method, path)


def test_the_guides_for_a_file_and_an_app_work_as_written(tmp_path):
    said = run_in(tmp_path, with_free_ports(commands(*WITHOUT_KAFKA)))
    assert "For user-1" in said
    assert "teapot" in (tmp_path / "lists.csv").read_text()
    assert "<svg" in (tmp_path / "streamer-report.html").read_text()
    assert '"item":"cafe-2"' in said


@pytest.mark.kafka
def test_the_guides_for_kafka_work_as_written(tmp_path):
    need_jars()
    shutil.which("kcat") or missing("kcat")
    script = commands(*WITH_KAFKA).replace("local-kafka.sh 9092", "local-kafka.sh 9092 $PWD/kafka")
    said = run_in(tmp_path, with_free_ports(script))
    assert said.count('"method":"default"') == 2
    with Engine(tmp_path / "restored") as restored:
        assert restored.profile("ann")["mean"] == 4.6  # 9 out of 10, from the source
        assert restored.profile("bob")["mean"] == 5  # the corrected dead letter


@pytest.mark.kafka
def test_the_readmes_main_job_works_as_written(tmp_path):
    need_jars()
    shutil.which("kcat") or missing("kcat")
    script = blocks("README.md", "sh")[1].replace("local-kafka.sh 9092", "local-kafka.sh 9092 $PWD/kafka")
    assert run_in(tmp_path, with_free_ports(script)).count('"method":"default"') == 2


@pytest.mark.kafka
def test_the_guide_for_a_social_feed_works_as_written(tmp_path, request):
    if not request.config.getoption("--long"):
        pytest.skip("runs with --long")
    need_jars()
    shutil.which("kcat") or missing("kcat")
    script = commands(SOCIAL).replace("local-kafka.sh 9092", "local-kafka.sh 9092 $PWD/kafka")
    said = run_in(tmp_path, with_free_ports(script))
    assert re.search(r"bakery 4\.\d, ramen 1\.\d\n.* cafe\n", said) and "Passed over 1 " in said
    with Engine(tmp_path / "town") as engine:
        assert engine.recommend("ann@town.example")["items"][0]["item"] == "bakery"
    assert '"item":"ramen"' in said


def test_the_guide_for_a_database_works_as_written(topics, tmp_path):
    rows = {
        "reviews": {"id": 1, "user_id": "a", "product_id": 7, "rating": "10.0", "status": "approved"},
        "products": {"id": 7, "label": "Kettle"},
    }
    for table, row in rows.items():
        topics.create(f"public.{table}")
        topics.produce(f"public.{table}", [{"op": "r", "after": row}])
    (tmp_path / "sources.toml").write_text(blocks(DATABASE, "toml")[0].replace("shop.", topics.prefix))
    said = run_in(tmp_path, commands(DATABASE).replace("127.0.0.1:9092", topics.hosts))
    assert "'stars': 5.0" in said and "'title': 'Kettle'" in said


def test_the_python_examples_work_as_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    engine, scorer = blocks("docs/reference/python.md", "python")
    exec(engine, {})
    assert capsys.readouterr().out.startswith("bakery")
    exec(scorer, {})
    assert "'negated': True" in capsys.readouterr().out
