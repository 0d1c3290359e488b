"""Which node and which card a pod gets when it has the choice."""

import pytest

from devcluster.objects import node, pod


def place_in_turn(cluster, shares):
    return [cluster.card_for(cluster.create(pod(f"pod-{i}", share))) for i, share in enumerate(shares)]


@pytest.mark.parametrize("arguments", [[], ["--policy", "binpack"]], ids=["by default", "by flag"])
def test_binpack_fills_a_card_and_then_its_node(cluster, arguments):
    cluster.create(node("gpu-1", [16, 16]), node("gpu-2", [16, 16]))
    cluster.start_scheduler(*arguments)
    places = place_in_turn(cluster, [8, 8, 8, 8])
    assert places[0] == places[1] != places[2] == places[3]
    assert len({node_name for node_name, _ in places}) == 1


def test_binpack_takes_the_tightest_card_that_fits(cluster):
    cluster.create(node("gpu-1", [16, 16, 16]))
    cluster.start_scheduler("--policy", "binpack")
    _, tight, _, small = place_in_turn(cluster, [9, 12, 14, 3])
    assert small == tight


def test_spread_uses_every_node_and_then_every_card(cluster):
    cluster.create(node("gpu-1", [16, 16]), node("gpu-2", [16, 16]))
    cluster.start_scheduler("--policy", "spread")
    first, second, *_ = place_in_turn(cluster, [2, 2, 2, 2])
    assert first[0] != second[0]
    assert cluster.used() == [2, 2, 2, 2]


@pytest.mark.parametrize("policy", ["binpack", "spread"])
def test_pods_without_a_share_keep_off_gpu_nodes_while_they_can(cluster, policy):
    cluster.create(node("a-gpu", [16]), node("m-plain", allocatable={"cpu": 2}), node("z-gpu", [16]))
    cluster.start_scheduler("--policy", policy)
    pods = [cluster.bound(cluster.create(pod(f"web-{i}", limits={"cpu": 1}))) for i in range(3)]

    assert [each["spec"]["nodeName"][2:] for each in pods] == ["plain", "plain", "gpu"]
    assert [each["metadata"].get("annotations") for each in pods] == [None] * 3
