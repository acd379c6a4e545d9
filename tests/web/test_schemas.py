"""The files in schemas/ are current, and true of a real server and a real worker."""

import asyncio
import json
import subprocess
import sys

import jsonschema
import pytest

from streamer.kafka.topics import prepare_topics
from streamer.sample import Community
from streamer.schemas import documents
from streamer.settings import Broker
from tests.support.basics import ROOT, eventually
from tests.web.sending import send_events

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def files_in(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.json")}


def published(name):
    return json.loads((ROOT / "schemas" / name).read_text(encoding="utf-8"))


def test_the_committed_files_are_those_that_the_command_writes(tmp_path):
    subprocess.run([sys.executable, "-m", "streamer.schemas", tmp_path], check=True)
    assert files_in(tmp_path) == files_in(ROOT / "schemas"), "Run `python -m streamer.schemas`."


def test_the_server_gives_the_same_openapi_document_each_time(town):
    assert town.get("/openapi.json") == town.get("/openapi.json") == json.loads(documents()["openapi.json"])


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("post", {"item": "a", "stars": 4}),
        ("post", {"user": "u", "item": "a", "stars": 9}),
        ("vote", {"user": "u", "post": "p", "value": 2}),
        ("checkin", {"user": "u", "item": "a", "count": 0}),
        ("item", {"item": "a", "lat": 91, "lon": 0}),
        ("request", {"id": "r", "user": "u", "k": 1001}),
        ("response", {"id": "r"}),
    ],
)
def test_a_bad_record_fails_its_schema(name, record):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(record, published(f"{name}.schema.json"))


def test_what_crosses_a_real_workers_topics_fits_the_asyncapi_document(server, topics):
    worker, community = server(*topics.flags).start(), Community(users=30, items=20)
    topics.produce_events([*community.catalogue(), *community.history(200)])
    topics.produce("deletions", [{"user": "user-2"}])
    topics.produce("posts", [b"not JSON"], key=b"refused")
    eventually(lambda: worker.items("user-1"))
    request = {"id": 1, "user": "user-1", "reviews": 2, "near": "52,5", "within_km": 50}
    topics.produce("requests", [request, {"id": "refused", "user": "user-1", "within_km": 5}])
    eventually(lambda: len(topics.values("responses")) == 2)

    channels = published("asyncapi.json")["channels"]
    made = asyncio.run(prepare_topics(Broker(topics.hosts, topics.prefix)))
    assert {topics.prefix + name for name in [*channels, "facts"]} == {
        t for t in made if t.startswith(topics.prefix)
    }

    headers = channels.pop("dead-letters")["messages"]["dead-letter"]["headers"]["properties"]
    assert headers.keys() <= dict(eventually(lambda: topics.records("dead-letters"))[0].headers).keys()
    for name, channel in channels.items():
        (message,) = channel["messages"].values()
        schema = published(message["payload"]["schema"]["$ref"])
        jsonschema.Draft7Validator.check_schema(schema)
        validator = jsonschema.Draft7Validator(schema)
        for record in eventually(lambda name=name: topics.records(name)):
            if record.value and record.value != b"not JSON":
                validator.validate(json.loads(record.value))


def test_examples_work_and_generated_requests_get_no_server_error_and_only_documented_answers(
    server, tmp_path
):
    worker, community = server().start(), Community(users=30, items=20)
    send_events(worker, [*community.catalogue(), *community.history(400)])
    for path, operations in published("openapi.json")["paths"].items():
        for method, operation in operations.items():
            given = [each for each in operation.get("parameters", ()) if each["required"]]
            ids, query = (
                {e["name"]: e["example"] for e in given if e["in"] == at} for at in ("path", "query")
            )
            body = (
                operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("example")
            )
            answer = worker.http.request(method, path.format(**ids), params=query, json=body)
            assert answer.status_code == (409 if path.endswith("/train") else 200), (path, answer.text)
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        ROOT / "schemas/openapi.json",
        "--url",
        worker.url,
    ]
    command += ["--checks", CHECKS, "--phases", "fuzzing", "--max-examples", "12", "--seed", "1"]
    command += ["--generation-database", "none", "--suppress-health-check", "all", "--request-timeout", "60"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert worker.metric("streamer_requests_total", outcome="ok") > 100
    assert "Traceback" not in worker.output
