"""A real node with the shipped manifests, the scheduler and the agent, and pods that tell what they got."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from devcluster import manifests, objects
from devcluster.agent import PROGRAM, Agent, FakeCards, agent_token
from devcluster.api import Json
from devcluster.control_plane import start_control_plane
from devcluster.errors import ClusterError
from devcluster.objects import ALLOCATION, GPU_MEM, INVENTORY
from devcluster.real_node import NODE, RealNode, start_real_node
from devcluster.scheduler import Scheduler
from devcluster.waiting import wait_for

WORKLOADS = "/api/v1/namespaces/default/pods"

_REPORT = "env; find /dev /var/run -name 'nvidia*' -o -name 'GPU-*' 2>/dev/null; echo reported"
_PATIENCE = 180


def reporter(name: str = "main", share: int = 0, *, stays: bool = True, **fields: Any) -> Json:
    """A container that prints its variables and NVIDIA's files, then waits or ends."""
    script = f"trap exit TERM; {_REPORT}; sleep 999999 & wait" if stays else _REPORT
    return objects.container(name, share, command=["sh", "-c", script], **fields)


def reporting_pod(name: str, share: int = 0, **fields: Any) -> Json:
    spec: Json = {"containers": [reporter(share=share)], "hostNetwork": True, "enableServiceLinks": False}
    return objects.pod(name, **spec | fields)


def recorded_uuid(pod: Json) -> str:
    record = json.loads(pod["metadata"]["annotations"][ALLOCATION])
    if record["podUID"] != pod["metadata"]["uid"]:
        raise ClusterError(f"the record on pod {pod['metadata']['name']} is another pod's")
    [gpu] = record["gpus"]
    return str(gpu["uuid"])


class GpuNode:
    """Made by `start_gpu_node`, with no agent yet."""

    def __init__(self, node: RealNode) -> None:
        self.node = node
        self.plane = node.plane
        self.api = node.plane.api
        self.agents: list[Agent] = []
        self.token = agent_token(self.plane, NODE)
        self._kubeconfig = self.plane.write_kubeconfig(PROGRAM, {"token": self.token})

    def cards(self, *gib: int, seed: int = 0) -> FakeCards:
        return FakeCards(self.plane.folder, [size * 1024 for size in gib], seed)

    def launch_agent(self, cards: FakeCards, *arguments: str) -> Agent:
        self.agents.append(Agent(self.plane.folder, self._kubeconfig, NODE, cards, *arguments))
        return self.agents[-1]

    def start_agent(self, cards: FakeCards, *arguments: str) -> Agent:
        """Returns when the node shows all that the agent offers."""
        agent = self.launch_agent(cards, *arguments).wait_ready()
        healthy: int = sum(gpu["memoryMiB"] // 1024 for gpu in self.inventory() if gpu["healthy"])
        self.wait_for_allocatable(lambda units: units >= healthy)
        return agent

    def stop_agents(self) -> list[int]:
        """Returns their exit statuses."""
        statuses = [agent.terminate() for agent in self.agents]
        self.agents.clear()
        return statuses

    def remove_pods(self) -> None:
        self.api.delete_all(WORKLOADS)
        # The pod that bears the agent's token has a sandbox and a container.
        wait_for(lambda: len(self.node.runtime.containers()) <= 2, "the containers to end", _PATIENCE)

    def inventory(self) -> list[Json]:
        annotation = self.node.read()["metadata"]["annotations"].get(INVENTORY)
        return list(json.loads(annotation)["gpus"]) if annotation else []

    def offered(self, name: str = GPU_MEM, kind: str = "allocatable") -> int:
        return int(self.node.read()["status"][kind].get(name, "0").replace("k", "000"))

    def wait_for_allocatable(self, holds: Callable[[int], bool]) -> None:
        wait_for(lambda: holds(self.offered()), f"the node's allocatable {GPU_MEM} to change")

    def report(self, pod: Json, container: str = "main", runs: int = 1) -> list[str]:
        """Waits until the container has reported `runs` times, and returns all its lines."""
        def finished() -> list[str] | None:
            lines = self.node.output(pod, container)
            if lines.count("reported") >= runs:
                return lines
            if (status := self.api.read(pod)["status"])["phase"] == "Failed":
                raise ClusterError(f"pod {pod['metadata']['name']} failed: {status.get('message')}")
            return None

        return wait_for(finished, f"{pod['metadata']['name']}/{container} to report", _PATIENCE)

    def variables(self, pod: Json, container: str = "main", runs: int = 1) -> dict[str, str]:
        """Of the container's latest run."""
        pairs = (line.partition("=") for line in self.report(pod, container, runs))
        return {name: value for name, equals, value in pairs if equals}

    def cards_in_use(self, pods: Sequence[Json]) -> list[str]:
        """Waits for the pods to run. Fails unless every GPU container has its own pod's recorded card."""
        return [self._card_in_use(pod) for pod in pods]

    def _card_in_use(self, pod: Json) -> str:
        containers = [*pod["spec"].get("initContainers", []), *pod["spec"]["containers"]]
        seen = {self.variables(pod, each["name"])["NVIDIA_VISIBLE_DEVICES"]
                for each in containers if GPU_MEM in each["resources"].get("limits", {})}
        recorded = recorded_uuid(self.api.read(pod))
        if seen != {recorded}:
            raise ClusterError(f"pod {pod['metadata']['name']} was given {seen}, not {recorded}")
        return recorded


@contextmanager
def start_gpu_node() -> Iterator[GpuNode]:
    with start_control_plane() as plane:
        kubeconfig = manifests.install(plane)
        with start_real_node(plane) as node, Scheduler(plane.folder, "--kubeconfig", kubeconfig) as scheduler:
            scheduler.wait_ready()
            gpu_node = GpuNode(node)
            try:
                yield gpu_node
            finally:
                gpu_node.stop_agents()
