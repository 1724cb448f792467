"""The files in deploy/, checked by their own tools. Nothing here starts a container."""

import json
import os
import re
import subprocess
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from tests.support.parts import missing
from volks.config.settings import Settings
from volks.runtime.metrics import Metrics

DEPLOY = Path(__file__).parents[2] / "deploy"
SECRETS = {"REDIS_PASSWORD": "one", "NEO4J_PASSWORD": "two", "RAY_AUTH_TOKEN": "three"}


def run(*command, **variables):
    variables = {"PATH": os.environ["PATH"]} | variables
    return subprocess.run(command, cwd=DEPLOY, env=variables, capture_output=True, text=True)


def tool(variable):
    return os.environ.get(variable) or missing(f"{variable} (.ci/deploy-tools)")


def compose(**variables):
    command = [tool("TEST_DOCKER_COMPOSE"), "--env-file", os.devnull, "config", "--format", "json"]
    return run(*command, REPOSITORY="/srv/shop", **variables)


def dashboard_queries():
    panels = json.loads((DEPLOY / "dashboard.json").read_text())["panels"]
    return [target["expr"] for panel in panels for target in panel["targets"]]


def alerts():
    return yaml.safe_load((DEPLOY / "alerts.yaml").read_text())["groups"][0]["rules"]


def test_compose_publishes_ports_on_loopback_only_and_keeps_runs():
    done = compose(**SECRETS)
    assert (done.returncode, done.stderr) == (0, "")
    services = json.loads(done.stdout)["services"]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}
    assert re.search("--appendonly yes .* noeviction", " ".join(services["redis"]["command"]))


@pytest.mark.parametrize("secret", SECRETS)
def test_compose_has_no_default_password(secret):
    done = compose(**SECRETS | {secret: ""})
    assert done.returncode
    assert secret in done.stderr


def test_every_variable_for_volks_is_a_setting():
    text = "".join((DEPLOY / name).read_text() for name in ("Dockerfile", "compose.yaml", "kuberay.yaml", "volks-node"))
    named = {name.lower() for name in re.findall(r"VOLKS_(\w+)", text)}
    assert "redis_url" in named
    assert named <= Settings.model_fields.keys()


def test_the_pods_and_the_service_fit_the_kubernetes_schema():
    cluster, service = yaml.safe_load_all((DEPLOY / "kuberay.yaml").read_text())
    groups = [cluster["spec"]["headGroupSpec"], *cluster["spec"]["workerGroupSpecs"]]
    pods = [{"apiVersion": "v1", "kind": "Pod", **group["template"]} for group in groups]
    for resource in [*pods, service]:
        kubernetes_validate.validate(resource, "1.35", strict=True)


def test_each_alert_fires_when_it_should_and_not_before():
    done = run(tool("TEST_PROMTOOL"), "test", "rules", "alerts.test.yaml")
    assert done.returncode == 0, done.stdout + done.stderr
    tried = set(re.findall(r"alertname: (\w+)", (DEPLOY / "alerts.test.yaml").read_text()))
    assert tried == {rule["alert"] for rule in alerts()}


def test_the_dashboards_queries_parse(tmp_path):
    rules = [{"record": f"query{number}", "expr": query} for number, query in enumerate(dashboard_queries())]
    (tmp_path / "rules.yaml").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    done = run(tool("TEST_PROMTOOL"), "check", "rules", tmp_path / "rules.yaml")
    assert done.returncode == 0, done.stdout + done.stderr


def test_alerts_use_only_metrics_that_exist_and_the_dashboard_shows_them_all():
    def named_in(queries):
        return set(re.findall(r"\bvolks_\w+", " ".join(queries)))

    suffixes = {"gauge": "", "counter": "_total", "histogram": "_bucket"}
    served = named_in(family.name + suffixes[family.type] for family in Metrics().registry.collect())
    assert named_in(rule["expr"] for rule in alerts()) <= served == named_in(dashboard_queries())


@pytest.fixture
def start_node(tmp_path):
    """Runs volks-node with stand-ins for `ray` and `volks`, which print their arguments and variables."""
    for name in ("ray", "volks"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" $(env | grep RAY_)\n')
        (tmp_path / name).chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "HOME": str(tmp_path), "NODE_ADDRESS": "127.0.0.2"}
    return lambda *arguments, **more: run(DEPLOY / "volks-node", *arguments, **variables, **more)


@pytest.mark.parametrize("arguments", [("head",), ("worker", "127.0.0.2:6379")])
def test_ray_starts_with_a_token_and_no_outside_contact(start_node, tmp_path, arguments):
    words = start_node(*arguments, RAY_AUTH_TOKEN="secret").stdout.splitlines()[0].split()
    assert {"RAY_AUTH_MODE=token", "RAY_USAGE_STATS_ENABLED=0", "RAY_USAGE_STATS_REPORT_URL=off"} <= set(words)
    assert {"--node-ip-address=127.0.0.2", '--resources={"TPU":0}'} <= set(words)
    assert (tmp_path / "ray_bootstrap_config.yaml").read_text() == "{}\n"


def test_no_node_starts_without_a_token(start_node):
    done = start_node("head")
    assert (done.stdout, bool(done.returncode)) == ("", True)
    assert "RAY_AUTH_TOKEN" in done.stderr
