"""A real kubelet that runs real containers. It works only under tools/isolated."""

import http.client
import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from devcluster import kubeconfig, pod_network, runtime
from devcluster.api import ApiError, Json
from devcluster.control_plane import ControlPlane
from devcluster.metrics import Metrics
from devcluster.objects import resource
from devcluster.ports import LOOPBACK
from devcluster.process import flags, require_isolation

NODE = "node-1"

_METRICS_PORT = 10255
_CHECKPOINT = Path("/var/lib/kubelet/device-plugins/kubelet_internal_checkpoint")
_SETTINGS: Json = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "address": LOOPBACK,
    "readOnlyPort": _METRICS_PORT,
    "containerRuntimeEndpoint": f"unix://{runtime.SOCKET}",
    "volumePluginDir": "/var/lib/kubelet/volume-plugins",
    "cgroupDriver": "cgroupfs",
    "cgroupsPerQOS": False,
    "enforceNodeAllocatable": [],
    "failSwapOn": False,
    "makeIPTablesUtilChains": False,
    "oomScoreAdj": 0,
    "resolvConf": "",
    "nodeStatusUpdateFrequency": "1s",
    "imageGCHighThresholdPercent": 100,
    "evictionHard": {"memory.available": "0%", "nodefs.available": "0%", "imagefs.available": "0%"},
}


class RealNode:
    """Made by `start_real_node`. Pods need `runtime.IMAGE`, and `hostNetwork` unless `serves_pods`."""

    def __init__(self, plane: ControlPlane, containers: runtime.Runtime) -> None:
        self.plane = plane
        self.runtime = containers
        identity = plane.authority.issue_client(f"system:node:{NODE}", ["system:nodes"])
        self._kubeconfig = plane.write_kubeconfig("kubelet", kubeconfig.certificate_user(identity))
        self._settings = plane.folder / "kubelet.json"
        self._settings.write_text(json.dumps(_SETTINGS))
        self.start_kubelet()
        self.kubelet.wait_until(self._is_ready, "the node to be ready")

    def read(self) -> Json:
        return self.plane.api.read(resource("v1", "Node", NODE))

    def start_kubelet(self) -> None:
        """Can be called again after `kubelet.kill()`. It does not wait."""
        self.kubelet = self.plane.start("kubelet", flags(
            config=self._settings, kubeconfig=self._kubeconfig, hostname_override=NODE, node_ip=LOOPBACK,
            v=2))

    def reboot(self) -> None:
        self.kubelet.kill()
        self.runtime.cut_power()
        self.runtime.start()
        self.start_kubelet()

    def output(self, pod: Json, container: str) -> list[str]:
        """The lines that each run of the container has printed."""
        meta = pod["metadata"]
        folder = Path(f"/var/log/pods/{meta['namespace']}_{meta['name']}_{meta['uid']}/{container}")
        records = "".join(log.read_text() for log in sorted(folder.glob("*.log"))).splitlines()
        return [record.partition(" F ")[2] for record in records]

    def kubelet_metrics(self) -> Metrics:
        with closing(http.client.HTTPConnection(LOOPBACK, _METRICS_PORT, timeout=60)) as connection:
            connection.request("GET", "/metrics")
            return Metrics(connection.getresponse().read().decode())

    def held_ids(self, pod: Json) -> set[str]:
        by_numa_node = (entry["DeviceIDs"] for entry in self.checkpoint(pod))
        return {device for each in by_numa_node for ids in each.values() for device in ids}

    def checkpoint(self, pod: Json) -> list[Json]:
        """The kubelet's own record of what each of the pod's containers was given."""
        entries = json.loads(_CHECKPOINT.read_text())["Data"]["PodDeviceEntries"] or []
        return [each for each in entries if each["PodUID"] == pod["metadata"]["uid"]]

    def _is_ready(self) -> bool:
        try:
            conditions = self.read()["status"].get("conditions", [])
        except ApiError:
            return False
        return any((each["type"], each["status"]) == ("Ready", "True") for each in conditions)


@contextmanager
def start_real_node(plane: ControlPlane) -> Iterator[RealNode]:
    require_isolation("a kubelet")
    network = pod_network.routed() if plane.serves_pods else pod_network.NONE
    containers = runtime.Runtime(plane.folder / "containerd", network)
    try:
        node = RealNode(plane, containers)
        try:
            yield node
        finally:
            node.kubelet.kill()
    finally:
        containers.cut_power()
