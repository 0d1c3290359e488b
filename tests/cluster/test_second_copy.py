"""A bind that is not the scheduler's own is reported, and one that is never is."""

import re
import signal

from cluster import wait_for_metric
from devcluster.objects import node, pod
from write_link import create_and_wait_until_sent, find_write_link

FOREIGN = "gpushare_foreign_binds_total"
ATTEMPTS = "gpushare_schedule_attempts_total"


def hold_next_bind(cluster, proxy, wanted):
    """Creates the pod, and returns it with the connection in which its bind is stuck."""
    writes = find_write_link(cluster, proxy)
    writes.requests.hold()
    return create_and_wait_until_sent(cluster, writes, wanted), writes


def assert_reported_once(cluster, scheduler, target):
    assert "a second scheduler that serves the name gpushare-scheduler" in (
        cluster.event(target, "ForeignBind")["note"])
    assert scheduler.metrics().total(FOREIGN) == 1
    assert re.findall(r"warn +ForeignBind default/(\S+):", scheduler.log()) == [target["metadata"]["name"]]


def test_the_copy_that_loses_a_race_for_the_same_card_reports_the_other(proxy, cluster):
    cluster.create(node("gpu-1", [16]))
    loser = cluster.start_scheduler("--request-timeout", "60", port=proxy.port)
    contested, writes = hold_next_bind(cluster, proxy, pod("contested", 4))
    winner = cluster.start_scheduler()
    wait_for_metric(winner, ATTEMPTS, result="scheduled")
    writes.requests.release()
    assert_reported_once(cluster, loser, contested)
    assert winner.metrics().total(FOREIGN) == 0


def test_a_killed_schedulers_write_that_lands_after_the_restart_is_reported(proxy, cluster):
    cluster.create(node("gpu-1", [16]))
    killed = cluster.start_scheduler("--request-timeout", "60", port=proxy.port)
    late, writes = hold_next_bind(cluster, proxy, pod("late", 10))
    wait_for_metric(killed, "gpushare_pending_pods", reason="binding")
    # It dies as with its node, and sends no FIN, at which the API server would drop the request.
    killed.send_signal(signal.SIGSTOP)
    try:
        urgent = cluster.create(pod("urgent", 10, priorityClassName="system-cluster-critical"))
        successor = cluster.start_scheduler()
        cluster.bound(urgent)
        cluster.waits(late)
        writes.requests.release()
        cluster.bound(late)
    finally:
        killed.kill()
    assert_reported_once(cluster, successor, late)
    assert cluster.used() == [20]


def test_its_own_bind_is_no_alarm_after_a_lost_reply(proxy, cluster):
    cluster.create(node("gpu-1", [16]), pod("earlier", nodeName="gpu-1"))
    scheduler = cluster.start_scheduler("--request-timeout", "60", port=proxy.port)
    cluster.create(pod("pinned", nodeName="gpu-1"))
    own, writes = hold_next_bind(cluster, proxy, pod("own", 4))
    for link in proxy.links:
        link.replies.hold()
    writes.requests.release()
    cluster.bound(own)
    proxy.go_down()
    proxy.come_up()

    wait_for_metric(scheduler, ATTEMPTS, result="scheduled")
    cluster.settle()
    assert scheduler.metrics().total(ATTEMPTS, result="error") >= 1
    assert scheduler.metrics().total(FOREIGN) == 0
