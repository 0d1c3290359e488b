"""Recounts a run from the API's objects. A figure counts only if its run was right."""

from collections.abc import Sequence

from benchmark.contenders import Contender
from benchmark.workloads import Workload
from devcluster.api import Json
from devcluster.errors import ClusterError
from devcluster.pods import node_of
from devcluster.recount import count_cards


def verify(contender: Contender, workload: Workload, nodes: Sequence[Json], pods: Sequence[Json]) -> None:
    if not all(map(node_of, pods)):
        raise ClusterError(f"{contender.title} left pods unbound")
    workload.verify(pods)
    for card in count_cards(nodes, pods) if contender.knows_cards else []:
        if card.free < 0:
            raise ClusterError(f"card {card.index} of {card.node} holds {card.used} of {card.size}")
