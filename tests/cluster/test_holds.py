"""A shared card has one hold pod, which shows other schedulers that it is taken. The test is the kubelet."""

import re
import subprocess

import pytest

from cluster import logged_errors, wait_for_metric
from devcluster import manifests
from devcluster.components import start_controller_manager
from devcluster.objects import WHOLE_GPU, fine, pod, resource, served_node, whole
from devcluster.pods import node_of
from devcluster.project import built_program
from devcluster.scheduler import PROGRAM
from devcluster.waiting import wait_for
from idle_pods import WRITES, admit, hold_on, idle_pods, wait_until_terminating

HOLDS = ("--hold-template", manifests.HOLD_TEMPLATE)
TEMPLATE = resource("v1", "PodTemplate", "gpushare-hold", manifests.NAMESPACE)


@pytest.fixture(scope="module", autouse=True)
def whole_cards(plane):
    with manifests.configured(plane, {"wholeCards": {"enabled": True}}):
        yield


def share_a_card(cluster, **connection):
    """Returns the scheduler, a bound share of gpu-1's only card, and its hold."""
    cluster.create(served_node("gpu-1", [16]))
    scheduler = cluster.start_scheduler(*HOLDS, **connection)
    share = cluster.create(pod("share", 4))
    hold = admit(cluster, hold_on(cluster, "gpu-1", 0))
    cluster.bound(share)
    return scheduler, share, hold


def test_a_card_has_one_hold_from_before_its_first_share_until_after_its_last(cluster):
    cluster.create(served_node("gpu-1", [16]))
    scheduler = cluster.start_scheduler(*HOLDS)
    shares = cluster.create(pod("first", 4), pod("second", 4))
    hold = hold_on(cluster, "gpu-1", 0)
    assert hold["spec"]["nodeName"] == "gpu-1"
    [container] = hold["spec"]["containers"]
    assert container["resources"]["requests"] == {"cpu": "0", "memory": "0", WHOLE_GPU: "1"}
    cluster.settle()
    assert not any(node_of(cluster.api.read(share)) for share in shares)

    admit(cluster, hold)
    assert [cluster.card_for(share) for share in shares] == [("gpu-1", 0)] * 2
    cluster.finish(shares[0])
    cluster.settle()
    assert scheduler.metrics().total(WRITES) == 1
    assert scheduler.metrics().total("gpushare_own_pods", role="hold") == 1

    cluster.finish(shares[1])
    wait_until_terminating(cluster, hold)


def test_the_metrics_count_fine_shares_and_whole_cards_but_no_hold(cluster):
    cluster.create(served_node("gpu-1", [16, 16]))
    scheduler = cluster.start_scheduler(*HOLDS)
    share = cluster.create(fine("fine", "1536Mi"))
    admit(cluster, hold_on(cluster, "gpu-1", 0))
    cluster.bound(share)
    cluster.bound(cluster.create(whole("whole")))
    cluster.settle()
    metrics = scheduler.metrics()
    assert [(metrics.total("gpushare_card_allocated_units", card=card),
             metrics.total("gpushare_card_held_whole", card=card)) for card in "01"] == [(1.5, 0), (16, 1)]
    [booked] = metrics.samples("gpushare_namespace_allocated_units")
    assert (booked.labels, booked.value) == ({"namespace": "default"}, 17.5)

    cluster.waits(cluster.create(whole("waiting")))
    assert scheduler.metrics().total("gpushare_longest_wait_seconds") > 0


@pytest.mark.parametrize("phase", ["Failed", "Succeeded"])
def test_a_hold_that_has_ended_is_replaced(cluster, phase):
    _, _, hold = share_a_card(cluster)
    cluster.finish(hold, phase)
    hold_on(cluster, "gpu-1", 0, other_than=hold)
    assert "gpu-1" in cluster.event(hold, "HoldEnded")["note"]


def test_a_restart_keeps_the_holds_that_are_needed_and_no_others(cluster):
    scheduler, share, hold = share_a_card(cluster)
    scheduler.kill()
    scheduler = cluster.start_scheduler(*HOLDS)
    cluster.settle()
    assert scheduler.metrics().total(WRITES) == 0

    scheduler.kill()
    cluster.api.delete(share)
    cluster.start_scheduler(*HOLDS)
    wait_until_terminating(cluster, hold)


def test_a_lost_answer_makes_no_second_hold(cluster, proxy):
    cluster.create(served_node("gpu-1", [16]))
    scheduler = cluster.start_scheduler(*HOLDS, port=proxy.port)
    watches = list(proxy.links)
    cluster.settle()
    [writes] = [link for link in proxy.links if link not in watches]
    writes.replies.hold()
    share = cluster.create(pod("share", 4))
    hold = hold_on(cluster, "gpu-1", 0)
    writes.cut()
    wait_for_metric(scheduler, WRITES, action="create", result="unknown")
    admit(cluster, hold)
    cluster.bound(share)
    assert len(idle_pods(cluster, "hold")) == 1


def test_turning_the_option_off_removes_the_holds(cluster):
    scheduler, _, hold = share_a_card(cluster)
    scheduler.terminate()
    cluster.start_scheduler()
    wait_until_terminating(cluster, hold)


def test_a_drain_needs_no_flag_and_the_hold_returns_only_after_it(cluster):
    _, _, hold = share_a_card(cluster)
    cluster.plane.kubectl("drain", "gpu-1", "--pod-selector", "gpushare.dev/role", "--grace-period", "0")
    cluster.settle()
    assert idle_pods(cluster, "hold") == []
    cluster.plane.kubectl("uncordon", "gpu-1")
    hold_on(cluster, "gpu-1", 0, other_than=hold)


def test_the_holds_go_with_their_template_and_come_back_with_it(cluster):
    scheduler, _, hold = share_a_card(cluster)
    template = cluster.api.read(TEMPLATE)
    with start_controller_manager(cluster.plane, ["garbagecollector"]):
        cluster.api.delete(template)
        try:
            wait_until_terminating(cluster, hold)
            wait_for(lambda: "gpushare-hold is missing" in scheduler.log(), "the log to say so")
            assert scheduler.get("/readyz")[0] == 200
            cluster.api.delete(hold)
        finally:
            restored = cluster.create(template | {"metadata": TEMPLATE["metadata"]})
    [owner] = hold_on(cluster, "gpu-1", 0, other_than=hold)["metadata"]["ownerReferences"]
    assert owner["uid"] == restored["metadata"]["uid"]


def test_a_refused_hold_is_reported_once_and_tried_again(cluster):
    cluster.create(served_node("gpu-1", [16]))
    none = {"pods": 0}
    quota = cluster.create(resource("v1", "ResourceQuota", "none", manifests.NAMESPACE, spec={"hard": none}))
    cluster.api.patch(quota, {"status": {"hard": none, "used": none}}, "status")
    try:
        scheduler = cluster.start_scheduler(*HOLDS)
        cluster.create(pod("share", 4))
        wait_for_metric(scheduler, WRITES, at_least=2, result="refused")
    finally:
        cluster.api.delete(quota)
    hold_on(cluster, "gpu-1", 0)
    [event] = cluster.events(cluster.api.read(TEMPLATE), "FailedCreate")
    [logged] = logged_errors(scheduler)
    assert "quota" in event["note"] and "quota" in logged


def test_an_idle_pod_needs_no_cluster_and_ends_at_sigterm(cluster):
    with subprocess.Popen([built_program(PROGRAM), "--idle"], env=cluster.environment()) as idle:
        def catches_sigterm():
            with open(f"/proc/{idle.pid}/status") as status:
                return int(re.search(r"SigCgt:\s*(\w+)", status.read())[1], 16) & 1 << 14

        wait_for(catches_sigterm, "it to start")
        with pytest.raises(subprocess.TimeoutExpired):
            idle.wait(0.2)
        idle.terminate()
        assert idle.wait() == 0
