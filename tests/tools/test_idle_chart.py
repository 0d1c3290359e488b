"""The templates of holds and stand-ins, and the bounds of the scheduler's right to make pods from them."""

import pytest

from devcluster import manifests
from devcluster.api import ApiError, collection_path
from devcluster.control_plane import start_control_plane
from devcluster.manifests import NAMESPACE, SCHEDULER_USER
from devcluster.objects import container, pod, resource


@pytest.fixture(scope="module")
def plane():
    with start_control_plane() as started:
        manifests.install(started, {"wholeCards": {"enabled": True}, "standIns": {"enabled": True},
                                    "scheduler": {"preemption": {"enabled": False}}})
        yield started


@pytest.fixture(scope="module")
def as_scheduler(plane):
    return plane.client(plane.authority.issue_client(SCHEDULER_USER))


def made_from_template(plane, role, namespace=NAMESPACE):
    template = plane.api.read(resource("v1", "PodTemplate", f"gpushare-{role}", NAMESPACE))["template"]
    labels = template["metadata"]["labels"]
    return resource("v1", "Pod", role, namespace, labels=labels, spec=template["spec"])


def try_out(api, new):
    return api.call("POST", f"{collection_path(new)}?dryRun=All", new)


@pytest.mark.parametrize("role, priority", [("hold", 1_000_000_000), ("stand-in", -1)])
def test_it_is_restricted_and_preempts_nothing(plane, role, priority):
    restricted = {"pod-security.kubernetes.io/enforce": "restricted"}
    plane.api.create(resource("v1", "Namespace", role, labels=restricted))
    spec = try_out(plane.unchecked, made_from_template(plane, role, namespace=role))["spec"]
    assert (spec["priority"], spec["preemptionPolicy"]) == (priority, "Never")
    [idle] = spec["containers"]
    assert idle["resources"]["requests"] == {"cpu": "0", "memory": "0", "nvidia.com/gpu": "1"}


@pytest.mark.parametrize("role", ["hold", "stand-in"])
def test_the_scheduler_can_make_and_remove_one(plane, as_scheduler, role):
    new = made_from_template(plane, role)
    new["spec"] |= {"nodeName": "gpu-1", "nodeSelector": {"pool": "a"},
                    "tolerations": [{"operator": "Exists"}]}
    as_scheduler.delete(as_scheduler.create(new))


@pytest.mark.parametrize("spec, main, cause", [
    ({"priorityClassName": "system-node-critical"}, {}, "only its holds and stand-ins"),
    ({"hostPID": True}, {}, "host's namespaces"),
    ({"hostNetwork": True}, {}, "host's namespaces"),
    ({"volumes": [{"name": "root", "hostPath": {"path": "/"}}]}, {}, "no volumes"),
    ({"serviceAccountName": "gpushare-agent"}, {}, "no token"),
    ({"automountServiceAccountToken": None}, {}, "no token"),
    ({"initContainers": [container("first")]}, {}, "no volumes"),
    ({}, {"image": "example.test/other:1"}, "only the scheduler's image"),
    ({}, {"command": ["sh"]}, "only the scheduler's image"),
    ({}, {"args": []}, "with --idle"),
    ({}, {"env": [{"name": "LD_PRELOAD", "value": "/other.so"}]}, "only the scheduler's image"),
    ({}, {"securityContext": {"privileged": True}}, "security contexts"),
    ({}, {"securityContext": None}, "security contexts"),
    ({"securityContext": {"runAsUser": 0}}, {}, "security contexts"),
])
def test_it_can_make_no_other_pod(plane, as_scheduler, spec, main, cause):
    new = made_from_template(plane, "hold")
    new["spec"] |= spec
    new["spec"]["containers"][0] |= main
    with pytest.raises(ApiError, match=cause):
        try_out(as_scheduler, new)


def test_it_can_add_no_container(plane, as_scheduler):
    new = made_from_template(plane, "hold")
    new["spec"]["containers"].append(new["spec"]["containers"][0] | {"name": "second"})
    with pytest.raises(ApiError, match="only the scheduler's image"):
        try_out(as_scheduler, new)


def test_it_can_make_none_in_another_namespace(plane, as_scheduler):
    with pytest.raises(ApiError, match="cannot create"):
        try_out(as_scheduler, made_from_template(plane, "hold", namespace="default"))


def test_without_preemption_it_can_delete_no_other_pod(plane, as_scheduler):
    for namespace, cause in ((NAMESPACE, "only its holds and stand-ins"), ("default", "cannot delete")):
        with pytest.raises(ApiError, match=cause):
            as_scheduler.delete(plane.api.create(pod("bystander", namespace=namespace)))
