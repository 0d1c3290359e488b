"""Times the agent's answers to a real kubelet during bursts of 24 equal pods over 4 stand-in cards."""

import argparse
import re

from benchmark.command import add_count, execute, new_parser
from benchmark.figures import percentile
from benchmark.machine import cpu_seconds, hardware, peak_memory_mib
from benchmark.report import markdown
from devcluster.gpu_node import GpuNode, reporting_pod, start_gpu_node

CALLS = ("GetPreferredAllocation", "Allocate")
PERCENTILES = {"median": 50, "p90": 90, "p99": 99, "slowest": 100}
PODS_IN_A_BURST = 24


def burst(node: GpuNode, number: int) -> None:
    """Fails unless every container gets the card that is recorded on its pod."""
    pods = [reporting_pod(f"burst-{number}-{each}", 2) for each in range(PODS_IN_A_BURST)]
    node.cards_in_use(node.api.create_all(pods))
    node.remove_pods()


def row(call: str, log: str) -> list[str]:
    milliseconds = list(map(float, re.findall(rf" {call} took (\S+) ms", log)))
    figures = (f"{percentile(milliseconds, percent):.2f} ms" for percent in PERCENTILES.values())
    return [call, str(len(milliseconds)), *figures]


def seen_by_kubelet(node: GpuNode) -> str:
    buckets = node.node.kubelet_metrics().samples("kubelet_device_plugin_alloc_duration_seconds_bucket")
    within = {bucket.labels["le"]: int(bucket.value) for bucket in buckets}
    return (f"By the kubelet's own histogram, {within['0.01']} of {within['+Inf']} calls of Allocate "
            f"took up to 10 ms, and {within['0.05']} up to 50 ms.")


def command_line() -> argparse.ArgumentParser:
    parser = new_parser("allocate", __doc__)
    add_count(parser, "--bursts", 10, "each on an empty node")
    return parser


def main(arguments: argparse.Namespace) -> None:
    with start_gpu_node() as node:
        agent = node.start_agent(node.cards(12, 12, 12, 12), "--log-level=debug")
        for number in range(arguments.bursts):
            burst(node, number)
        table = markdown(["", "calls", *PERCENTILES], [row(call, agent.log()) for call in CALLS])
        print(f"{arguments.bursts} bursts of {PODS_IN_A_BURST} pods, Kubernetes {node.plane.version}\n"
              f"{hardware()}, shared with the control plane, the kubelet and containerd\n\n{table}\n\n"
              f"{seen_by_kubelet(node)}\n"
              f"The agent's peak memory: {peak_memory_mib(agent.pid):.1f} MiB. "
              f"Its CPU time: {cpu_seconds(agent.pid):.1f} s.")


if __name__ == "__main__":
    execute(command_line(), main)
