"""Shares of several cards, fine shares and whole cards, from one ledger."""

import json

import pytest

from devcluster.errors import ClusterError
from devcluster.objects import (ALLOCATION, FINE_MEMORY, GPU_COUNT, GPU_MEM, WHOLE_GPU, card_uuid, fine,
                                node, pod, resource, served_node, whole)
from devcluster.pods import cards_of
from devcluster.waiting import wait_for
from placement import new_namespace


def over_two_cards(name, each, **fields):
    return pod(name, 2 * each, labels={GPU_COUNT: "2"}, **fields)


def recorded(bound):
    return json.loads(bound["metadata"]["annotations"][ALLOCATION])["gpus"]


def test_q4_several_cards_are_distinct_and_all_or_nothing(cluster):
    cluster.create(node("gpu-1", [16, 16], inventory=True))
    cluster.start_scheduler()
    first, second = cluster.create(over_two_cards("a", 5), over_two_cards("b", 12))
    assert recorded(cluster.bound(first)) == [
        {"index": card, "uuid": card_uuid("gpu-1", card), "memoryMiB": 5120} for card in (0, 1)]
    cluster.waits(second, "needs 12 on each of 2 cards; the largest free share on so many is 11")
    assert cluster.used() == [5, 5]
    cluster.waits(cluster.create(pod("odd", 7, labels={GPU_COUNT: "2"}), checked=False), "does not divide")
    cluster.finish(first)
    assert cards_of(cluster.bound(second)) == [0, 1]


@pytest.mark.parametrize("name, limit, over", [
    (GPU_MEM, "8", over_two_cards("pod", 5)),
    (FINE_MEMORY, "8Gi", fine("pod", "10Gi", 2)),
    (WHOLE_GPU, "1", whole("pod", 2)),
], ids=["q5", "fine", "whole"])
def test_a_quota_is_charged_the_pods_total(cluster, name, limit, over):
    namespace = "quota-" + name.partition(".")[0]
    new_namespace(cluster, namespace)
    hard = {f"requests.{name}": limit}
    quota = cluster.create(resource("v1", "ResourceQuota", "gpu", namespace, spec={"hard": hard}))
    cluster.api.patch(quota, {"status": {"hard": hard, "used": {f"requests.{name}": "0"}}}, "status")
    over["metadata"]["namespace"] = namespace

    def is_refused():
        try:
            cluster.api.delete(cluster.create(over))
        except ClusterError as error:
            return "exceeded quota" in str(error)

    wait_for(is_refused, "the quota to refuse the pod")


def test_s6_a_whole_card_is_never_also_shared(cluster):
    cluster.create(served_node("gpu-1", [16, 16]))
    cluster.start_scheduler()
    assert recorded(cluster.bound(cluster.create(whole("whole")))) == [
        {"index": 0, "uuid": card_uuid("gpu-1", 0), "memoryMiB": 16384}]
    first, second = cluster.create(pod("first", 10), pod("second", 10))
    assert cluster.card_for(first) == ("gpu-1", 1)
    cluster.waits(second, "the largest free share is 6")
    cluster.waits(cluster.create(whole("another")), f"Insufficient {WHOLE_GPU}")


def test_fine_shares_fill_a_card_beside_gibibytes_also_after_a_restart(cluster):
    cluster.create(served_node("gpu-1", [16]))
    scheduler = cluster.start_scheduler()
    for each in cluster.create(pod("units", 14), fine("fine", "1500Mi")):
        assert cluster.card_for(each) == ("gpu-1", 0)
    scheduler.kill()
    cluster.start_scheduler()
    cluster.waits(cluster.create(fine("over", "549Mi")),
                  "needs 549Mi on one card; the largest free share is 548Mi")
    last = cluster.bound(cluster.create(fine("last", "548Mi")))
    assert [gpu["memoryMiB"] for gpu in recorded(last)] == [548]


def test_a_mended_annotation_frees_a_waiting_pod(cluster):
    cluster.create(node("gpu-1", [16, 80], inventory=True))
    cluster.start_scheduler()
    picky = cluster.create(pod("picky", 1, annotations={"gpushare.dev/models": "H100"}))
    cluster.waits(picky, "no card of a model that the pod accepts")
    cluster.api.patch(picky, {"metadata": {"annotations": {"gpushare.dev/models": "H100, example 80"}}})
    assert cluster.card_for(picky) == ("gpu-1", 1)


def test_replicas_that_ask_for_it_get_separate_cards(cluster):
    cluster.create(node("gpu-1", [16, 16]))
    cluster.start_scheduler()
    separate = {"gpushare.dev/separate-cards": "true"}
    replicas = [pod(f"web-{index}", 1, annotations=separate) for index in range(3)]
    for replica in replicas:
        replica["metadata"]["ownerReferences"] = [
            {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "web", "uid": "1", "controller": True}]
    *placed, third = cluster.create(*replicas)
    assert [cluster.card_for(each) for each in placed] == [("gpu-1", 0), ("gpu-1", 1)]
    cluster.waits(third, "a replica of the pod on the cards with room")


def test_pods_of_several_cards_keep_to_an_island(cluster):
    cluster.create(served_node("gpu-1", [16] * 8, islands=[0, 1] * 4))
    cluster.start_scheduler()
    pods = cluster.create(whole("two", 2), over_two_cards("shared", 9), whole("four", 4))
    assert [cards_of(cluster.bound(each)) for each in pods] == [[0, 2], [4, 6], [1, 3, 5, 7]]
