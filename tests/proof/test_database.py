"""PostgreSQL, Debezium, Kafka Connect and Kafka, all real: lists follow what is done to a table."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.basics import PATIENCE, eventually, free_ports

FLATTEN = {"transforms": "flat", "transforms.flat.type": "io.debezium.transforms.ExtractNewRecordState"}
NO_SCHEMAS = {
    "decimal.handling.mode": "string",
    **{f"{part}.converter": "org.apache.kafka.connect.json.JsonConverter" for part in ("key", "value")},
    **{f"{part}.converter.schemas.enable": "false" for part in ("key", "value")},
}
# Each form has a table of its name, a type for its time, and its connector's settings.
FORMS = {
    "schemas": ("date", {}),
    "whole": ("timestamptz", NO_SCHEMAS),
    "tombstones": ("timestamp", NO_SCHEMAS | FLATTEN),
    "marked": ("date", FLATTEN | {"transforms.flat.delete.tombstone.handling.mode": "rewrite"}),
}
LONG_TEXT = "'Terrible, awful. ' || (SELECT string_agg(md5(n::text), ' ') FROM generate_series(1, 400) n)"


@pytest.fixture
def database():
    """Runs SQL. PostgreSQL will not run as root."""
    programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
    user, (port,) = "nobody" if os.geteuid() == 0 else None, free_ports(1)

    def sql(statements):
        command = [programs / "psql", "-qh127.0.0.1", f"-p{port}", "-Upostgres", "-vON_ERROR_STOP=1"]
        return subprocess.run([*command, "-c", statements], check=False).returncode == 0

    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        options = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        subprocess.run([programs / "initdb", "-Ddata", "-Upostgres", "-Atrust", "-N"], check=True, **options)
        command = [
            programs / "postgres",
            "-Ddata",
            "-h127.0.0.1",
            f"-p{port}",
            "-k",
            "",
            "-cwal_level=logical",
        ]
        with subprocess.Popen(command, **options) as process:
            try:
                eventually(lambda: sql(""))
                yield port, sql
            finally:
                process.send_signal(signal.SIGQUIT)


@pytest.fixture
def connect(tmp_path):
    """Starts Kafka Connect with some connectors."""
    jars, started = tmp_path / "jars", []
    fetch = ["mvn", "-q", "-B", "-f", Path(__file__).with_name("pom.xml"), "dependency:copy-dependencies"]
    subprocess.run([*fetch, f"-DoutputDirectory={jars}"], check=True)

    def start(hosts, connectors):
        worker = {
            "bootstrap.servers": hosts,
            "listeners": f"http://127.0.0.1:{free_ports(1)[0]}",
            "offset.storage.file.filename": tmp_path / "offsets",
            "plugin.discovery": "service_load",
            **{
                f"{part}.converter": "org.apache.kafka.connect.json.JsonConverter"
                for part in ("key", "value")
            },
        }
        files = [tmp_path / f"{number}.properties" for number in range(len(connectors) + 1)]
        for file, settings in zip(files, [worker, *connectors], strict=True):
            file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        java = ["java", "-XX:TieredStopAtLevel=1", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"]
        main = "org.apache.kafka.connect.cli.ConnectStandalone"
        started.append(subprocess.Popen([*java, "-cp", f"{jars}/*", main, *files]))

    yield start
    for process in started:
        process.kill()
        process.wait(PATIENCE)


def test_ratings_and_lists_follow_a_table_in_each_form(database, connect, topics, server, tmp_path):
    port, sql = database

    def change(statements):
        """`@` stands for each form's name."""
        assert sql(";".join(statements.replace("@", form) for form in FORMS))

    def expect(**ratings):
        """Ann's stars by item, in each form."""

        def stored(form):
            rows = worker.http.get(f"/v1/users/{form}-ann").json().get("ratings", ())
            assert all(row["time"].startswith("2024-03-01") for row in rows)
            return {row["item"].removeprefix(f"{form}-"): round(row["stars"] * 2) / 2 for row in rows}

        try:
            eventually(lambda: all(stored(form) == ratings for form in FORMS))
        finally:
            print(ratings, {form: stored(form) for form in FORMS})

    def is_listed(item):
        lists = topics.lists()
        return [f"{form}-{item}" in lists.get(f"{form}-bob", ()) for form in FORMS]

    for form, (time, _) in FORMS.items():
        columns = (
            "user_id text NOT NULL, product_id text NOT NULL, rating numeric(2, 1), body text, helpful int"
        )
        created = f"created_at {time} DEFAULT '2024-03-01 10:00Z'"
        assert sql(f"CREATE TABLE {form} (id int PRIMARY KEY, {columns}, {created})")
        topics.create(f"{form}.public.{form}", partitions=2)
    assert sql("ALTER TABLE whole REPLICA IDENTITY FULL")
    change("INSERT INTO @ VALUES (1, '@-ann', '@-kettle', 4.5), (2, '@-bob', '@-kettle', 5)")
    connectors = [
        {
            "name": form,
            "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
            "plugin.name": "pgoutput",
            "database.hostname": "127.0.0.1",
            "database.port": port,
            "database.user": "postgres",
            "database.dbname": "postgres",
            "slot.name": form,
            "publication.name": form,
            "topic.prefix": topics.prefix + form,
            "table.include.list": f"public.{form}",
            **settings,
        }
        for form, (_, settings) in FORMS.items()
    ]
    connect(topics.hosts, connectors)
    sources = [f'[[source]]\ntopic = "{topics.prefix}{form}.public.{form}"\n' for form in FORMS]
    (tmp_path / "sources.toml").write_text("".join(sources))
    worker = server(*topics.flags, "--config", tmp_path / "sources.toml", "--k", 50).start()
    expect(kettle=4.5)

    change("INSERT INTO @ VALUES (3, '@-ann', '@-mug', 5)")
    expect(kettle=4.5, mug=5)
    eventually(lambda: all(is_listed("mug")))
    change("UPDATE @ SET rating = 4 WHERE id = 3")
    expect(kettle=4.5, mug=4)
    change("UPDATE @ SET product_id = '@-pot' WHERE id = 3")
    expect(kettle=4.5, pot=4)
    eventually(lambda: all(is_listed("pot")) and not any(is_listed("mug")))
    change("UPDATE @ SET product_id = '@-mug' WHERE id = 3")
    expect(kettle=4.5, mug=4)
    change("DELETE FROM @ WHERE id = 3")
    expect(kettle=4.5)
    eventually(lambda: not any(is_listed("mug") + is_listed("pot")))

    change(f"INSERT INTO @ VALUES (3, '@-ann', '@-mug', NULL, {LONG_TEXT})")
    eventually(lambda: worker.status()["posts"] == 3 * len(FORMS))
    change("UPDATE @ SET product_id = '@-pot', helpful = 1 WHERE id = 3")
    for form in FORMS:
        reviews = eventually(
            lambda form=form: worker.http.get(f"/v1/items/{form}-pot/reviews").json().get("reviews")
        )
        assert reviews[0]["text"].startswith("Terrible") and reviews[0]["helpful"] == 1
    assert b"__debezium_unavailable" in b"".join(
        each.value or b"" for each in topics.records("marked.public.marked")
    )
    change(
        "UPDATE @ SET id = 4 WHERE id = 1; UPDATE @ SET rating = 2 WHERE id = 4; DELETE FROM @ WHERE id = 3"
    )
    expect(kettle=2)
    assert worker.status()["posts"] == 2 * len(FORMS) and not topics.records("dead-letters")
