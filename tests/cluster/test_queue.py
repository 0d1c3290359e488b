"""Which pods are taken, in which order, and what makes a waiting one go."""

import time

from devcluster.objects import GPU_MEM, node, pod
from devcluster.pods import node_of
from devcluster.waiting import wait_for

URGENT = {"priorityClassName": "system-cluster-critical"}


def create_in_different_seconds(cluster, *pods):
    """A creation time is in whole seconds, and is all that a new scheduler knows of age."""
    created = []
    for each in pods:
        created.append(cluster.create(each))
        next_second = int(time.time()) + 1
        wait_for(lambda: time.time() >= next_second, "the next second")
    return created


def test_a_backlog_is_taken_by_priority_and_then_by_age(cluster):
    cluster.create(node("gpu-1", [16]))
    old, young = create_in_different_seconds(cluster, pod("m-old", 8), pod("a-young", 8))
    urgent = cluster.create(pod("z-urgent", 8, **URGENT))
    cluster.start_scheduler()
    cluster.bound(urgent)
    cluster.bound(old)
    cluster.waits(young)


def test_new_room_goes_to_waiting_pods_by_priority_and_then_by_age(cluster):
    cluster.start_scheduler()
    old, young, urgent = cluster.create(pod("m-old", 8), pod("a-young", 8), pod("z-urgent", 8, **URGENT))
    cluster.waits(urgent, "no nodes available to schedule pods")

    cluster.create(node("gpu-1", [8]))
    cluster.bound(urgent)
    cluster.finish(urgent)
    cluster.bound(old)
    cluster.still_waits(young)


def test_a_pod_that_fits_nowhere_holds_up_no_other(cluster):
    _, huge, small = cluster.create(node("gpu-1", [16]), pod("huge", 17, **URGENT), pod("small", 1))
    cluster.start_scheduler()
    cluster.bound(small)
    cluster.waits(huge)


def test_a_gated_pod_is_left_alone_and_holds_nothing_until_its_last_gate_goes(cluster):
    gates = [{"name": "example.test/quota"}, {"name": "example.test/data"}]
    _, gated = cluster.create(node("gpu-1", [16]), pod("gated", 16, schedulingGates=gates))
    cluster.start_scheduler()
    half_open = cluster.api.patch(gated, {"spec": {"schedulingGates": gates[1:]}})
    other = cluster.bound(cluster.create(pod("other", 16)))
    cluster.finish(other)
    cluster.settle()
    assert cluster.api.read(gated) == half_open
    assert cluster.events(gated, "FailedScheduling") == []

    cluster.api.patch(gated, {"spec": {"schedulingGates": None}})
    assert cluster.card_for(gated) == ("gpu-1", 0)


def test_a_pod_that_is_being_deleted_is_not_bound_and_holds_nothing(cluster):
    _, doomed = cluster.create(node("gpu-1", [16]), pod("doomed", 16))
    cluster.api.patch(doomed, {"metadata": {"finalizers": ["example.test/keep"]}})
    try:
        cluster.api.delete(doomed)
        cluster.start_scheduler()
        cluster.bound(cluster.create(pod("next", 16)))
        assert not node_of(cluster.api.read(doomed))
    finally:
        cluster.api.patch(doomed, {"metadata": {"finalizers": None}})


def test_a_waiting_pod_goes_when_its_node_gains_cards(cluster):
    gpu_node = node("gpu-1", [16])
    cluster.create(node("gpu-1"))
    cluster.start_scheduler()
    waiting = cluster.create(pod("four", 4))
    cluster.waits(waiting, f"Insufficient {GPU_MEM}")
    cluster.api.patch(gpu_node, {"status": gpu_node["status"]}, "status")
    assert cluster.card_for(waiting) == ("gpu-1", 0)


def test_a_pod_made_again_under_the_same_name_is_a_new_pod(cluster):
    cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    cluster.api.delete(cluster.bound(cluster.create(pod("web-0", 16))))
    cluster.bound(cluster.create(pod("web-0", 10)))
    cluster.waits(cluster.create(pod("whole", 16)), "the largest free share is 6,")


def test_a_node_that_comes_back_still_holds_its_pods(cluster):
    gpu_node = cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    cluster.bound(cluster.create(pod("ten", 10)))
    waiting = cluster.create(pod("eight", 8))
    cluster.api.delete(gpu_node)
    cluster.create(node("gpu-1", [17]))
    cluster.waits(waiting, "the largest free share is 7,")
