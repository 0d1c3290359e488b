"""Installs the shipped manifests, so that programs run with the rights they have in production."""

from pathlib import Path

from devcluster.api import Json, object_path
from devcluster.control_plane import ControlPlane
from devcluster.project import ROOT

NAMESPACE = "gpushare-system"
SCHEDULER = "gpushare-scheduler"


def install(plane: ControlPlane) -> Path:
    """Applies the manifests and returns a kubeconfig for the scheduler's ServiceAccount."""
    plane.kubectl("apply", "-k", ROOT / "manifests")
    # The local binary runs in the Deployment's place.
    for deployment in plane.api.items(f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments"):
        plane.api.patch(deployment, {"spec": {"replicas": 0}})
    return scheduler_kubeconfig(plane)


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
