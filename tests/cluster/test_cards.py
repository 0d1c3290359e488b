"""A share lives on one card, and is held for as long as its pod could be running."""

import json
import time

import pytest

from devcluster.objects import ALLOCATION, GPU_MEM, INVENTORY, card_uuid, container, node, pod

NO_CARD = f"Insufficient {GPU_MEM} on any one card"


def test_pods_that_name_aliyuns_schedulers_share_a_card(cluster):
    cluster.create(node("gpu-1", [15]))
    cluster.start_scheduler("--scheduler-name", "ack-co-scheduler", "--scheduler-name", "aliyun")
    three, five = cluster.create(pod("three", 3, scheduler="ack-co-scheduler"),
                                 pod("five", 5, scheduler="aliyun"))
    assert cluster.card_for(three) == cluster.card_for(five) == ("gpu-1", 0)

    eight = cluster.create(pod("eight", 8, scheduler="aliyun"))
    cluster.waits(eight, "the largest free share is 7")
    cluster.finish(three)
    assert cluster.card_for(eight) == ("gpu-1", 0)
    assert cluster.used() == [13]


def test_a_binding_carries_aliyuns_annotations_and_ours(cluster):
    started = time.time_ns()
    cluster.create(node("gpu-1", [15, 15]), pod("first", 14))
    cluster.start_scheduler()
    metadata = cluster.bound(cluster.create(pod("second", 3, annotations={"mine": "kept"})))["metadata"]

    annotations = metadata["annotations"]
    assert {
        "ALIYUN_COM_GPU_MEM_IDX": "1",
        "ALIYUN_COM_GPU_MEM_POD": "3",
        "ALIYUN_COM_GPU_MEM_DEV": "15",
        "ALIYUN_COM_GPU_MEM_ASSIGNED": "false",
        "mine": "kept",
    }.items() <= annotations.items()
    assert started <= int(annotations["ALIYUN_COM_GPU_MEM_ASSUME_TIME"]) <= time.time_ns()
    assert json.loads(annotations[ALLOCATION]) == {
        "version": 1, "podUID": metadata["uid"], "gpus": [{"index": 1, "units": 3}]}


def test_on_a_node_with_an_inventory_the_card_is_named_by_uuid(cluster):
    cluster.create(node("gpu-1", [2, 15], inventory=True))
    cluster.start_scheduler()
    annotations = cluster.bound(cluster.create(pod("three", 3)))["metadata"]["annotations"]
    assert json.loads(annotations[ALLOCATION])["gpus"] == [
        {"index": 1, "uuid": card_uuid("gpu-1", 1), "memoryMiB": 3072}]
    assert annotations["ALIYUN_COM_GPU_MEM_DEV"] == "15"


def test_free_memory_does_not_add_up_across_cards(cluster):
    cluster.create(node("gpu-1", [16, 16]), node("gpu-2", [16], unschedulable=True),
                   pod("a", 10), pod("b", 10))
    cluster.start_scheduler()
    assert cluster.waits(cluster.create(pod("eight", 8))) == (
        f"0/2 nodes are available: 1 {NO_CARD}, 1 node(s) were unschedulable. "
        "The pod needs 8 on one card; the largest free share is 6, on node gpu-1.")
    assert cluster.used() == [10, 10, 0]


def test_a_terminating_pod_holds_its_share_until_it_is_gone(cluster):
    _, leaving, staying = cluster.create(node("gpu-1", [16, 16]), pod("leaving", 12), pod("staying", 12))
    cluster.start_scheduler()
    card = cluster.card_for(leaving)
    cluster.bound(staying)
    cluster.api.delete(leaving, grace_seconds=600)

    eight = cluster.create(pod("eight", 8))
    cluster.waits(eight, "the largest free share is 4")
    cluster.api.delete(leaving)
    assert cluster.card_for(eight) == card


@pytest.mark.parametrize("phase", ["Succeeded", "Failed"])
def test_a_finished_pod_frees_its_share_without_being_deleted(cluster, phase):
    cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    first, second = cluster.create(pod("first", 16), pod("second", 16))
    cluster.bound(first)
    cluster.waits(second, NO_CARD)
    cluster.finish(first, phase)
    assert cluster.card_for(second) == ("gpu-1", 0)


def test_each_card_has_its_own_size(cluster):
    cluster.create(node("gpu-1", [44, 14], inventory=True))
    cluster.start_scheduler()
    forty, twenty, twelve = cluster.create(pod("forty", 40), pod("twenty", 20), pod("twelve", 12))
    assert cluster.card_for(forty) == ("gpu-1", 0)
    assert cluster.card_for(twelve) == ("gpu-1", 1)
    cluster.waits(twenty, NO_CARD)


def test_an_unhealthy_card_takes_no_pod_until_it_recovers(cluster):
    healthy = node("gpu-1", [16], inventory=True)
    inventory = healthy["metadata"]["annotations"][INVENTORY]
    cluster.create(node("gpu-1", [16], annotations={INVENTORY: inventory.replace("true", "false")}))
    cluster.start_scheduler()
    waiting = cluster.create(pod("four", 4))
    cluster.waits(waiting)
    cluster.api.patch(healthy, {"metadata": healthy["metadata"]})
    assert cluster.card_for(waiting) == ("gpu-1", 0)


def test_the_nodes_allocatable_caps_the_total(cluster):
    degraded = node("gpu-1", [16, 16])
    degraded["status"]["allocatable"] = degraded["status"]["capacity"] | {GPU_MEM: "20"}
    cluster.create(degraded)
    cluster.start_scheduler()
    first, second = cluster.create(pod("first", 12), pod("second", 12))
    cluster.bound(first)
    cluster.waits(second, f"Insufficient {GPU_MEM}")


def test_a_node_that_counts_in_mib_and_amounts_spelled_with_k(cluster):
    cluster.create(node("gpu-1", [16000, 16000]))
    cluster.start_scheduler()
    pods = cluster.create(*(pod(f"half-{i}", 8000) for i in range(4)))
    assert pods[0]["spec"]["containers"][0]["resources"]["limits"][GPU_MEM] == "8k"

    annotations = [cluster.bound(each)["metadata"]["annotations"] for each in pods]
    assert {(each["ALIYUN_COM_GPU_MEM_POD"], each["ALIYUN_COM_GPU_MEM_DEV"]) for each in annotations} == {
        ("8000", "16000")}
    assert cluster.used() == [16000, 16000]
    cluster.waits(cluster.create(pod("one-more", 1)), NO_CARD)


def sidecar(name, share):
    return container(name, share, restartPolicy="Always")


@pytest.mark.parametrize("inits, apps, booked", [
    pytest.param([container(f"init-{i}", 10) for i in range(3)], [container("app", 4)], 10,
                 id="init containers run one at a time"),
    pytest.param([], [container("one", 1), container("two", 2), container("none")], 3,
                 id="app containers add up"),
    pytest.param([sidecar("early", 1), container("init", 7), sidecar("late", 2)], [container("app", 3)], 8,
                 id="a sidecar runs beside later init containers"),
    pytest.param([sidecar("proxy", 2)], [container("app", 3)], 5, id="a sidecar runs beside the app"),
    pytest.param([container("init", 6)], [container("app")], 6, id="only an init container asks"),
])
def test_containers_are_booked_as_kubernetes_adds_them(cluster, inits, apps, booked):
    cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    placed = cluster.bound(cluster.create(pod("several", initContainers=inits, containers=apps)))
    assert json.loads(placed["metadata"]["annotations"][ALLOCATION])["gpus"] == [
        {"index": 0, "units": booked}]
    cluster.waits(cluster.create(pod("whole", 16)), f"the largest free share is {16 - booked},")
    assert cluster.used() == [booked]


@pytest.mark.parametrize("inventory", [
    "not json",
    "[" * 100_000,
    '{"version": 2, "gpus": []}',
    '{"version": 1, "gpus": [{"index": 0, "uuid": "GPU-0", "memoryMiB": -1, "healthy": true}]}',
], ids=["not JSON", "nested without end", "unknown version", "negative size"])
def test_a_bad_inventory_costs_only_its_node(cluster, inventory):
    bad, _ = cluster.create(node("bad", [16], annotations={INVENTORY: inventory}), node("good", [16]))
    cluster.start_scheduler()
    first, second = cluster.create(pod("first", 10), pod("second", 10))
    assert cluster.node_for(first) == "good"
    cluster.waits(second, "inventory")

    cluster.api.patch(bad, {"metadata": {"annotations": {INVENTORY: None}}})
    assert cluster.node_for(second) == "bad"
