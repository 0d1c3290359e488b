"""A ResourcePolicy fills its units in order and empties them in reverse. Its CRD is optional."""

from collections import Counter

import pytest

from cluster import logged_errors
from devcluster import manifests
from devcluster.api import PODS
from devcluster.components import start_controller_manager
from devcluster.objects import node, pod, resource
from devcluster.pods import node_of
from devcluster.waiting import wait_for

COST = "controller.kubernetes.io/pod-deletion-cost"
CRD = {"resourcePolicy": {"installCRD": True}}
VERSION = "scheduling.alibabacloud.com/v1alpha1"
WEB = {"app": "web"}
POOL_A = {"nodeSelector": {"pool": "a"}}
POOL_B = {"nodeSelector": {"pool": "b"}}


@pytest.fixture(autouse=True)
def pools(cluster):
    cluster.create(node("a", [16], labels={"pool": "a"}), node("b", [16], labels={"pool": "b"}))


def create_policy(cluster, *units):
    wait_for(lambda: cluster.api.answers(f"/apis/{VERSION}/resourcepolicies"), "the CRD to be served")
    return cluster.create(
        resource(VERSION, "ResourcePolicy", "tiers", "default", spec={"selector": WEB, "units": list(units)}))


def wait_for_replicas(cluster, expected):
    """`expected` counts the pods that stay, by their node and deletion cost."""
    def count():
        return Counter((node_of(each), each["metadata"].get("annotations", {}).get(COST))
                       for each in cluster.api.items(PODS, labelSelector="app=web")
                       if "deletionTimestamp" not in each["metadata"])

    wait_for(lambda: count() == expected, f"the replicas to be {expected}")


def test_three_and_two_of_five_replicas_and_scaling_down_empties_the_second_pool(cluster):
    def scale(replicas, expected):
        cluster.api.patch(deployment, {"spec": {"replicas": replicas}})
        wait_for_replicas(cluster, expected)

    three_and_two = {("a", None): 3, ("b", "-1"): 2}
    with (manifests.configured(cluster.plane, CRD),
          start_controller_manager(cluster.plane, ["deployment", "replicaset"])):
        create_policy(cluster, POOL_A | {"max": 3}, POOL_B)
        deployment = cluster.create(resource("apps/v1", "Deployment", "web", "default", spec={
            "selector": {"matchLabels": WEB},
            "template": {"metadata": {"labels": WEB}, "spec": pod("web", 2)["spec"]}}))
        scale(5, {(None, None): 5})
        scheduler = cluster.start_scheduler()
        wait_for_replicas(cluster, three_and_two)

        # Left to itself, a ReplicaSet would begin where its pods are most crowded.
        scale(3, {("a", None): 3})

        scale(2, {("a", None): 2})
        scheduler.kill()
        scale(5, {("a", None): 2, (None, None): 3})
        cluster.start_scheduler()
        wait_for_replicas(cluster, three_and_two)


def test_the_crd_may_arrive_and_go_while_the_scheduler_runs(cluster):
    scheduler = cluster.start_scheduler()
    cluster.bound(cluster.create(pod("before", 2, labels=WEB, **POOL_B)))
    assert scheduler.metrics().total("gpushare_api_errors_total") == 0
    assert logged_errors(scheduler) == []

    with manifests.configured(cluster.plane, CRD):
        policy = create_policy(cluster, POOL_A, POOL_B | {"max": 1}, {"resource": "eci"})
        assert "eci" in cluster.event(policy, "UnitSkipped")["note"]
        wait_for_replicas(cluster, {("b", "-1"): 1})
        cluster.waits(cluster.create(pod("during", 2, labels=WEB, **POOL_B)), "at its cap")

    wait_for_replicas(cluster, {("b", None): 2})
    wait_for(lambda: scheduler.log().count("going on without resourcepolicies") == 2, "it to notice")
    cluster.bound(cluster.create(pod("after", 2)))
