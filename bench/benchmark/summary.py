"""Times the kubectl plugin's summary beside `kubectl get pods -A`, on one large cluster.

It builds nothing: it runs the binaries in build/bin, or in the folder that GPUSHARE_BIN names.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping

from benchmark.contenders import OURS
from benchmark.machine import hardware
from benchmark.workloads import CARDS, Workload
from devcluster import manifests
from devcluster.api import PODS
from devcluster.control_plane import ControlPlane, start_control_plane
from devcluster.errors import ClusterError
from devcluster.plugin import search_path
from devcluster.recount import share_of
from devcluster.waiting import wait_for

BASELINE = "kubectl get pods -A"
# No share is over half a card, so this many always fit.
_PODS_A_NODE = 2 * len(CARDS)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "bench/summary", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--nodes", type=int, default=1000, help=f"nodes of {len(CARDS)} cards")
    parser.add_argument("--pods", type=int, default=10_000, help="pods, each with a share")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each command, in turn")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or not 1 <= arguments.pods <= arguments.nodes * _PODS_A_NODE:
        parser.error(f"it takes a round or more, and from 1 pod in all to {_PODS_A_NODE} a node")
    return arguments


def populate(plane: ControlPlane, nodes: int, pods: int) -> int:
    """Has the scheduler bind the pods, so that they are as large as real ones. Returns their shares' sum."""
    workload = Workload()
    manifests.install(plane)
    plane.api.create_all(map(workload.node, range(nodes)))
    created = plane.api.create_all(workload.pod(index, OURS.scheduler_name) for index in range(pods))
    with OURS.start(plane):
        wait_for(lambda: not plane.api.items(PODS, fieldSelector="spec.nodeName=", limit="1"),
                 "all pods to be bound", timeout=1800)
    return sum(map(share_of, created))


def seconds_of(command: str, expected: str, environment: Mapping[str, str]) -> float:
    started = time.monotonic()
    result = subprocess.run(command.split(), env=environment, capture_output=True, text=True)
    seconds = time.monotonic() - started
    if result.returncode != 0 or expected not in result.stdout:
        raise ClusterError(f"{command} did not print {expected!r}: {result.stderr.strip()}")
    return seconds


def table(runs: Mapping[str, list[float]]) -> str:
    baseline = statistics.median(runs[BASELINE])
    lines = ["| command | median, s | range, s | ratio |", "|---|--:|--:|--:|"]
    for command, seconds in runs.items():
        median = statistics.median(seconds)
        spread = f"{min(seconds):.2f} to {max(seconds):.2f}"
        lines.append(f"| `{command}` | {median:.2f} | {spread} | {median / baseline:.2f} |")
    return "\n".join(lines)


def main() -> None:
    arguments = parse_arguments()
    path = search_path()
    with start_control_plane() as plane:
        booked, capacity = populate(plane, arguments.nodes, arguments.pods), arguments.nodes * sum(CARDS)
        environment = {"PATH": path, "KUBECONFIG": str(plane.admin_kubeconfig), "HOME": str(plane.folder)}
        expected = {BASELINE: f"pod-{arguments.pods - 1:06}",
                    "kubectl gpushare": f"\n{booked} of {capacity} GiB booked",
                    "kubectl inspect gpushare": f"\n{booked}/{capacity} ("}
        # The first round fills kubectl's discovery cache, and is not counted.
        _, *rounds = [{command: seconds_of(command, text, environment) for command, text in expected.items()}
                      for _ in range(arguments.rounds + 1)]
        version = plane.api.call("GET", "/version")["gitVersion"]
    print(f"{arguments.pods} pods on {arguments.nodes} nodes of {len(CARDS)} cards; "
          f"{arguments.rounds} rounds; Kubernetes {version}\n"
          f"{hardware()}, shared with etcd and the API server\n")
    print(table({command: [each[command] for each in rounds] for command in expected}))


if __name__ == "__main__":
    try:
        main()
    except ClusterError as error:
        sys.exit(f"bench/summary: {error}")
