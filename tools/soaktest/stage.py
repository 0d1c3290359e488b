"""The cluster under test: made-up nodes, and a scheduler that knows only the proxy."""

import asyncio
import threading
from http import HTTPStatus
from itertools import count

from devcluster import kubeconfig, manifests
from devcluster.api import Json
from devcluster.control_plane import ControlPlane
from devcluster.errors import ClusterError
from devcluster.objects import node, resource
from devcluster.process import flags
from devcluster.scheduler import Scheduler
from soaktest.churn import URGENT
from soaktest.proxy import Proxy

CARDS = [16] * 4
# Without the first two, a long run fills etcd.
SERVER_FLAGS = flags(etcd_compaction_interval="2m", event_ttl="1m", enable_priority_and_fairness=False)

_POLICIES = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies"


def furnish(plane: ControlPlane, node_count: int) -> list[Json]:
    """Returns the nodes. Half are as our agent leaves them, and half as Aliyun's plugin does."""
    manifests.install(plane)
    plane.api.delete_all(_POLICIES)  # They would only cost CPU.
    nodes = [node(f"gpu-{i}", CARDS, inventory=i % 2 == 0) for i in range(node_count)]
    plane.api.create_all([URGENT, *nodes])
    return nodes


class Stage:
    """While a fault holds `handling_scheduler`, the scheduler may be dead or unhealthy."""

    def __init__(self, plane: ControlPlane, nodes: list[Json], proxy: Proxy) -> None:
        self.plane = plane
        self.nodes = nodes
        self.proxy = proxy
        self.handling_scheduler = threading.Lock()
        self._token_file = plane.folder / "token"
        self._token_serial = count()
        self._kubeconfig = kubeconfig.write(
            plane.folder / "soak.kubeconfig", plane.cluster_entry(proxy.port),
            {"tokenFile": str(self._token_file)})
        self.issue_token()
        self.start_scheduler()

    def issue_token(self) -> None:
        """The scheduler's new token is good until `token_secret` is deleted."""
        self.token_secret = self.plane.api.create(
            resource("v1", "Secret", f"token-{next(self._token_serial)}", manifests.NAMESPACE))
        fresh = self._token_file.with_suffix(".new")
        fresh.write_text(manifests.service_account_token(self.plane, bound_to=self.token_secret))
        fresh.replace(self._token_file)

    def start_scheduler(self) -> None:
        """Its time-outs are short, so that a silence costs the run seconds."""
        self.scheduler = Scheduler(
            self.plane.folder, *flags(kubeconfig=self._kubeconfig, request_timeout=2, watch_timeout=3))

    async def watch_health(self) -> None:
        """No fault outside the scheduler may end it, or have a liveness probe do so."""
        while True:
            await asyncio.to_thread(self._probe)
            await asyncio.sleep(0.5)

    def _probe(self) -> None:
        with self.handling_scheduler:
            if not self.scheduler.running:
                raise ClusterError(f"the scheduler exited with status {self.scheduler.wait()}")
            status, text = self.scheduler.get("/healthz")
            if status not in (0, HTTPStatus.OK):  # A new one does not listen yet.
                raise ClusterError(f"/healthz fails: {text.strip()}")
