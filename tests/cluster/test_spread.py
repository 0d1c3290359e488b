"""Hard topology spread constraints, and each change that lets a waiting pod go."""

import pytest

from devcluster.constraints import HOST, ZONE, spread
from devcluster.objects import node, pod, resource
from placement import per_zone, placed, relabel, replicas, zoned

SKEWED = "node(s) didn't match pod topology spread constraints"
WEB = {"app": "web"}
TAINT = {"key": "repair", "effect": "NoSchedule"}


def spreading(name="web", **fields):
    return pod(name, 1, labels=WEB, topologySpreadConstraints=[spread("web", **fields)])


def test_a_burst_is_spread_over_zones_and_packed_within_each(cluster):
    cluster.create(*(zoned(f"{zone}-{index}") for zone in "abc" for index in (1, 2)))
    pods = cluster.api.create_all(replicas("web", 12, topologySpreadConstraints=[spread("web")]))
    cluster.start_scheduler()
    assert per_zone(cluster, pods) == {"a": 4, "b": 4, "c": 4}
    assert sorted(cluster.used()) == [0, 0, 0, 4, 4, 4]


def test_every_constraint_holds_at_once(cluster):
    cluster.create(zoned("a-1"), zoned("a-2"), zoned("b-1"), zoned("b-2"))
    cluster.start_scheduler()
    pods = cluster.create(*replicas("web", 8, topologySpreadConstraints=[spread("web"), spread("web", HOST)]))
    assert per_zone(cluster, pods) == {"a": 4, "b": 4}
    assert cluster.used() == [2, 2, 2, 2]


def test_replicas_that_ask_for_no_spread_are_packed(cluster):
    """kube-scheduler would spread these, because a Service selects them."""
    *_, service = cluster.create(zoned("a-1"), zoned("b-1"), resource(
        "v1", "Service", "web", "default", spec={"selector": WEB, "clusterIP": "None"}))
    cluster.start_scheduler()
    assert list(per_zone(cluster, cluster.create(*replicas("web", 4))).values()) == [4]
    cluster.api.delete(service)


@pytest.mark.parametrize("change", [
    "the empty zone gains a pod", "the empty zone's node goes", "that node joins the other zone",
    "that node is tainted", "the counted pod starts to terminate", "the counted pod is relabelled",
    "the counted pod finishes"])
def test_an_empty_zone_that_takes_no_pods_holds_the_others_back_until(cluster, change):
    _, closed, counted = cluster.create(zoned("a-1"), zoned("b-1", allocatable={"pods": 0}),
                                        placed("counted", "a-1", labels=WEB))
    cluster.start_scheduler()
    waiting = cluster.create(spreading(nodeTaintsPolicy="Honor"))
    cluster.waits(waiting, f"0/2 nodes are available: 1 Too many pods, 1 {SKEWED}.")
    {"the empty zone gains a pod": lambda: cluster.create(placed("forced", "b-1", labels=WEB)),
     "the empty zone's node goes": lambda: cluster.api.delete(closed),
     "that node joins the other zone": lambda: relabel(cluster, closed, {ZONE: "a"}),
     "that node is tainted": lambda: cluster.api.patch(closed, {"spec": {"taints": [TAINT]}}),
     "the counted pod starts to terminate": lambda: cluster.api.delete(counted, grace_seconds=3600),
     "the counted pod is relabelled": lambda: relabel(cluster, counted, {"app": "db"}),
     "the counted pod finishes": lambda: cluster.finish(counted)}[change]()
    assert cluster.node_for(waiting) == "a-1"


def test_a_node_without_the_label_takes_the_pod_once_it_has_one(cluster):
    bare = cluster.create(node("gpu-1", [16]))
    cluster.start_scheduler()
    waiting = cluster.create(spreading())
    cluster.waits(waiting, f"1 {SKEWED} (missing required label).")
    relabel(cluster, bare, {ZONE: "a"})
    cluster.bound(waiting)


def test_min_domains_waits_for_a_new_zone(cluster):
    cluster.create(zoned("a-1"), placed("counted", "a-1", labels=WEB))
    cluster.start_scheduler()
    waiting = cluster.create(spreading(minDomains=2))
    cluster.waits(waiting, SKEWED)
    cluster.create(zoned("b-1"))
    assert cluster.node_for(waiting) == "b-1"


def test_zones_that_the_pod_rules_out_count_only_if_it_says_so(cluster):
    cluster.create(zoned("a-1"), zoned("b-1"), placed("counted", "a-1", labels=WEB))
    cluster.start_scheduler()
    ignoring, honouring = spreading("ignoring", nodeAffinityPolicy="Ignore"), spreading("honouring")
    for each in (ignoring, honouring):
        each["spec"]["nodeSelector"] = {ZONE: "a"}
    cluster.waits(cluster.create(ignoring), SKEWED)
    assert cluster.node_for(cluster.create(honouring)) == "a-1"


def test_match_label_keys_leave_the_old_revision_out_of_the_count(cluster):
    cluster.create(zoned("a-1"), zoned("b-1"),
                   *(placed(f"old-{index}", "a-1", labels=WEB | {"revision": "1"}) for index in range(4)))
    cluster.start_scheduler()
    by_revision = [spread("web", matchLabelKeys=["revision"])]
    new = [pod(f"new-{index}", 1, labels=WEB | {"revision": "2"}, topologySpreadConstraints=by_revision)
           for index in range(4)]
    assert per_zone(cluster, cluster.create(*new)) == {"a": 2, "b": 2}
