"""What a pod's owner is told, in its condition and its events."""

import pytest

from cluster import wait_for_metric
from devcluster.objects import GPU_MEM, container, node, pod
from devcluster.pods import scheduled_condition


def test_a_pod_that_fits_nowhere_has_the_condition_that_the_autoscaler_acts_on(cluster):
    cluster.create(node("gpu-1", [16, 16]), pod("a", 16), pod("b", 16))
    cluster.start_scheduler()
    waiting = cluster.create(pod("eight", 8))
    message = cluster.waits(waiting, "0/1 nodes are available: 1 Insufficient", reason="Unschedulable")
    assert scheduled_condition(cluster.api.read(waiting))["lastTransitionTime"]

    event = cluster.event(waiting, "FailedScheduling")
    assert (event["type"], event["action"], event["note"]) == ("Warning", "Scheduling", message)
    assert message in cluster.plane.kubectl("describe", "pod", "eight")


def test_a_bound_pod_gets_an_event_and_a_true_condition(cluster):
    cluster.start_scheduler()
    late = cluster.create(pod("late", 8))
    cluster.waits(late)
    cluster.create(node("gpu-1", [16]))

    event = cluster.event(late, "Scheduled")
    assert (event["type"], event["action"]) == ("Normal", "Binding")
    assert event["reportingController"] == "gpushare-scheduler"
    assert event["note"].startswith("Successfully assigned default/late to gpu-1")
    cluster.settle()
    assert scheduled_condition(cluster.api.read(late))["status"] == "True"


def test_a_pod_with_the_longest_name_gets_its_events(cluster):
    cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    assert cluster.event(cluster.create(pod("n" * 253, 8)), "Scheduled")


def test_a_message_too_long_for_an_event_is_cut(cluster):
    cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    greedy = cluster.create(pod("greedy", limits={f"example.test/resource-{i}": 1 for i in range(50)}))
    note = cluster.event(greedy, "FailedScheduling")["note"]
    assert cluster.waits(greedy).startswith(note[:1000]) and len(note) <= 1024


def test_the_conditions_of_others_are_kept(cluster):
    theirs = {"type": "example.test/Admitted", "status": "True"}
    waiting = cluster.create(pod("eight", 8))
    before = cluster.api.patch(waiting, {"status": {"conditions": [theirs]}}, "status")
    cluster.start_scheduler()
    cluster.waits(waiting)
    assert before["status"]["conditions"][0] in cluster.api.read(waiting)["status"]["conditions"]


@pytest.mark.parametrize("typed, advice", [("4Gi", "write 4"), ("16Gi", "write 16"), ("10G", "write 10")])
def test_an_amount_in_bytes_is_told_what_to_write(cluster, typed, advice):
    cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    assert cluster.waits(cluster.create(pod("bytes", typed), checked=False)) == (
        f"0/1 nodes are available: {GPU_MEM} is a plain count of units (GiB on most nodes), "
        f'not bytes: {advice} in container "main".')


def test_amounts_whose_sum_overflows_do_not_wrap_round(cluster):
    cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    for resource in (GPU_MEM, "memory", "cpu"):
        quarters = [container(f"c{i}", limits={resource: "4Ei"}) for i in range(4)]
        vast = cluster.create(pod(resource.replace("/", "."), containers=quarters), checked=False)
        cluster.waits(vast, resource)


def test_a_container_that_picks_its_own_cards_is_told_not_to(cluster):
    cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    env = [{"name": "NVIDIA_VISIBLE_DEVICES", "value": "all"}]
    sharing, monitor = cluster.create(pod("sharing", containers=[container("trainer", 4, env=env)]),
                                      pod("monitor", containers=[container(env=env)]), checked=False)
    assert "trainer" in cluster.waits(sharing, "NVIDIA_VISIBLE_DEVICES")
    cluster.bound(monitor)


def test_the_message_follows_the_cluster(cluster):
    _, small, _ = cluster.create(node("gpu-1", [16]), pod("a-small", 2), pod("b-large", 10))
    cluster.start_scheduler()
    waiting = cluster.create(pod("eight", 8))
    cluster.waits(waiting, "the largest free share is 4,")
    cluster.finish(small)
    cluster.waits(waiting, "the largest free share is 6,")


def status_writes(cluster):
    """By the API server's count, since a write that changes nothing leaves no mark on the pod."""
    return cluster.plane.metrics().total(
        "apiserver_request_total", resource="pods", subresource="status", verb="PATCH")


def test_an_unchanged_message_is_not_written_again_even_after_a_restart(cluster):
    attempts = "gpushare_schedule_attempts_total"
    gpu_node, waiting = cluster.create(node("gpu-1", [16]), pod("huge", 17))
    writes_before = status_writes(cluster)
    scheduler = cluster.start_scheduler()
    cluster.waits(waiting)

    cluster.api.patch(gpu_node, {"status": {"allocatable": {"cpu": "65"}}}, "status")
    wait_for_metric(scheduler, attempts, at_least=2, result="unschedulable")
    cluster.settle()
    scheduler.terminate()
    wait_for_metric(cluster.start_scheduler(), attempts, result="unschedulable")
    cluster.settle()

    assert status_writes(cluster) - writes_before == 3, "one for the pod and one for each settle()"
    assert len(cluster.events(waiting, "FailedScheduling")) == 1
