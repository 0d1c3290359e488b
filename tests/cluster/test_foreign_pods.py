"""Pods that another scheduler placed are counted, so a cluster can switch over while they run."""

import json

import pytest

from devcluster.objects import ALLOCATION, card_uuid, node, pod

ALIYUN_INDEX = "ALIYUN_COM_GPU_MEM_IDX"
ACK_ALLOCATION = "scheduler.framework.gpushare.allocation"


def foreign(share=0, **fields):
    return pod("foreign", share, scheduler="default-scheduler", nodeName="gpu-1", **fields)


def ack(card, units=10):
    return {ACK_ALLOCATION: json.dumps({"0": {str(card): units}})}


def ours(pod_uid, **gpu):
    return {ALLOCATION: json.dumps({"version": 1, "podUID": pod_uid, "gpus": [gpu]})}


def test_its_cpu_is_counted_until_it_finishes(cluster):
    _, placed = cluster.create(node("gpu-1", [16], allocatable={"cpu": 4}), foreign(limits={"cpu": 3}))
    cluster.start_scheduler()
    waiting = cluster.create(pod("ours", 1, limits={"cpu": 2}))
    cluster.waits(waiting, "Insufficient cpu")
    cluster.finish(placed)
    cluster.bound(waiting)


@pytest.mark.parametrize("taken", [0, 1])
@pytest.mark.parametrize("annotations", [
    pytest.param(lambda card: {ALIYUN_INDEX: str(card)}, id="Aliyun's index"),
    pytest.param(ack, id="ACK's JSON"),
    pytest.param(lambda card: ack(card) | {ALIYUN_INDEX: str(1 - card)}, id="ACK's JSON before the index"),
    pytest.param(lambda card: {ACK_ALLOCATION: "{", ALIYUN_INDEX: str(card)}, id="the index after bad JSON"),
    pytest.param(lambda card: ack(card, units=1) | {"ALIYUN_COM_GPU_MEM_POD": "1"},
                 id="the amount from the spec"),
])
def test_its_card_is_read_from_its_annotations(cluster, annotations, taken):
    cluster.create(node("gpu-1", [16, 16]), foreign(10, annotations=annotations(taken)))
    cluster.start_scheduler()
    assert cluster.card_for(cluster.create(pod("twelve", 12))) == ("gpu-1", 1 - taken)
    assert cluster.card_for(cluster.create(pod("six", 6))) == ("gpu-1", taken)


def test_our_annotation_comes_first_and_its_uuid_before_its_index(cluster):
    _, placed = cluster.create(node("gpu-1", [16, 16], inventory=True), foreign(10, annotations=ack(1)))
    record = ours(placed["metadata"]["uid"], index=1, uuid=card_uuid("gpu-1", 0), memoryMiB=10240)
    cluster.plane.unchecked.patch(placed, {"metadata": {"annotations": record}})
    cluster.start_scheduler()
    assert cluster.card_for(cluster.create(pod("twelve", 12))) == ("gpu-1", 1)


@pytest.mark.parametrize("annotations", [
    pytest.param({}, id="no annotation"),
    pytest.param({ALIYUN_INDEX: "7"}, id="no such card"),
    pytest.param({ALIYUN_INDEX: "-1"}, id="negative"),
    pytest.param({ALIYUN_INDEX: "first"}, id="not a number"),
    pytest.param(ours("another-pod", index=0, units=10) | {ALIYUN_INDEX: "0"}, id="copied from another pod"),
])
def test_a_share_on_an_unknown_card_counts_against_every_card(cluster, annotations):
    cluster.create(node("gpu-1", [16, 16]), foreign(10, annotations=annotations))
    cluster.start_scheduler()
    cluster.waits(cluster.create(pod("seven", 7)), "the largest free share is 6,")
    cluster.bound(cluster.create(pod("six", 6)))


def test_a_card_that_becomes_known_frees_the_others(cluster):
    _, placed = cluster.create(node("gpu-1", [16, 16]), foreign(10))
    cluster.start_scheduler()
    waiting = cluster.create(pod("twelve", 12))
    cluster.waits(waiting)
    cluster.plane.unchecked.patch(placed, {"metadata": {"annotations": {ALIYUN_INDEX: "0"}}})
    assert cluster.card_for(waiting) == ("gpu-1", 1)


def test_an_oversold_card_has_no_room(cluster):
    cluster.create(node("gpu-1", [16, 16]), foreign(20, annotations={ALIYUN_INDEX: "0"}))
    cluster.start_scheduler()
    assert cluster.card_for(cluster.create(pod("one", 1))) == ("gpu-1", 1)


def test_the_annotations_of_a_copied_manifest_are_ignored_and_overwritten(cluster):
    stale = ours("the-original", index=0, units=12) | ack(0, units=12) | {
        ALIYUN_INDEX: "0", "ALIYUN_COM_GPU_MEM_ASSIGNED": "true"}
    *_, copy = cluster.create(node("gpu-1", [16, 16]), foreign(10, annotations={ALIYUN_INDEX: "0"}),
                              pod("copy", 12, annotations=stale))
    cluster.start_scheduler()
    assert cluster.card_for(copy) == ("gpu-1", 1)

    annotations = cluster.bound(copy)["metadata"]["annotations"]
    assert (annotations[ALIYUN_INDEX], annotations["ALIYUN_COM_GPU_MEM_ASSIGNED"]) == ("1", "false")
    # Aliyun's inspector prefers ACK's JSON to the index, unless it is empty.
    assert json.loads(annotations[ACK_ALLOCATION] or "{}") in ({}, {"0": {"1": 12}})
