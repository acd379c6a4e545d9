"""The alert rules, through promtool's own checks and unit tests."""

import subprocess

import pytest
import yaml

from tests.deploy.files import ALERTS, program, rules
from tests.support.basics import ROOT

LISTS = 'streamer_request_seconds_bucket{instance="w",route="/v1/users/{user}/recommendations",le="%s"}'
EVENTS = 'streamer_events_total{kind="post",outcome="%s"}'
REQUESTS = 'streamer_requests_total{instance="w",outcome="%s"}'

# For each alert, its series over half an hour: in trouble, and in the nearest state that is no trouble.
SERIES = {
    "StreamerWorkerDown": {'up{job="streamer"}': ("1x20 0x10", "1x29 0")},
    "StreamerWorkerNotReady": {"streamer_ready": ("0x30", "1x20 0x10")},
    "StreamerBrokerUnreachable": {"streamer_broker_up": ("1x20 0x10", "1x29 0")},
    "StreamerFallingBehind": {"streamer_consumer_lag": ("20000x30", "900000-20000x30")},
    "StreamerRecordsRemovedUnread": {"streamer_removed_unread_total": ("5x30", "0x30")},
    "StreamerEventsRefused": {
        EVENTS % "accepted": ("0+100x30", "0+100x30"),
        EVENTS % "refused": ("0+10x30", "0+2x30"),
    },
    "StreamerRequestsFailing": {
        REQUESTS % "ok": ("0+1000x30", "0+1000x30"),
        REQUESTS % "failed": ("0+20x30", "0+2x30"),
    },
    "StreamerAnswersSlow": {
        LISTS % "0.1": ("0+900x30", "0+995x30"),
        LISTS % "0.25": ("0+1000x30", "0+1000x30"),
        LISTS % "+Inf": ("0+1000x30", "0+1000x30"),
    },
    "StreamerListsStale": {"streamer_oldest_list_age_seconds": ("0+60x30", "600x30")},
    "StreamerTrainingFailed": {'streamer_trainings_total{outcome="failed"}': ("0x20 1x10", "1x30")},
}


def promtool(*arguments):
    done = subprocess.run([program("promtool"), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_promtool_accepts_the_rules_and_the_configuration():
    promtool("check", "rules", "--lint-fatal", ALERTS)
    promtool("check", "config", "--syntax-only", ALERTS.with_name("prometheus.yml"))


@pytest.mark.parametrize("rule", rules(), ids=lambda rule: rule["alert"])
def test_an_alert_fires_alone_in_its_trouble_and_not_short_of_it(rule, tmp_path):
    def scenario(column, firing):
        series = [{"series": name, "values": both[column]} for name, both in SERIES[rule["alert"]].items()]
        query = 'count by (alertname) (ALERTS{alertstate="firing"})'
        check = {"expr": query, "eval_time": "30m", "exp_samples": firing}
        return {"interval": "1m", "input_series": series, "promql_expr_test": [check]}

    fired = {"labels": f'{{alertname="{rule["alert"]}"}}', "value": 1}
    unit_test = {"rule_files": [str(ALERTS)], "tests": [scenario(0, [fired]), scenario(1, [])]}
    (tmp_path / "test.yml").write_text(yaml.safe_dump(unit_test))
    promtool("test", "rules", tmp_path / "test.yml")


def test_the_docs_give_each_alert_with_what_to_do():
    docs = (ROOT / "docs/reference/monitoring.md").read_text().replace("`", "").splitlines()
    for rule in rules():
        assert any(rule["alert"] in line and rule["annotations"]["action"] in line for line in docs), rule
