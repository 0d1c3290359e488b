"""Each of Kubernetes' rules that is supported: it refuses in kube-scheduler's words, and lets go."""

import pytest

from devcluster.constraints import expression, node_term as term, on_nodes
from devcluster.objects import container, node, pod, resource

NO_MATCH = "1 node(s) didn't match Pod's node affinity/selector"


@pytest.mark.parametrize("offered, wanted, refusal", [
    ({"cpu": "1500m"}, {"cpu": "0.8"}, "Insufficient cpu"),
    ({"memory": "3Gi"}, {"memory": "2G"}, "Insufficient memory"),
    ({"ephemeral-storage": "10Gi"}, {"ephemeral-storage": "6Gi"}, "Insufficient ephemeral-storage"),
    ({"hugepages-2Mi": "6Mi"}, {"hugepages-2Mi": "4Mi", "cpu": 1}, "Insufficient hugepages-2Mi"),
    ({"example.test/nic": 1}, {"example.test/nic": 1}, "Insufficient example.test/nic"),
    ({"pods": 1}, {}, "Too many pods"),
], ids=["cpu", "memory", "storage", "huge pages", "extended", "pod count"])
def test_every_resource_is_counted(cluster, offered, wanted, refusal):
    cluster.create(node("gpu-1", [16], allocatable=offered))
    cluster.start_scheduler()
    first, second = cluster.create(pod("first", 1, limits=wanted), pod("second", 1, limits=wanted))
    cluster.bound(first)
    cluster.waits(second, f"0/1 nodes are available: 1 {refusal}.")
    cluster.api.delete(first)
    cluster.bound(second)


def test_a_resource_that_the_node_lacks_is_insufficient(cluster):
    cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    cluster.waits(cluster.create(pod("fpga", 1, limits={"example.test/fpga": 1, "cpu": 65})),
                  "1 Insufficient cpu, 1 Insufficient example.test/fpga.")


def test_a_runtimes_overhead_is_counted(cluster):
    sandbox = resource("node.k8s.io/v1", "RuntimeClass", "sandbox", handler="kata",
                       overhead={"podFixed": {"cpu": "1"}})
    cluster.create(node("gpu-1", [16], allocatable={"cpu": 2}), sandbox)
    cluster.start_scheduler()
    cluster.waits(cluster.create(pod("boxed", 1, limits={"cpu": 2}, runtimeClassName="sandbox")),
                  "Insufficient cpu")


def test_a_cordoned_node_takes_only_pods_that_tolerate_it(cluster):
    cluster.create(node("gpu-1", [16], unschedulable=True))
    cluster.start_scheduler()
    toleration = {"key": "node.kubernetes.io/unschedulable", "operator": "Exists"}
    plain, tolerant = cluster.create(pod("plain", 1), pod("tolerant", 1, tolerations=[toleration]))
    cluster.bound(tolerant)
    cluster.waits(plain, "1 node(s) were unschedulable")
    cluster.plane.kubectl("uncordon", "gpu-1")
    cluster.bound(plain)


@pytest.mark.parametrize("effect", ["NoSchedule", "NoExecute"])
def test_a_taint_bars_a_pod_until_it_is_tolerated_or_removed(cluster, effect):
    taint = {"key": "sku", "value": "gpu", "effect": effect}
    tainted = cluster.create(node("gpu-1", [16], taints=[taint]))
    cluster.start_scheduler()
    plain = cluster.create(pod("plain", 1))
    mistaken = cluster.create(pod("mistaken", 1, tolerations=[taint | {"value": "cpu"}]))
    cluster.waits(plain, "1 node(s) had untolerated taint")
    cluster.waits(mistaken, "1 node(s) had untolerated taint")

    cluster.api.patch(mistaken, {"spec": {"tolerations": [*mistaken["spec"]["tolerations"], taint]}})
    cluster.bound(mistaken)
    cluster.still_waits(plain)
    cluster.api.patch(tainted, {"spec": {"taints": None}})
    cluster.bound(plain)


def test_a_prefer_no_schedule_taint_bars_nothing(cluster):
    cluster.create(node("gpu-1", [16], taints=[{"key": "old", "effect": "PreferNoSchedule"}]))
    cluster.start_scheduler()
    assert cluster.node_for(cluster.create(pod("plain", 1))) == "gpu-1"


def test_a_node_selector_waits_for_its_label(cluster):
    unlabelled = cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    picky = cluster.create(pod("picky", 1, nodeSelector={"model": "a100"}))
    cluster.waits(picky, NO_MATCH)
    cluster.api.patch(unlabelled, {"metadata": {"labels": {"model": "a100"}}})
    cluster.bound(picky)


def test_required_node_affinity(cluster):
    cluster.create(node("bare", [16]), node("t4", [16], labels={"model": "t4", "cores": "40"}),
                   node("a100", [16], labels={"model": "a100", "cores": "108"}))
    cluster.start_scheduler()
    cases = {
        "in": ([term(expression("model", "In", "t4", "v100"))], "t4"),
        "not-in": ([term(expression("model", "NotIn", "t4", "a100"))], "bare"),
        "does-not-exist": ([term(expression("model", "DoesNotExist"))], "bare"),
        "greater": ([term(expression("cores", "Gt", "40"))], "a100"),
        "less": ([term(expression("cores", "Lt", "108"))], "t4"),
        "both": ([term(expression("model", "Exists"), expression("model", "NotIn", "a100"))], "t4"),
        "either": ([term(expression("model", "In", "h100")), term(expression("model", "In", "t4"))], "t4"),
        "by-name": ([{"matchFields": [expression("metadata.name", "In", "bare")]}], "bare"),
    }
    placed = {name: cluster.node_for(cluster.create(pod(name, 1, affinity=on_nodes(*terms))))
              for name, (terms, _) in cases.items()}
    assert placed == {name: expected for name, (_, expected) in cases.items()}

    cluster.waits(cluster.create(pod("empty-term", 1, affinity=on_nodes({}))),
                  "3 node(s) didn't match Pod's node affinity/selector")


def listening(name, **port):
    return pod(name, containers=[container(share=1, ports=[{"containerPort": 80, "hostPort": 8080, **port}])])


def test_a_host_port_is_taken_once_per_protocol_and_address(cluster):
    cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    first, other_address, other_protocol = cluster.create(
        listening("first", hostIP="192.0.2.1"), listening("other-address", hostIP="192.0.2.2"),
        listening("other-protocol", protocol="UDP"))
    for each in (first, other_address, other_protocol):
        cluster.bound(each)
    every_address = cluster.create(listening("every-address"))
    cluster.waits(every_address, "1 node(s) didn't have free ports for the requested pod ports")
    cluster.api.delete(first)
    cluster.api.delete(other_address)
    cluster.bound(every_address)
