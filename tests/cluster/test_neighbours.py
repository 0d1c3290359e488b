"""Beside the rest of a real control plane: kube-scheduler and the controllers."""

import pytest
import yaml

from devcluster.api import PODS
from devcluster.components import start_controller_manager, start_kube_scheduler
from devcluster.objects import node, pod, resource
from devcluster.pods import node_of
from devcluster.project import ROOT
from devcluster.recount import holds_share
from devcluster.waiting import wait_for

LEASES = "/apis/coordination.k8s.io/v1/leases"


def test_it_and_kube_scheduler_each_keep_to_their_own_pods(cluster):
    _, theirs = cluster.create(node("gpu-1", [16], allocatable={"cpu": 4}),
                               pod("theirs", limits={"cpu": 3}, scheduler="default-scheduler"))
    scheduler = cluster.start_scheduler()
    cluster.settle()
    assert cluster.api.read(theirs) == theirs

    with start_kube_scheduler(cluster.plane):
        ours = cluster.create(pod("ours", 4))
        assert cluster.event(theirs, "Scheduled")["reportingController"] == "default-scheduler"
        assert cluster.event(ours, "Scheduled")["reportingController"] == "gpushare-scheduler"
        cluster.waits(cluster.create(pod("hungry", 4, limits={"cpu": 2})), "Insufficient cpu")
        assert cluster.api.items(LEASES, labelSelector="!apiserver.kubernetes.io/identity") == []

        scheduler.terminate()
        orphan, later = cluster.create(pod("orphan", 4), pod("later", scheduler="default-scheduler"))
        cluster.bound(later)
        assert cluster.api.read(orphan) == orphan


@pytest.fixture
def controllers(cluster):
    with start_controller_manager(cluster.plane, ["job", "deployment", "replicaset"]):
        yield
    for group, plural in (("batch", "jobs"), ("apps", "deployments"), ("apps", "replicasets")):
        cluster.api.delete_all(f"/apis/{group}/v1/namespaces/default/{plural}")
    for each in cluster.api.items(PODS):
        cluster.api.patch(each, {"metadata": {"finalizers": None}})


def template(share, **spec):
    return {"metadata": {"labels": {"app": "model"}}, "spec": pod("any", share, **spec)["spec"]}


def wait_for_pods(cluster, holding, waiting):
    """Waits for exactly so many pods that hold a share and so many unbound. Returns the former."""
    def holders():
        pods = cluster.api.items(PODS)
        found = list(filter(holds_share, pods))
        unbound = [each for each in pods if not node_of(each)]
        return found if (len(found), len(unbound)) == (holding, waiting) else None

    return wait_for(holders, f"{holding} pods with a share and {waiting} unbound")


def test_a_job_runs_to_completion_two_pods_at_a_time(cluster, controllers):
    cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    job = cluster.create(resource("batch/v1", "Job", "train", "default", spec={
        "completions": 4, "parallelism": 4, "template": template(7, restartPolicy="Never")}))
    for waiting in (2, 0):
        running = wait_for_pods(cluster, holding=2, waiting=waiting)
        assert cluster.used() == [14]
        for each in running:
            cluster.finish(each)
    wait_for(lambda: cluster.api.read(job)["status"].get("completionTime"), "the Job to complete")


def test_a_deployment_fills_the_cards_and_replaces_a_lost_pod(cluster, controllers):
    cluster.create(node("gpu-1", [16, 16]))
    cluster.start_scheduler()
    cluster.create(resource("apps/v1", "Deployment", "serve", "default", spec={
        "replicas": 5, "selector": {"matchLabels": {"app": "model"}}, "template": template(8)}))
    lost, *_ = wait_for_pods(cluster, holding=4, waiting=1)
    cluster.api.delete(lost)
    wait_for_pods(cluster, holding=4, waiting=1)
    assert cluster.used() == [16, 16]


def test_the_shipped_examples_get_cards_on_a_tainted_node(cluster, controllers):
    cluster.create(node("gpu-1", [80], taints=[{"key": "sku", "value": "gpu", "effect": "NoSchedule"}]))
    cluster.start_scheduler()
    examples = ROOT / "manifests" / "examples"
    cluster.plane.kubectl("apply", "-f", examples)
    specs = [yaml.safe_load(path.read_text())["spec"] for path in examples.glob("*.yaml")]
    wait_for_pods(cluster, holding=sum(each.get("replicas", each.get("parallelism", 1)) for each in specs),
                  waiting=0)
