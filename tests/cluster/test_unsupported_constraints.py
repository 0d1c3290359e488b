"""No hard constraint is ignored: one that is not supported keeps its pod pending, and is named."""

import pytest

from devcluster.objects import GPU_COUNT, node, pod
from devcluster.programs import DEFAULT_VERSION

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
WEB_PODS = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "web"}}}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


def spread(when_unsatisfiable):
    return [WEB_PODS | {"maxSkew": 1, "whenUnsatisfiable": when_unsatisfiable}]


def volume(**source):
    return {"volumes": [{"name": "model", **source}]}


CONSTRAINTS = {
    "podAffinity": {"affinity": {"podAffinity": {REQUIRED: [WEB_PODS]}}},
    "podAntiAffinity": {"affinity": {"podAntiAffinity": {REQUIRED: [WEB_PODS]}}},
    "topologySpreadConstraints": {"topologySpreadConstraints": spread("DoNotSchedule")},
    "persistentVolumeClaim": volume(persistentVolumeClaim={"claimName": "model"}),
    "ephemeral": volume(ephemeral={"volumeClaimTemplate": {"spec": CLAIM}}),
    "iscsi": volume(iscsi={"targetPortal": "192.0.2.1", "iqn": "iqn.2001-04.test.example:disk", "lun": 0}),
    GPU_COUNT: {"labels": {GPU_COUNT: "2"}},
}
if DEFAULT_VERSION >= "1.34":  # Older API servers drop the field.
    CONSTRAINTS["resourceClaims"] = {"resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}]}


@pytest.fixture(autouse=True)
def scheduler_with_room(cluster):
    cluster.create(node("gpu-1", [16, 16]))
    cluster.start_scheduler()


@pytest.mark.parametrize("name", CONSTRAINTS)
def test_the_pod_stays_pending_and_the_constraint_is_named(cluster, name):
    cluster.waits(cluster.create(pod("constrained", 4, **CONSTRAINTS[name])), name)


def test_a_placed_pods_anti_affinity_is_not_ignored(cluster):
    cluster.create(pod("loner", nodeName="gpu-1", **CONSTRAINTS["podAntiAffinity"]))
    cluster.waits(cluster.create(pod("web", 4, labels={"app": "web"})), "anti-affinity")


def test_preferences_and_plain_volumes_hold_no_pod_back(cluster):
    weighted = {PREFERRED: [{"weight": 1, "podAffinityTerm": WEB_PODS}]}
    easygoing = pod("easygoing", 4, labels={GPU_COUNT: "1"},
                    affinity={"podAffinity": weighted, "podAntiAffinity": weighted},
                    topologySpreadConstraints=spread("ScheduleAnyway"),
                    volumes=[{"name": "scratch", "emptyDir": {}},
                             {"name": "settings", "configMap": {"name": "settings"}},
                             {"name": "host", "hostPath": {"path": "/models"}}])
    assert cluster.node_for(cluster.create(easygoing)) == "gpu-1"
