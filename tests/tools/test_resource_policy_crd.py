"""The chart's ResourcePolicy takes what ACK's guide shows, and refuses what the scheduler would ignore."""

import pytest

from devcluster import manifests
from devcluster.api import ApiError, collection_path
from devcluster.control_plane import start_control_plane
from devcluster.objects import resource


@pytest.fixture(scope="module")
def stored():
    """Takes the fields of a spec, and returns the spec as it would be stored."""
    def try_out(fields):
        policy = resource("scheduling.alibabacloud.com/v1alpha1", "ResourcePolicy", "tiers", "default",
                          spec={"units": [{"resource": "ecs"}], **fields})
        return plane.api.call("POST", f"{collection_path(policy)}?dryRun=All", policy)["spec"]

    with start_control_plane() as plane:
        manifests.install(plane, {"resourcePolicy": {"installCRD": True}})
        plane.kubectl("wait", "--for=condition=Established", "crd", "--all")
        yield try_out


@pytest.mark.parametrize("when", [
    "LackResourceOrExceedMax", "ExceedMax", "TimeoutOrExceedMax",
    "LackResourceAndNoTerminating", "LackResourceAndNoterminating"])
def test_every_supported_field_is_kept(stored, when):
    spec = {
        "selector": {"app": "chat"}, "strategy": "prefer", "matchLabelKeys": ["pod-template-hash"],
        "ignorePreviousPod": True, "ignoreTerminatingPod": False, "preemptPolicy": "BeforeNextUnit",
        "whenTryNextUnits": {"policy": when, "timeout": "1h30m"},
        "units": [{"resource": "ecs", "nodeSelector": {"pool": "reserved"}, "max": 3,
                   "maxResources": {"cpu": "1500m", "memory": "1.5Gi", "aliyun.com/gpu-mem": 12}},
                  {"nodeSelector": {"pool": "spot"}},
                  {"resource": "eci", "podLabels": {"virtual": "yes"}, "podAnnotations": {"size": "large"}}]}
    assert stored(spec) == spec


def test_the_defaults_are_those_of_ack(stored):
    assert stored({"whenTryNextUnits": {}}) == {
        "units": [{"resource": "ecs"}], "ignorePreviousPod": False, "ignoreTerminatingPod": True,
        "preemptPolicy": "AfterAllUnits", "whenTryNextUnits": {"policy": "LackResourceOrExceedMax"}}


@pytest.mark.parametrize("fields, named", [
    ({"units": []}, "spec.units"),
    ({"strategy": "required"}, "spec.strategy"),
    ({"consumerRef": {"kind": "Deployment"}}, "spec.consumerRef.*does not support"),
    ({"matchExpressions": [{"key": "app", "operator": "Exists"}]}, "spec.matchExpressions.*does not support"),
    ({"whenTryNextUnits": {"policy": "Timeout"}}, "whenTryNextUnits.policy"),
    ({"whenTryNextUnits": {"timeout": "15"}}, "whenTryNextUnits.timeout"),
    ({"units": [{"resource": "vm"}]}, r"units\[0\].resource"),
    ({"units": [{"max": -1}]}, r"units\[0\].max"),
    ({"units": [{"maxResources": {"memory": "4 GB"}}]}, "maxResources.memory"),
    ({"units": [{"matchExpressions": [{"key": "pool"}]}]}, r"units\[0\].matchExpressions.*does not support"),
    ({"units": [{"spotInstance": True}]}, "spotInstance.*does not support"),
    ({"units": [{"scaleInWeight": 1}]}, "scaleInWeight.*does not support"),
    ({"units": [{"resource": "ecs", "podLabels": {"tier": "a"}}]}, "writes no podLabels"),
    ({"units": [{"podAnnotations": {"tier": "a"}}]}, "writes no podLabels or podAnnotations"),
])
def test_the_rest_is_refused_by_name(stored, fields, named):
    with pytest.raises(ApiError, match=named):
        stored(fields)
