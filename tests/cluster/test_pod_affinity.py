"""Required affinity and anti-affinity between pods, and each change that lets a waiting pod go."""

import pytest

from devcluster.constraints import ZONE, away_from, near, pod_term
from devcluster.objects import pod
from placement import new_namespace, per_zone, placed, relabel, replicas, zoned

NO_PARTNER = "node(s) didn't match pod affinity rules"
TOO_CLOSE = "node(s) didn't match pod anti-affinity rules"
UNWELCOME = "node(s) didn't satisfy existing pods anti-affinity rules"

WEB = {"app": "web"}
DB = {"app": "db"}


def test_a_pod_follows_its_partner_as_soon_as_that_is_placed(cluster):
    cluster.create(zoned("a-1"), zoned("b-1"), zoned("b-2"))
    cluster.start_scheduler()
    follower = cluster.create(pod("web", 4, affinity=near(pod_term("db", ZONE))))
    cluster.waits(follower, f"0/3 nodes are available: 3 {NO_PARTNER}.")
    db = cluster.create(pod("db", 16, labels=DB, nodeSelector={ZONE: "b"}))
    assert {cluster.node_for(db), cluster.node_for(follower)} == {"b-1", "b-2"}


def test_the_first_of_a_group_goes_anywhere_and_the_rest_join_it(cluster):
    cluster.create(zoned("a-1"), zoned("a-2"), zoned("b-1"), zoned("b-2"))
    *group, last = cluster.create(*replicas("ring", 3, 16, affinity=near(pod_term("ring", ZONE))))
    cluster.start_scheduler()
    assert list(per_zone(cluster, group).values()) == [2]
    cluster.waits(last, f"2 {NO_PARTNER}")


def test_a_group_starts_anew_once_its_last_member_is_gone(cluster):
    *_, old = cluster.create(zoned("a-1", unschedulable=True), zoned("b-1"), placed("old", "a-1", labels=WEB))
    cluster.start_scheduler()
    new = cluster.create(pod("new", 4, labels=WEB, affinity=near(pod_term("web"))))
    cluster.waits(new, NO_PARTNER)
    cluster.api.delete(old)
    assert cluster.node_for(new) == "b-1"


@pytest.mark.parametrize("change", ["partner", "node"])
def test_a_new_label_makes_a_partner(cluster, change):
    _, other, stranger, _ = cluster.create(
        zoned("a-1", unschedulable=True), zoned("b-1"), placed("stranger", "b-1"),
        placed("db", "a-1", labels=DB))
    cluster.start_scheduler()
    follower = cluster.create(pod("web", 4, affinity=near(pod_term("db", ZONE))))
    cluster.waits(follower, NO_PARTNER)
    relabel(cluster, *{"partner": (stranger, DB), "node": (other, {ZONE: "a"})}[change])
    assert cluster.node_for(follower) == "b-1"


def test_a_namespace_selector_follows_the_namespaces_labels(cluster):
    namespace = new_namespace(cluster, "databases")
    cluster.create(zoned("a-1"), zoned("b-1"), placed("db", "b-1", namespace="databases", labels=DB))
    cluster.start_scheduler()
    shared = pod_term("db", namespaceSelector={"matchLabels": {"shared": "yes"}})
    local, selecting = cluster.create(pod("local", 4, affinity=near(pod_term("db"))),
                                      pod("selecting", 4, affinity=near(shared)))
    cluster.waits(selecting, NO_PARTNER)
    relabel(cluster, namespace, {"shared": "yes"})
    assert cluster.node_for(selecting) == "b-1"
    cluster.still_waits(local, NO_PARTNER)


def test_a_burst_of_replicas_gets_a_node_each(cluster):
    cluster.create(zoned("a-1"), zoned("b-1"), zoned("c-1"))
    *first, last = cluster.create(*replicas("web", 4, affinity=away_from(pod_term("web"))))
    cluster.start_scheduler()
    assert per_zone(cluster, first) == {"a": 1, "b": 1, "c": 1}
    cluster.waits(last, f"0/3 nodes are available: 3 {TOO_CLOSE}.")
    cluster.create(zoned("d-1"))
    assert cluster.node_for(last) == "d-1"


@pytest.mark.parametrize("change", ["deleted", "finished", "relabelled", "moved"])
def test_a_shunned_pod_repels_until_it_is(cluster, change):
    home, _, db = cluster.create(zoned("a-1", unschedulable=True), zoned("a-2"),
                                 placed("db", "a-1", labels=DB))
    cluster.api.delete(db, grace_seconds=3600)
    cluster.start_scheduler()
    shy = cluster.create(pod("shy", 4, affinity=away_from(pod_term("db", ZONE))))
    cluster.waits(shy, TOO_CLOSE)
    {"deleted": lambda: cluster.api.delete(db),
     "finished": lambda: cluster.finish(db),
     "relabelled": lambda: relabel(cluster, db, WEB),
     "moved": lambda: relabel(cluster, home, {ZONE: "b"})}[change]()
    assert cluster.node_for(shy) == "a-2"


@pytest.mark.parametrize("change", ["the loner goes", "its node goes", "the newcomer is relabelled"])
def test_a_placed_pods_anti_affinity_bars_a_plain_newcomer_until(cluster, change):
    home, _, loner = cluster.create(zoned("a-1", unschedulable=True), zoned("a-2"),
                                    placed("loner", "a-1", affinity=away_from(pod_term("web", ZONE))))
    cluster.start_scheduler()
    web, db = cluster.create(pod("web", 4, labels=WEB), pod("db", 4, labels=DB))
    cluster.bound(db)
    cluster.waits(web, UNWELCOME)
    {"the loner goes": lambda: cluster.api.delete(loner),
     "its node goes": lambda: cluster.api.delete(home),
     "the newcomer is relabelled": lambda: relabel(cluster, web, DB)}[change]()
    assert cluster.node_for(web) == "a-2"
