"""The chart's pods on a real kubelet, from `helm install` to `helm uninstall`."""

import re
from contextlib import suppress
from fnmatch import fnmatch

from devcluster import programs
from devcluster.agent import FakeCards
from devcluster.errors import ClusterError
from devcluster.gpu_node import recorded_uuids, reporting_pod
from devcluster.objects import FINE_SHARES, GPU_MEM, WHOLE_GPU
from devcluster.process import run
from devcluster.project import ROOT
from devcluster.real_node import NODE
from devcluster.waiting import wait_for
from images import PARTS, image_name
from release import CHART, PATIENCE

CONFINED = {"capabilities": 0, "seccomp": True, "root": "ro"}
GUIDE = ROOT / "docs/guides/upgrading.md"


def upgrade_beside(release, workloads):
    containers = [release.container_of(pod) for pod in workloads]
    release.upgrade("next")
    for part in PARTS:
        pod = release.pod_of(part)
        assert pod["spec"]["containers"][0]["image"] == image_name(part, "next")
        assert pod["status"]["containerStatuses"][0]["restartCount"] == 0
    assert [release.container_of(pod) for pod in workloads] == containers


def uninstall_beside(release, workloads, staying):
    containers = [release.container_of(pod) for pod in workloads]
    release.helm("uninstall", "gpushare")
    with suppress(ClusterError):
        wait_for(lambda: not release.own_pods("") and release.objects() == staying, "the rest", PATIENCE)
    assert release.objects() == staying
    assert [release.container_of(pod) for pod in workloads] == containers

    release.node.runtime.ctr("tasks", "kill", containers[0])
    assert release.cards_seen_by(workloads[0], runs=2) == recorded_uuids(workloads[0]) * 2


def traces_on(resource):
    keys = [*resource["metadata"]["annotations"], *resource["status"].get("capacity", {})]
    return {key for key in keys if re.search("gpushare|aliyun|nvidia", key, re.IGNORECASE)}


def assert_the_guide_knows_what_stays(release, workload):
    what_stays, cleaning = GUIDE.read_text().partition("| What stays")[2].split("```sh")
    listed = re.findall("`(.+?)`", what_stays)
    traces = traces_on(release.node.read()) | traces_on(release.api.read(workload))
    assert {trace for trace in traces if not any(fnmatch(trace, name) for name in listed)} == set()

    run(["env", f"PATH={programs.find('kubectl').parent}", f"HOME={release.node.plane.folder}",
         f"KUBECONFIG={release.node.plane.admin_kubeconfig}", f"NODE={NODE}",
         "/bin/sh", "-e", "-c", cleaning.partition("```")[0]])
    assert traces_on(release.node.read()) <= {GPU_MEM, FINE_SHARES, WHOLE_GPU}


def test_with_the_default_values(release):
    staying = release.objects() | {"pod/first", "pod/second"}
    cards = FakeCards(release.node.plane.folder, [16384] * 2)
    release.install([], cards, ["gpushare=true"])
    assert release.privileges_of("scheduler") == {"user": 65532, **CONFINED}
    assert release.privileges_of("agent") == {"user": 0, **CONFINED}

    first = release.start_workload(reporting_pod("first", 10))
    upgrade_beside(release, [first])
    second = release.start_workload(reporting_pod("second", 10))
    assert sorted(recorded_uuids(first) + recorded_uuids(second)) == cards.uuids

    uninstall_beside(release, [first, second], staying)
    assert_the_guide_knows_what_stays(release, first)


def test_with_the_values_for_aks_and_isolation(release):
    staying = release.objects() | {"pod/share", "pod/whole", "pod/later", "pod/waiting"}
    cards = FakeCards(release.node.plane.folder, [16384] * 2)
    release.install(["--values", CHART / "values-aks.yaml", "--set=isolation.enabled=true"], cards,
                    ["kubernetes.azure.com/accelerator=nvidia", "ack.node.gpu.schedule=cgpu"])

    share = release.start_workload(reporting_pod("share", 10))
    mounts = release.node.runtime.ctr("containers", "info", release.container_of(share))
    assert "libgpushare-limit.so" in mounts
    [hold] = release.own_pods("gpushare.dev/role=hold")
    whole = release.start_workload(
        reporting_pod("whole", limits={WHOLE_GPU: 1}, scheduler="default-scheduler"))
    assert sorted(recorded_uuids(share) + recorded_uuids(whole)) == cards.uuids

    upgrade_beside(release, [share, whole, hold])
    later = release.start_workload(reporting_pod("later", 4))
    release.api.create(reporting_pod("waiting", 8))
    wait_for(lambda: release.own_pods("gpushare.dev/role=stand-in"), "a stand-in", PATIENCE)

    uninstall_beside(release, [share, whole, later], staying)
    assert_the_guide_knows_what_stays(release, share)
