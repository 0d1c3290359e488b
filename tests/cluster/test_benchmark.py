"""The benchmark runs, and would notice a wrong result. Its figures are not judged here."""

import os
import subprocess

import pytest

from benchmark.contenders import OURS, THEIRS
from benchmark.drain import verify
from benchmark.replicas import Replicas
from benchmark.workloads import Workload
from devcluster.api import NODES, PODS
from devcluster.errors import ClusterError
from devcluster.objects import node, pod
from devcluster.process import run
from devcluster.project import ROOT


def backlog(*arguments, **env):
    return subprocess.run([ROOT / "bench" / "backlog", *arguments], env=os.environ | env,
                          capture_output=True, text=True, timeout=600)


def test_a_small_backlog():
    result = backlog("--nodes", "5", "--pods", "20", "--rounds", "1")
    assert result.returncode == 0, result.stderr
    rows = [line.split("|")[1:-1] for line in result.stdout.splitlines() if line.startswith("|")]
    assert [(row[0].strip(), row[-1].strip()) for row in rows[2:]] == [
        (OURS.title, "20"), (THEIRS.title, "20"), ("ratio", "1.00")]


def test_a_small_summary():
    printed = run([ROOT / "bench" / "summary", "--nodes", "3", "--pods", "20", "--rounds", "1"])
    assert [line.split("`")[1] for line in printed.splitlines() if line.startswith("| `")] == [
        "kubectl get pods -A", "kubectl gpushare", "kubectl inspect gpushare"]


def test_it_says_how_to_build_a_missing_binary(tmp_path):
    result = backlog(GPUSHARE_BIN=str(tmp_path))
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and "cmake --build" in line


def test_its_recount_finds_an_overfilled_card(cluster):
    _, *shares = cluster.create(node("gpu-1", [16]), pod("a", 8), pod("b", 8))
    cluster.start_scheduler()
    for each in shares:
        cluster.bound(each)
    pods = cluster.api.items(PODS)
    verify(OURS, Workload(), cluster.api.items(NODES), pods)
    with pytest.raises(ClusterError, match="card 0 of gpu-1 holds 16 of 15"):
        verify(OURS, Workload(), [node("gpu-1", [15, 15])], pods)


@pytest.mark.parametrize("first_pod, nodes, fault", [(0, [0, 1, 1], "share a node"),
                                                     (20, [0, 1, 3], "unevenly")])
def test_its_recount_finds_replicas_that_break_their_rule(first_pod, nodes, fault):
    def bound_to(node_indexes):
        pods = [Replicas().pod(first_pod + index, OURS.scheduler_name) for index in range(3)]
        for each, index in zip(pods, node_indexes):
            each["spec"]["nodeName"] = Replicas().node(index)["metadata"]["name"]
        return pods

    Replicas().verify(bound_to([0, 1, 2]))
    with pytest.raises(ClusterError, match=fault):
        Replicas().verify(bound_to(nodes))
