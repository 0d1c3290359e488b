"""Installs the shipped manifests, so that programs run with the rights they have in production."""

import json
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from devcluster import programs
from devcluster.api import ApiError, Json, collection_path, object_path
from devcluster.control_plane import ControlPlane
from devcluster.objects import resource
from devcluster.process import run
from devcluster.project import ROOT
from devcluster.waiting import wait_for

NAMESPACE = "gpushare-system"
SCHEDULER = "gpushare-scheduler"
SCHEDULER_USER = f"system:serviceaccount:{NAMESPACE}:{SCHEDULER}"
CHART = ROOT / "manifests/chart"
HOLD_TEMPLATE = f"{NAMESPACE}/gpushare-hold"
STAND_IN_TEMPLATE = f"{NAMESPACE}/gpushare-stand-in"


def install(plane: ControlPlane, values: Json | None = None) -> Path:
    """Applies the manifests and returns a kubeconfig for the scheduler's ServiceAccount.

    `values` are the chart's, such as {"wholeCards": {"enabled": True}}.
    """
    _apply_shipped(plane)
    if values:
        _apply_chart(plane, values)
    return scheduler_kubeconfig(plane)


@contextmanager
def configured(plane: ControlPlane, values: Json) -> Iterator[None]:
    """Gives a plain install these values for a while."""
    applied = _apply_chart(plane, values)
    try:
        yield
    finally:
        if added := applied - _apply_shipped(plane):
            plane.kubectl("delete", "--namespace", NAMESPACE, *added)
        wait_for_policies(plane)


def render(values: Json, *arguments: str | Path) -> str:
    """The chart as YAML. `arguments` are those of `helm template`."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(values, file)
        file.flush()
        return run([programs.find("helm"), "template", "gpushare", CHART, "--namespace", NAMESPACE,
                    "--kube-version", "1.30.0", *arguments, "--values", file.name])


def arguments_in(pod_spec: Json) -> list[str]:
    """Those of a shipped program, less its address: a local one listens on a free port."""
    return [each for each in pod_spec["containers"][0]["args"] if not each.startswith("--listen=")]


def installed_arguments(plane: ControlPlane, kind: str, name: str) -> list[str]:
    """Those of the scheduler's Deployment, or of the agent's DaemonSet."""
    workload = plane.api.read(resource("apps/v1", kind, name, NAMESPACE))
    return arguments_in(workload["spec"]["template"]["spec"])


def wait_for_policies(plane: ControlPlane) -> None:
    """The API server takes up admission policies in order, within a second. So add one, and wait for it."""
    group, name = "admissionregistration.k8s.io/v1", f"probe-{uuid.uuid4()}"
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
    policy = plane.api.create(resource(group, "ValidatingAdmissionPolicy", name, spec={
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": f"object.metadata.name != '{name}'"}]}))
    binding = plane.api.create(resource(group, "ValidatingAdmissionPolicyBinding", name, spec={
        "policyName": name, "validationActions": ["Deny"]}))
    probe = resource("v1", "ConfigMap", name, "default")

    def is_refused() -> bool:
        try:
            plane.api.call("POST", f"{collection_path(probe)}?dryRun=All", probe)
        except ApiError as error:
            return name in str(error)
        return False

    wait_for(is_refused, "the admission policies to take effect")
    plane.api.delete(binding)
    plane.api.delete(policy)


def scheduler_kubeconfig(plane: ControlPlane) -> Path:
    return plane.write_kubeconfig(SCHEDULER, {"token": service_account_token(plane)})


def service_account_token(plane: ControlPlane, account: str = SCHEDULER,
                          bound_to: Json | None = None) -> str:
    """A new token. One that is `bound_to` a Secret or a pod is void once that is deleted."""
    spec: Json = {"expirationSeconds": 30 * 24 * 3600}
    if bound_to:
        spec["boundObjectRef"] = {
            "apiVersion": "v1", "kind": bound_to["kind"], "name": bound_to["metadata"]["name"]}
    path = object_path({"apiVersion": "v1", "kind": "ServiceAccount",
                        "metadata": {"namespace": NAMESPACE, "name": account}}, "token")
    return str(plane.api.call("POST", path, {"spec": spec})["status"]["token"])


def _apply_shipped(plane: ControlPlane) -> set[str]:
    return _apply(plane, "--kustomize", ROOT / "manifests")


def _apply_chart(plane: ControlPlane, values: Json) -> set[str]:
    rendered = plane.folder / "chart.yaml"
    # A real kubelet must not look for a hold's image in a registry.
    rendered.write_text(render({"imagePullPolicy": "Never", **values}))
    return _apply(plane, "--filename", rendered)


def _apply(plane: ControlPlane, *source: str | Path) -> set[str]:
    """Returns the objects' names."""
    names = plane.kubectl("apply", *source, "--output", "name")
    # The local binary runs in the Deployment's place.
    for deployment in plane.api.items(f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments"):
        plane.api.patch(deployment, {"spec": {"replicas": 0}})
    wait_for_policies(plane)
    return set(names.split())
