"""What a pod is charged beyond its containers' requests: overhead, its own requests, and a resize."""

import pytest

from devcluster import programs
from devcluster.objects import container, node, pod, resource
from placement import placed

NO_CPU = "1 Insufficient cpu"

needs_1_34 = pytest.mark.skipif(programs.DEFAULT_VERSION.removeprefix("v") < "1.34",
                                reason="older API servers drop these fields")


@pytest.fixture(autouse=True)
def node_of_four_cpus(cluster):
    cluster.create(node("gpu-1", [16], allocatable={"cpu": 4}))
    cluster.start_scheduler()


def cpus(amount):
    return {"requests": {"cpu": str(amount)}}


def asking(amount):
    return [container(resources=cpus(amount))]


def assert_is_charged_three_cpus(cluster, **spec):
    """Both when it is placed and while it runs."""
    holder, charged = cluster.create(placed("holder", "gpu-1", containers=asking("1001m")),
                                     pod("charged", **spec))
    cluster.waits(charged, NO_CPU)
    cluster.api.delete(holder)
    cluster.bound(charged)
    cluster.waits(cluster.create(pod("too-much", containers=asking("1001m"))), NO_CPU)
    cluster.bound(cluster.create(pod("the-rest", containers=asking(1))))


def test_the_runtimes_overhead_is_added(cluster):
    cluster.create(resource("node.k8s.io/v1", "RuntimeClass", "sandbox", handler="sandbox",
                            overhead={"podFixed": {"cpu": "2"}}))
    assert_is_charged_three_cpus(cluster, containers=asking(1), runtimeClassName="sandbox")


@needs_1_34
def test_pod_level_requests_replace_the_containers(cluster):
    assert_is_charged_three_cpus(cluster, containers=asking(1), resources=cpus(3))


def report_running_with(cluster, target, amount, *conditions):
    """As the kubelet does."""
    status = {"name": "main", "resources": cpus(amount), "allocatedResources": cpus(amount)["requests"]}
    cluster.api.patch(target, {"status": {
        "phase": "Running", "conditions": conditions,
        "containerStatuses": [status | {"state": {"running": {}}}]}}, "status")


def start_resize(cluster, old, new):
    resized = cluster.create(placed("resized", "gpu-1", containers=asking(old)))
    report_running_with(cluster, resized, old)
    cluster.api.patch(resized, {"spec": {"containers": asking(new)}}, "resize")
    return resized


@needs_1_34
def test_a_pod_that_shrinks_frees_its_cpu_once_the_kubelet_has_shrunk_it(cluster):
    resized = start_resize(cluster, old=3, new=1)
    waiting = cluster.create(pod("waiting", containers=asking(2)))
    cluster.waits(waiting, NO_CPU)
    report_running_with(cluster, resized, 1)
    cluster.bound(waiting)


@needs_1_34
def test_a_pod_that_grows_is_charged_at_once_unless_the_kubelet_finds_that_infeasible(cluster):
    resized = start_resize(cluster, old=1, new=3)
    waiting = cluster.create(pod("waiting", containers=asking(2)))
    cluster.waits(waiting, NO_CPU)
    report_running_with(cluster, resized, 1,
                        {"type": "PodResizePending", "status": "True", "reason": "Infeasible"})
    cluster.bound(waiting)
