"""No hard constraint is ignored: one that is not supported keeps its pod pending, and is named."""

import pytest

from devcluster.objects import GPU_COUNT, node, pod
from devcluster.programs import DEFAULT_VERSION

CONSTRAINTS = {GPU_COUNT: {"labels": {GPU_COUNT: "2"}}}
if DEFAULT_VERSION >= "1.34":  # Older API servers drop the field.
    CONSTRAINTS["resourceClaims"] = {"resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}]}


@pytest.fixture(autouse=True)
def scheduler_with_room(cluster):
    cluster.create(node("gpu-1", [16, 16]))
    cluster.start_scheduler()


@pytest.mark.parametrize("name", CONSTRAINTS)
def test_the_pod_stays_pending_and_the_constraint_is_named(cluster, name):
    cluster.waits(cluster.create(pod("constrained", 4, **CONSTRAINTS[name])), name)


def test_one_card_and_plain_volumes_hold_no_pod_back(cluster):
    easygoing = pod("easygoing", 4, labels={GPU_COUNT: "1"},
                    volumes=[{"name": "scratch", "emptyDir": {}},
                             {"name": "settings", "configMap": {"name": "settings"}},
                             {"name": "host", "hostPath": {"path": "/models"}}])
    assert cluster.node_for(cluster.create(easygoing)) == "gpu-1"
