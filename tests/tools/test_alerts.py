"""The alert rules, on made-up series. tests/node/test_monitoring.py runs them on real ones."""

import re
from pathlib import Path

import pytest
import yaml

from devcluster.manifests import render
from devcluster.process import run

UNIT_TESTS = sorted((Path(__file__).parent / "alerts").glob("*.yaml"))


def shipped_rules(**values):
    rendered = render({"monitoring": {"rules": True}, **values}, "--show-only", "templates/rules.yaml")
    return [rule for group in yaml.safe_load(rendered)["spec"]["groups"] for rule in group["rules"]]


def test_they_fire_when_they_should_and_not_before():
    assert run(["promtool", "test", "rules", *UNIT_TESTS]).count("SUCCESS") == 2


def test_each_has_a_unit_test_and_a_remedy_and_names_only_its_own_labels():
    expected = "".join(file.read_text() for file in UNIT_TESTS)
    for rule in shipped_rules():
        firing = re.search(rf'alertname="{rule["alert"]}".*', expected)
        assert firing, rule["alert"]
        assert set(rule["annotations"]) == {"summary", "remedy"}
        for label in re.findall(r"\$labels\.(\w+)", rule["annotations"]["summary"]):
            assert f"{label}=" in firing[0], rule["alert"]


@pytest.mark.parametrize("enabled", [True, False])
def test_an_agent_is_missed_only_where_there_should_be_one(enabled):
    names = [rule["alert"] for rule in shipped_rules(agent={"enabled": enabled})]
    assert ("GpushareAgentMissing" in names) == enabled
