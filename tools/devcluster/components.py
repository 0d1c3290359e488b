"""The optional parts of a control plane. Neither holds a Lease or opens a port."""

import json
from collections.abc import Sequence

from devcluster import kubeconfig
from devcluster.api import Json
from devcluster.control_plane import ControlPlane
from devcluster.process import Process, flags


def start_controller_manager(plane: ControlPlane, controllers: Sequence[str]) -> Process:
    """Runs only the named controllers: the node lifecycle one would taint kubelet-less nodes."""
    return plane.start("kube-controller-manager", flags(
        kubeconfig=plane.admin_kubeconfig,
        controllers=",".join(controllers),
        root_ca_file=plane.authority.certificate,
        leader_elect=False,
        secure_port=0))


def start_kube_scheduler(plane: ControlPlane, settings: Json | None = None,
                         rate_limited: bool = True) -> Process:
    """Runs under its built-in role. `settings` are fields of KubeSchedulerConfiguration."""
    user = kubeconfig.certificate_user(plane.authority.issue_client("system:kube-scheduler"))
    connection: Json = {"kubeconfig": str(plane.write_kubeconfig("kube-scheduler", user))}
    if not rate_limited:
        connection["qps"] = -1
    configuration = plane.folder / "kube-scheduler.json"
    configuration.write_text(json.dumps({
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "leaderElection": {"leaderElect": False},
        "clientConnection": connection,
        **(settings or {}),
    }))
    return plane.start("kube-scheduler", flags(config=configuration, secure_port=0))
