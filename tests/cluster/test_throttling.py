"""The scheduler gives way to the API server's Priority and Fairness, and keeps to a rate limit."""

import time
from contextlib import contextmanager

from cluster import logged_errors
from devcluster.manifests import SCHEDULER_USER
from devcluster.objects import node, pod, resource
from devcluster.waiting import wait_for

FLOW_CONTROL = "flowcontrol.apiserver.k8s.io/v1"
WINDOW = "gpushare_write_window"


@contextmanager
def few_seats_for_binds(cluster):
    """The API server takes three at a time, and answers the others with 429."""
    level = cluster.create(resource(FLOW_CONTROL, "PriorityLevelConfiguration", "narrow", spec={
        "type": "Limited", "limited": {"nominalConcurrencyShares": 1, "borrowingLimitPercent": 0,
                                       "limitResponse": {"type": "Reject"}}}))
    schema = cluster.create(resource(FLOW_CONTROL, "FlowSchema", "narrow", spec={
        "matchingPrecedence": 2, "priorityLevelConfiguration": {"name": "narrow"},
        "rules": [{"subjects": [{"kind": "User", "user": {"name": SCHEDULER_USER}}],
                   "resourceRules": [{"verbs": ["create"], "apiGroups": [""], "resources": ["pods/binding"],
                                      "namespaces": ["*"]}]}]}))
    try:
        wait_for(lambda: cluster.api.read(schema)["status"].get("conditions"), "the FlowSchema to be in use")
        yield
    finally:
        cluster.api.delete(schema)
        cluster.api.delete(level)


def test_writes_in_flight_back_off_under_429_and_recover(cluster):
    cluster.create(node("gpu-1", [100]))
    cluster.api.create_all(pod(f"pod-{i}", 1) for i in range(100))
    with few_seats_for_binds(cluster):
        scheduler = cluster.start_scheduler("--max-writes", "16")
        scheduler.wait_until(lambda: scheduler.metrics().total(WINDOW) <= 8, "the window to narrow")
        assert scheduler.metrics().total("gpushare_api_errors_total", verb="POST", code="429") > 0
        assert scheduler.get("/readyz").status == 200
    wait_for(lambda: cluster.used() == [100], "all pods to be bound")

    def has_recovered():
        cluster.settle()
        return scheduler.metrics().total(WINDOW) == 16

    scheduler.wait_until(has_recovered, "the window to widen again")
    assert logged_errors(scheduler) == []


def test_a_rate_limit_spaces_the_binds_out(cluster):
    cluster.create(node("gpu-1", [25]))
    cluster.api.create_all(pod(f"pod-{i}", 1) for i in range(25))
    start = time.monotonic()
    cluster.start_scheduler("--kube-api-qps", "10", "--kube-api-burst", "5")

    def all_are_bound():
        [bound] = cluster.used()
        assert bound <= 5 + 10 * (time.monotonic() - start)
        return bound == 25

    wait_for(all_are_bound, "all pods to be bound")
