"""A workload in which every pod's place depends on where other pods are."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from benchmark.workloads import ZONES, Workload
from devcluster.api import Json
from devcluster.constraints import HOST, ZONE, away_from, pod_term, spread
from devcluster.errors import ClusterError

REPLICAS = 20
FEWEST_NODES = 21  # A node for each replica, in even zones.


class Replicas(Workload):
    """Apps of 20 replicas, which by turns want a node each, even zones, or both."""

    name = "replicas"

    def pod(self, index: int, scheduler_name: str) -> Json:
        app = f"app-{index // REPLICAS}"
        apart = {"affinity": away_from(pod_term(app, HOST))}
        even = {"topologySpreadConstraints": [spread(app, ZONE)]}
        made = super().pod(index, scheduler_name)
        made["metadata"]["labels"] = {"app": app}
        made["spec"] |= (apart, even, apart | even)[index // REPLICAS % 3]
        return made

    def verify(self, pods: Sequence[Json]) -> None:
        super().verify(pods)
        apps = defaultdict(list)
        for each in pods:
            apps[each["metadata"]["labels"]["app"]].append(each["spec"])
        for app, specs in apps.items():
            nodes = [spec["nodeName"] for spec in specs]
            if "affinity" in specs[0] and len(set(nodes)) < len(nodes):
                raise ClusterError(f"replicas of {app} share a node")
            if "topologySpreadConstraints" in specs[0] and self._zone_skew(nodes) > 1:
                raise ClusterError(f"replicas of {app} are spread unevenly")

    def _zone_skew(self, nodes: Sequence[str]) -> int:
        counts = Counter(self._zone(int(name.removeprefix("gpu-"))) for name in nodes)
        per_zone = [counts[self._zone(index)] for index in range(ZONES)]
        return max(per_zone) - min(per_zone)

    def _zone(self, node_index: int) -> str:
        return str(self.node(node_index)["metadata"]["labels"][ZONE])
