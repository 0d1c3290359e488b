"""A preference that the user wrote outranks packing, and never keeps a pod waiting."""

import pytest

from devcluster.constraints import PREFERRED, ZONE, expression, node_term, pod_term, spread
from devcluster.objects import pod
from placement import placed, zoned

WEB = {"app": "web"}
DISCOURAGING = {"key": "old", "effect": "PreferNoSchedule"}


def preferring_zones(**weights):
    return {"nodeAffinity": {PREFERRED: [
        {"weight": weight, "preference": node_term(expression(ZONE, "In", zone))}
        for zone, weight in weights.items()]}}


def preferring(kind, app):
    return {kind: {PREFERRED: [{"weight": 1, "podAffinityTerm": pod_term(app)}]}}


# Each draws a pod from `full-1`, which packing would choose, to `empty-1`.
PREFERENCES = {
    "node affinity": {"affinity": preferring_zones(empty=1)},
    "the heavier of two terms": {"affinity": preferring_zones(full=49, empty=50)},
    "pod affinity": {"affinity": preferring("podAffinity", "db")},
    "pod anti-affinity": {"affinity": preferring("podAntiAffinity", "web")},
    "spread": {"labels": WEB,
               "topologySpreadConstraints": [spread("web", whenUnsatisfiable="ScheduleAnyway")]},
    "a placed pod's affinity": {"labels": {"app": "friend"}},
    "a placed pod's anti-affinity": {"labels": {"app": "foe"}},
}


def start_with_a_fuller_node(cluster, **fields):
    cluster.create(
        zoned("empty-1"), zoned("full-1", **fields),
        placed("db", "empty-1", labels={"app": "db"}, affinity=preferring("podAffinity", "friend")),
        placed("web", "full-1", 8, labels=WEB, affinity=preferring("podAntiAffinity", "foe")))
    cluster.start_scheduler()


@pytest.mark.parametrize("preference", PREFERENCES.values(), ids=PREFERENCES)
def test_a_preference_outranks_packing_and_yields_when_there_is_no_room(cluster, preference):
    start_with_a_fuller_node(cluster)
    assert cluster.node_for(cluster.create(pod("indifferent", 1))) == "full-1"
    first = cluster.create(pod("first", 4, **preference))
    assert cluster.node_for(first) == "empty-1"
    cluster.create(placed("filler", "empty-1", 12))
    assert cluster.node_for(cluster.create(pod("second", 4, **preference))) == "full-1"


def test_a_prefer_no_schedule_taint_outranks_packing_unless_it_is_tolerated(cluster):
    start_with_a_fuller_node(cluster, taints=[DISCOURAGING])
    assert cluster.node_for(cluster.create(pod("plain", 1))) == "empty-1"
    assert cluster.node_for(cluster.create(pod("tolerant", 1, tolerations=[DISCOURAGING]))) == "full-1"


def test_a_taint_weighs_more_than_node_affinity_as_in_kube_scheduler(cluster):
    start_with_a_fuller_node(cluster, taints=[DISCOURAGING])
    assert cluster.node_for(cluster.create(pod("torn", 1, affinity=preferring_zones(full=100)))) == "empty-1"


def test_packing_decides_among_nodes_that_are_liked_equally(cluster):
    cluster.create(zoned("a-1"), zoned("b-1"), zoned("b-2"), zoned("b-3"),
                   placed("fullest", "a-1", 12), placed("fuller", "b-2", 8))
    cluster.start_scheduler()
    assert cluster.node_for(cluster.create(pod("picky", 4, affinity=preferring_zones(b=1)))) == "b-2"
