"""Volumes, with the real volume controllers. The tests play the provisioner."""

import pytest

from devcluster.components import start_controller_manager
from devcluster.constraints import ZONE, expression, node_term
from devcluster.objects import node, pod
from devcluster.pods import node_of
from devcluster.storage import (
    DRIVER, NO_PROVISIONER, SELECTED_NODE, attachment, claim, claim_reference, claimed, csi_driver, csi_node,
    ephemeral, storage_capacity, storage_class, volume)
from devcluster.waiting import wait_for
from placement import placed, relabel, zone_of, zoned

WAITING = "WaitingForVolumes"
NO_VOLUME = "node(s) didn't find available persistent volumes to bind"


@pytest.fixture(scope="module", autouse=True)
def volume_controllers(plane):
    with start_controller_manager(plane, ["persistentvolume-binder", "ephemeral-volume"]):
        yield


def in_zone(zone):
    return node_term(expression(ZONE, "In", zone))


def using(claim_name, share=4, name="server", **fields):
    return pod(name, share, volumes=[claimed(claim_name)], **fields)


def wait_for_phase(cluster, target, phase):
    wait_for(lambda: cluster.api.read(target)["status"]["phase"] == phase, f"the phase {phase}")


def offer(cluster, *volumes):
    for each in volumes:
        wait_for_phase(cluster, cluster.create(each), "Available")


def bound_claim(cluster, name, mode="ReadWriteOnce", **fields):
    made = cluster.create(claim(name, accessModes=[mode]))
    cluster.create(volume(name, accessModes=[mode], claimRef=claim_reference(made), **fields))
    wait_for_phase(cluster, made, "Bound")


def volume_of(cluster, target):
    return cluster.api.read(target)["spec"].get("volumeName")


def selected_node(cluster, target):
    return wait_for(lambda: cluster.api.read(target)["metadata"].get("annotations", {}).get(SELECTED_NODE),
                    "a node to be selected for the claim")


def provision(cluster, target):
    """Makes a disk in the zone of the node that the scheduler has selected. Returns that node."""
    chosen = selected_node(cluster, target)
    current = cluster.api.read(target)
    cluster.create(volume(f"pvc-{current['metadata']['uid']}", current["spec"]["storageClassName"],
                          reachable_from=in_zone(zone_of(chosen)), claimRef=claim_reference(current)))
    return chosen


def refuse_node(cluster, target):
    cluster.api.patch(target, {"metadata": {"annotations": {SELECTED_NODE: None}}})


@pytest.mark.parametrize("confinement, refusal", [
    ({"reachable_from": in_zone("b")}, "node(s) didn't match PersistentVolume's node affinity"),
    ({"labels": {ZONE: "b__c"}}, "node(s) had no available volume zone"),
], ids=["node affinity", "zone label"])
def test_a_pod_goes_only_where_its_bound_volume_is(cluster, confinement, refusal):
    _, moved = cluster.create(zoned("a-1"), zoned("a-2"))
    bound_claim(cluster, "model", **confinement)
    cluster.start_scheduler()
    server = cluster.create(using("model"))
    cluster.waits(server, f"0/2 nodes are available: 2 {refusal}.")
    relabel(cluster, moved, {ZONE: "b"})
    assert cluster.node_for(server) == "a-2"


def test_a_pod_waits_for_its_claim_to_exist_and_be_bound_and_holds_no_card_meanwhile(cluster):
    cluster.create(zoned("a-1"))
    cluster.start_scheduler()
    server = cluster.create(using("model", 16))
    cluster.waits(server, '0/1 nodes are available: persistentvolumeclaim "model" not found.')
    unbound = cluster.create(claim("model"))
    cluster.waits(server, "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims.")
    cluster.finish(cluster.bound(cluster.create(pod("other", 16))))
    cluster.create(volume("disk", claimRef=claim_reference(unbound)))
    cluster.bound(server)


def test_a_pre_made_volume_is_chosen_together_with_a_card(cluster):
    *_, model = cluster.create(
        zoned("a-1"), zoned("b-1"), zoned("c-1"), placed("filler", "b-1", 16),
        storage_class("local", NO_PROVISIONER), claim("model", "local", 2))
    offer(cluster, *(volume(name, "local", gib, reachable_from=in_zone(zone)) for name, gib, zone in (
        ("too-small", 1, "a"), ("no-card", 2, "b"), ("large", 9, "c"), ("snug", 3, "c"))))
    cluster.start_scheduler()
    assert cluster.card_for(cluster.create(using("model"))) == ("c-1", 0)
    assert volume_of(cluster, model) == "snug"


def test_a_burst_gets_each_pre_made_volume_once_and_the_rest_waits_for_another(cluster):
    cluster.create(zoned("a-1"), storage_class("local", NO_PROVISIONER))
    offer(cluster, volume("disk-0", "local"), volume("disk-1", "local"))
    claims = cluster.create(*(claim(f"model-{index}", "local") for index in range(3)))
    *served, last = cluster.create(*(using(f"model-{index}", name=f"server-{index}") for index in range(3)))
    cluster.start_scheduler()
    for each in served:
        cluster.bound(each)
    cluster.waits(last, NO_VOLUME)
    cluster.create(volume("disk-2", "local"))
    cluster.bound(last)
    assert sorted(volume_of(cluster, each) for each in claims) == ["disk-0", "disk-1", "disk-2"]


@pytest.fixture
def model(cluster):
    """A claim whose volume is made only when a node has been chosen, as on Azure's default classes."""
    return cluster.create(storage_class("managed"), claim("model", "managed"))[1]


def test_a_pod_holds_its_card_while_its_volume_is_made_and_holds_up_no_other(cluster, model):
    cluster.create(zoned("a-1"))
    cluster.start_scheduler()
    server = cluster.create(using("model", 12))
    cluster.waits(server, reason=WAITING)
    rival, small = cluster.create(pod("rival", 8), pod("small", 4))
    cluster.waits(rival, "Insufficient aliyun.com/gpu-mem on any one card")
    cluster.bound(small)
    assert not node_of(cluster.api.read(server))

    provision(cluster, model)
    assert cluster.card_for(server) == ("a-1", 0)
    assert volume_of(cluster, model)
    assert cluster.used() == [16]


def test_two_pods_that_share_a_claim_go_where_it_is_made(cluster, model):
    cluster.create(zoned("a-1"), zoned("b-1"))
    pods = cluster.create(using("model", name="first"), using("model", name="second"))
    cluster.start_scheduler("--policy", "spread")
    cluster.settle()
    chosen = provision(cluster, model)
    assert [cluster.node_for(each) for each in pods] == [chosen, chosen]


def test_a_pod_waits_for_all_its_volumes(cluster, model):
    _, cache = cluster.create(zoned("a-1"), claim("cache", "managed"))
    cluster.start_scheduler()
    server = cluster.create(pod("server", 4, volumes=[claimed("model"), claimed("cache")]))
    provision(cluster, model)
    wait_for_phase(cluster, model, "Bound")
    cluster.settle()
    cluster.waits(server, reason=WAITING)
    provision(cluster, cache)
    cluster.bound(server)


def test_when_the_provisioner_refuses_a_node_its_card_is_freed_and_another_is_tried(cluster, model):
    cluster.create(zoned("a-1"), zoned("b-1"), csi_driver(reports_capacity=True))
    rooms = {zone: cluster.create(storage_capacity(
        zone, "managed", nodeTopology={"matchLabels": {ZONE: zone}}, capacity="1Gi")) for zone in "ab"}
    cluster.start_scheduler()
    server = cluster.create(using("model", 16))
    refused = selected_node(cluster, model)
    cluster.api.delete(rooms[zone_of(refused)])

    def another_is_selected():
        if selected_node(cluster, model) != refused:
            return True
        refuse_node(cluster, model)

    wait_for(another_is_selected, "another node to be selected")
    assert provision(cluster, model) == cluster.node_for(server) != refused
    assert cluster.node_for(cluster.create(pod("whole", 16))) == refused


def test_a_volume_that_takes_too_long_costs_the_pod_its_card_but_not_its_turn(cluster, model):
    cluster.create(zoned("a-1"))
    server, rival = cluster.create(using("model", 16, name="a-server"), pod("b-rival", 16))
    cluster.start_scheduler("--volume-timeout", "1")
    assert selected_node(cluster, model) == "a-1"
    cluster.bound(rival)
    provision(cluster, model)
    cluster.waits(server, "Insufficient aliyun.com/gpu-mem on any one card")
    cluster.finish(rival)
    cluster.bound(server)


def test_a_pod_that_is_deleted_while_it_waits_frees_its_card(cluster, model):
    cluster.create(zoned("a-1"))
    cluster.start_scheduler()
    server, rival = cluster.create(using("model", 16), pod("rival", 16))
    cluster.waits(server, reason=WAITING)
    cluster.waits(rival)
    cluster.api.delete(server)
    cluster.bound(rival)


def test_a_pod_is_not_bound_to_a_node_that_went_while_it_waited(cluster, model):
    gone = cluster.create(zoned("a-1"))
    cluster.start_scheduler()
    server = cluster.create(using("model"))
    cluster.waits(server, reason=WAITING)
    selected_node(cluster, model)
    cluster.api.delete(gone)
    cluster.waits(server, "no nodes available")
    provision(cluster, model)
    cluster.create(zoned("a-2"))
    assert cluster.node_for(server) == "a-2"


def test_a_new_scheduler_keeps_to_the_node_that_the_killed_one_selected(cluster, model):
    cluster.create(zoned("b-1"))
    scheduler = cluster.start_scheduler()
    server = cluster.create(using("model"))
    selected_node(cluster, model)
    scheduler.kill()
    cluster.create(zoned("a-1"), placed("inviting", "a-1", 8))
    cluster.start_scheduler()
    cluster.settle()
    assert provision(cluster, model) == cluster.node_for(server) == "b-1"


def test_an_ephemeral_volume_is_provisioned_like_any_other(cluster):
    cluster.create(zoned("a-1"), storage_class("managed"))
    cluster.start_scheduler()
    server = cluster.create(pod("server", 4, volumes=[ephemeral("scratch", "managed")]))
    cluster.waits(server, reason=WAITING)
    provision(cluster, claim("server-scratch"))
    cluster.bound(server)


def test_a_class_that_comes_late_says_in_which_zones_it_provisions(cluster):
    *_, late = cluster.create(zoned("a-1"), zoned("b-1"), zoned("c-1"), claim("model", "zonal"))
    cluster.start_scheduler()
    cluster.waits(cluster.create(using("model")), "unbound immediate PersistentVolumeClaims")
    only_b = [{"matchLabelExpressions": [{"key": ZONE, "values": ["b"]}]}]
    cluster.create(storage_class("zonal", allowedTopologies=only_b))
    assert selected_node(cluster, late) == "b-1"


@pytest.mark.parametrize("change", ["room is reported", "the driver stops reporting"])
def test_a_full_storage_pool_bars_a_node_until(cluster, model, change):
    _, driver, pool = cluster.create(zoned("a-1"), csi_driver(reports_capacity=True),
                                     storage_capacity("pool", "managed", nodeTopology={}, capacity="1023Mi"))
    cluster.start_scheduler()
    cluster.waits(cluster.create(using("model")), "1 node(s) did not have enough free storage")
    cluster.api.patch(*{"room is reported": (pool, {"capacity": "1Gi"}),
                        "the driver stops reporting": (driver, {"spec": {"storageCapacity": False}})}[change])
    assert selected_node(cluster, model) == "a-1"


@pytest.mark.parametrize("change", ["a pod goes", "a disk is detached", "the limit is lifted"])
def test_a_node_with_all_its_disks_attached_takes_no_other_until(cluster, change):
    cluster.create(node("gpu-1", [16]), volume("old", "other"))
    limit, detaching = cluster.create(csi_node("gpu-1", {DRIVER: 2}), attachment("old", "gpu-1"))
    bound_claim(cluster, "in-use")
    bound_claim(cluster, "model")
    cluster.start_scheduler()
    holder, server = cluster.create(using("in-use", name="holder"), using("model"))
    cluster.waits(server, "1 node(s) exceed max volume count")
    cluster.finish(cluster.bound(cluster.create(using("in-use", name="sharer"))))
    cluster.api.delete({"a pod goes": holder, "a disk is detached": detaching,
                        "the limit is lifted": limit}[change])
    cluster.bound(server)


def test_a_read_write_once_pod_claim_serves_one_pod_in_the_whole_cluster(cluster):
    cluster.create(zoned("a-1"), zoned("b-1"))
    bound_claim(cluster, "model", "ReadWriteOncePod")
    first, second = cluster.create(using("model", name="first"), using("model", name="second"))
    cluster.start_scheduler()
    cluster.bound(first)
    cluster.waits(second, "2 node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod")
    cluster.finish(first)
    cluster.bound(second)


def test_an_inline_disk_has_one_writer_on_a_node(cluster):
    disk = {"name": "disk",
            "iscsi": {"targetPortal": "192.0.2.1", "iqn": "iqn.2001-04.test.example:disk", "lun": 0}}
    _, writer = cluster.create(zoned("a-1"), placed("writer", "a-1", volumes=[disk]))
    cluster.start_scheduler()
    second = cluster.create(pod("second", 4, volumes=[disk]))
    cluster.waits(second, "1 node(s) had no available disk")
    cluster.api.delete(writer)
    cluster.bound(second)
