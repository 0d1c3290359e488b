"""A node whose kubelet fails every pod would swallow a Deployment's replacements for ever."""

from devcluster.api import PODS
from devcluster.components import start_controller_manager
from devcluster.objects import node, pod, resource
from devcluster.pods import node_of
from devcluster.waiting import wait_for
from placement import placed

LABELS = {"app": "model"}


def next_replica(cluster):
    """The Deployment's one pod that no kubelet has answered for yet."""
    [replica] = wait_for(lambda: cluster.api.items(
        PODS, labelSelector="app=model", fieldSelector="status.phase=Pending"), "a new replica")
    return replica


def answer(cluster, target, **status):
    cluster.api.patch(target, {"status": status}, "status")


def reject(cluster, target):
    answer(cluster, target, phase="Failed", reason="UnexpectedAdmissionError")


def admit(cluster, target):
    answer(cluster, target, phase="Running", startTime=target["metadata"]["creationTimestamp"])


def test_after_three_rejections_the_node_is_named_passed_over_and_tried_again_later(cluster):
    # Packing prefers the bad node, which is the fuller.
    bad, *_ = cluster.create(node("bad", [16]), node("good", [16]), placed("old", "bad", 4))
    cluster.start_scheduler()
    with start_controller_manager(cluster.plane, ["deployment", "replicaset"]):
        deployment = cluster.create(resource("apps/v1", "Deployment", "serve", "default", spec={
            "replicas": 1, "selector": {"matchLabels": LABELS},
            "template": {"metadata": {"labels": LABELS}, "spec": pod("any", 12)["spec"]}}))
        rejections = 0
        while node_of(replica := cluster.bound(next_replica(cluster))) == "bad" and rejections < 10:
            reject(cluster, replica)
            rejections += 1
        assert (rejections, node_of(replica)) == (3, "good")
        admit(cluster, replica)
        note = cluster.event(bad, "NodeRejectsPods")["note"]
        assert "Node bad has rejected 3 new pods in a row" in note and "again in 30 s" in note

        cluster.api.patch(deployment, {"spec": {"replicas": 2}})
        second = next_replica(cluster)
        cluster.waits(second, "1 node(s) kept rejecting new pods")
        assert cluster.node_for(second) == "bad"


def test_rejections_that_are_not_in_a_row_are_forgiven(cluster):
    flaky = cluster.create(node("flaky", [16]))
    cluster.start_scheduler()
    for index, verdict in enumerate([reject, reject, admit, reject, reject, admit]):
        verdict(cluster, cluster.bound(cluster.create(pod(f"pod-{index}", 1))))
    cluster.settle()
    assert cluster.events(flaky, "NodeRejectsPods") == []
