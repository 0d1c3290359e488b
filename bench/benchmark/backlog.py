"""Drains a backlog of pods with gpushare-scheduler and with kube-scheduler, and compares them.

It builds nothing: it runs the binary in build/bin, or in the folder that GPUSHARE_BIN names.
"""

import argparse
import sys

from benchmark import report
from benchmark.contenders import OURS, THEIRS
from benchmark.drain import Backlog, Figures, drain
from benchmark.machine import hardware
from benchmark.replicas import Replicas
from benchmark.workloads import CARDS, Workload
from devcluster import programs
from devcluster.errors import ClusterError
from devcluster.process import run
from devcluster.project import built_program
from devcluster.scheduler import PROGRAM

WORKLOADS = {"shares": Workload(), "replicas": Replicas()}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "bench/backlog", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--nodes", type=int, default=1000, help=f"nodes of {len(CARDS)} cards")
    parser.add_argument("--pods", type=int, default=3000, help="pods that wait when the scheduler starts")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each scheduler; the median is shown")
    parser.add_argument("--workload", choices=WORKLOADS, default="shares", help="the kind of pods")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or not 2 <= arguments.pods <= arguments.nodes * len(CARDS):
        parser.error(f"it takes a round or more, and from 2 pods in all to {len(CARDS)} a node")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    versions = [run([program, "--version"]).strip()
                for program in (built_program(PROGRAM), programs.find("kube-scheduler"))]
    backlog = Backlog(WORKLOADS[arguments.workload], arguments.nodes, arguments.pods)

    runs: dict[str, list[Figures]] = {}
    for contender in [OURS, THEIRS] * arguments.rounds:
        figures = drain(contender, backlog)
        runs.setdefault(contender.title, []).append(figures)
        print(f"{contender.title}: {report.line(figures)}", file=sys.stderr)

    print(f"\n{backlog.pods} pods ({arguments.workload}) on {backlog.nodes} nodes of {len(CARDS)} cards; "
          f"median of {arguments.rounds}\n{', '.join(versions)}\n"
          f"{hardware()}, shared with etcd and the API server\n\n{report.table(runs)}")


if __name__ == "__main__":
    try:
        main()
    except ClusterError as error:
        sys.exit(f"bench/backlog: {error}")
