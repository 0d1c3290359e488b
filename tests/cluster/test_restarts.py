"""The scheduler keeps no state: however it ends, the next one carries on from the API alone."""

import random
import signal
from contextlib import closing

from devcluster.api import PODS
from devcluster.objects import node, pod
from devcluster.pods import node_of, scheduled_condition
from devcluster.recount import recount, share_of
from devcluster.waiting import wait_for


def test_a_new_scheduler_knows_what_the_killed_one_bound(cluster):
    _, *holders = cluster.create(node("gpu-1", [16, 16]), pod("a", 10), pod("b", 10))
    scheduler = cluster.start_scheduler()
    for each in holders:
        cluster.bound(each)
    scheduler.kill()

    # More than a page of other pods lies between this one and the holders, which are listed last.
    waiting = cluster.create(pod("0-first", 10))
    cluster.api.create_all(pod(f"1-other-{i}", scheduler="another") for i in range(500))
    cluster.start_scheduler()
    cluster.waits(waiting, "the largest free share is 6,")
    assert cluster.used() == [10, 10]


def kill_after_binds(cluster, scheduler, binds):
    with closing(cluster.api.watch(PODS, fieldSelector="spec.nodeName!=")) as bound:
        for _ in range(binds):
            next(bound)
    scheduler.send_signal(signal.SIGKILL)
    # No scheduler can know of a write that lands after it has listed. A real restart takes longer.
    wait_for(lambda: requests_in_server(cluster) == 0, "the killed scheduler's requests to end")


def requests_in_server(cluster):
    metrics = cluster.plane.metrics()
    gauges = [f"apiserver_flowcontrol_current_{state}_requests" for state in ("executing", "inqueue")]
    return sum(metrics.total(gauge, flow_schema="service-accounts") for gauge in gauges)


def unbound_pods(cluster):
    return cluster.api.items(PODS, fieldSelector="spec.nodeName=")


def test_kill_9_in_a_burst_overfills_no_card_and_loses_no_pod(cluster):
    sizes = random.Random(1)
    cluster.api.create_all(node(f"gpu-{i}", [16] * 8, inventory=i % 2 == 0) for i in range(16))
    cluster.api.create_all(pod(f"pod-{i}", sizes.randint(1, 10)) for i in range(450))

    kill_after_binds(cluster, cluster.launch_scheduler("--kubeconfig", cluster.kubeconfig()), 20)
    unbound_at_kill = len(unbound_pods(cluster))
    scheduler = cluster.start_scheduler()
    wait_for(lambda: all(node_of(each) or scheduled_condition(each) for each in cluster.api.items(PODS)),
             "every pod to be bound or explained")
    cluster.settle()
    assert scheduler.terminate() == 0

    free = [card.free for card in recount(cluster.api)]
    left = unbound_pods(cluster)
    assert min(free) >= 0, "a card is overfilled"
    assert 0 < len(left) < unbound_at_kill, "the kill missed the burst, or the cluster did not fill up"
    assert min(map(share_of, left)) > max(free), "a pod that fits was left waiting"
