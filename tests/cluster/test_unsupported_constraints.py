"""No hard constraint is ignored: one that is not supported keeps its pod pending, and is named."""

import pytest

from devcluster.objects import GPU_COUNT, node, pod
from devcluster.programs import DEFAULT_VERSION


@pytest.fixture(autouse=True)
def scheduler_with_room(cluster):
    cluster.create(node("gpu-1", [16, 16]))
    cluster.start_scheduler()


@pytest.mark.skipif(DEFAULT_VERSION < "1.34", reason="older API servers drop the field")
def test_the_pod_stays_pending_and_the_constraint_is_named(cluster):
    claims = [{"name": "gpu", "resourceClaimName": "gpu"}]
    cluster.waits(cluster.create(pod("constrained", 4, resourceClaims=claims)), "resourceClaims")


def test_one_card_and_plain_volumes_hold_no_pod_back(cluster):
    easygoing = pod("easygoing", 4, labels={GPU_COUNT: "1"},
                    volumes=[{"name": "scratch", "emptyDir": {}},
                             {"name": "settings", "configMap": {"name": "settings"}},
                             {"name": "host", "hostPath": {"path": "/models"}}])
    assert cluster.node_for(cluster.create(easygoing)) == "gpu-1"
