"""What an operator sees: metrics, HTTP routes and logs."""

import json
import subprocess
from urllib.request import ProxyHandler, build_opener

import pytest

from cluster import wait_for_metric
from devcluster.objects import INVENTORY, node, pod
from devcluster.ports import LOOPBACK, reserve_port
from devcluster.process import Process
from devcluster.waiting import wait_for

CAPACITY = "gpushare_card_capacity_units"
ALLOCATED = "gpushare_card_allocated_units"
PENDING = "gpushare_pending_pods"
ATTEMPTS = "gpushare_schedule_attempts_total"


@pytest.fixture
def busy_scheduler(cluster):
    """Has bound "forty" and "ten" to the two cards of gpu-1, and keeps "twenty" waiting."""
    cluster.create(node("gpu-1", [44, 14], inventory=True), node("gpu-2", [8]))
    scheduler = cluster.start_scheduler()
    *_, twenty = cluster.create(pod("forty", 40), pod("ten", 10), pod("twenty", 20))
    wait_for_metric(scheduler, ATTEMPTS, at_least=2, result="scheduled")
    cluster.waits(twenty)
    return scheduler


def by_card(scheduler, name):
    return {(labels["node"], labels["card"]): value for labels, value in scheduler.metrics().samples(name)}


def test_the_metrics_describe_the_cluster(busy_scheduler):
    assert by_card(busy_scheduler, CAPACITY) == {("gpu-1", "0"): 44, ("gpu-1", "1"): 14, ("gpu-2", "0"): 8}
    assert by_card(busy_scheduler, ALLOCATED) == {("gpu-1", "0"): 40, ("gpu-1", "1"): 10, ("gpu-2", "0"): 0}
    metrics = busy_scheduler.metrics()
    [pending] = [sample for sample in metrics.samples(PENDING) if sample.value]
    assert pending.value == 1 and pending.labels["reason"]
    assert metrics.total(ATTEMPTS, result="scheduled") == 2
    assert metrics.total(ATTEMPTS, result="unschedulable") >= 1
    assert metrics.total(ATTEMPTS, result="error") == metrics.total("gpushare_api_errors_total") == 0
    assert metrics.total("gpushare_decision_duration_seconds_count") == metrics.total(ATTEMPTS)
    assert metrics.total("gpushare_bind_duration_seconds_count") == 2
    assert metrics.total("gpushare_bind_duration_seconds_sum") > 0


def test_the_metrics_let_go_of_pods_and_nodes(cluster, busy_scheduler):
    for gone in (pod("twenty"), pod("ten"), node("gpu-2")):
        cluster.api.delete(gone)
    wait_for(lambda: by_card(busy_scheduler, ALLOCATED) == {("gpu-1", "0"): 40, ("gpu-1", "1"): 0},
             "the share and the node to leave the metrics")
    assert busy_scheduler.metrics().total(PENDING) == 0

    # A deleted node's pods outlast it for a while. Its series do not.
    cluster.api.delete(node("gpu-1"))
    wait_for(lambda: "node=" not in busy_scheduler.get("/metrics").text, "all series of cards to go")


def test_promtool_finds_no_fault(busy_scheduler):
    text = busy_scheduler.get("/metrics").text
    check = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True, text=True)
    assert (check.returncode, check.stdout + check.stderr) == (0, "")
    assert {line.split("_")[0] for line in text.splitlines() if not line.startswith("#")} == {"gpushare"}


def query(address, expression):
    url = f"http://{address}/api/v1/query?query={expression}"
    try:
        with build_opener(ProxyHandler({})).open(url) as reply:
            return [sample["value"][1] for sample in json.load(reply)["data"]["result"]]
    except OSError:  # It is still starting.
        return []


def test_a_real_prometheus_scrapes_it(cluster, busy_scheduler):
    address = f"{LOOPBACK}:{reserve_port()}"
    configuration = cluster.folder / "prometheus.json"
    configuration.write_text(json.dumps({"scrape_configs": [{
        "job_name": "gpushare", "scrape_interval": "1s",
        "static_configs": [{"targets": [busy_scheduler.address]}]}]}))
    command = ["prometheus", f"--config.file={configuration}", f"--web.listen-address={address}",
               f"--storage.tsdb.path={cluster.folder / 'tsdb'}"]
    with Process("prometheus", command, cluster.folder) as prometheus:
        prometheus.wait_until(lambda: query(address, "up") == ["1"], "a successful scrape")
        assert query(address, f"sum({CAPACITY}-{ALLOCATED})") == ["16"]


def test_the_routes(busy_scheduler):
    statuses = {path: busy_scheduler.get(path).status for path in ("/", "/healthz", "/readyz", "/elsewhere")}
    assert statuses == {"/": 200, "/healthz": 200, "/readyz": 200, "/elsewhere": 404}


def test_json_logs_are_one_object_a_line_whatever_the_cluster_holds(cluster):
    awkward = json.dumps({"version": "\"\n\x1b[2J"})
    cluster.create(node("bad", [16], annotations={INVENTORY: awkward}))
    scheduler = cluster.start_scheduler("--log-format", "json", "--log-level", "debug")
    cluster.assert_scheduler_works()
    scheduler.terminate()

    entries = [json.loads(line) for line in scheduler.log().splitlines()]
    assert all(entry.keys() >= {"time", "level", "message"} for entry in entries)
    assert any("default/proof" in str(entry) for entry in entries)


def test_the_log_level_silences_routine_lines(cluster):
    scheduler = cluster.start_scheduler("--log-level", "warn")
    cluster.assert_scheduler_works()
    scheduler.terminate()
    assert scheduler.log() == ""
