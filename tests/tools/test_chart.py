"""The chart, the plain YAML and the examples, as a real API server takes them."""

import json
import shutil
import subprocess

import pytest
import yaml

from devcluster import programs
from devcluster.api import ApiError
from devcluster.control_plane import start_control_plane
from devcluster.manifests import NAMESPACE, SCHEDULER, install
from devcluster.objects import node, pod, resource
from devcluster.pods import node_of
from devcluster.process import run
from devcluster.project import ROOT
from devcluster.scheduler import Scheduler

MANIFESTS = ROOT / "manifests"


@pytest.fixture
def plane():
    with start_control_plane() as started:
        yield started


def chart_objects(plane, label="name=gpushare-scheduler"):
    kinds = ("deployments,daemonsets,services,serviceaccounts,clusterroles,clusterrolebindings,"
             "validatingadmissionpolicies,validatingadmissionpolicybindings")
    found = plane.kubectl("get", kinds, "-A", "-l", f"app.kubernetes.io/{label}", "-o", "json")
    # kubectl 1.30 prints an empty list of policies as if it were an object.
    return {item["kind"]: item for item in json.loads(found)["items"] if "name" in item["metadata"]}


def assert_serves_the_shipped_names(plane, spec, *more_arguments, mounted_at="/etc/gpushare"):
    """Runs the scheduler with the arguments that the pod `spec` gives it, but on a free port."""
    arguments = [each.replace("/etc/gpushare", str(mounted_at))
                 for each in spec["containers"][0]["args"] if not each.startswith("--listen=")]
    plane.api.create(node("gpu", [16]))
    pods = [plane.api.create(pod(name, 1, scheduler=name))
            for name in ("gpushare-scheduler", "aliyun", "ack-co-scheduler")]
    with Scheduler(plane.folder, *arguments, *more_arguments) as scheduler:
        scheduler.wait_until(lambda: all(node_of(plane.api.read(each)) for each in pods), "the binds")


def test_the_deployment_serves_the_shipped_names(plane):
    kubeconfig = install(plane)
    spec = chart_objects(plane)["Deployment"]["spec"]["template"]["spec"]
    assert_serves_the_shipped_names(plane, spec, "--kubeconfig", kubeconfig)


def test_the_pod_is_admitted_as_critical_under_restricted_pod_security(plane):
    plane.kubectl("apply", "-k", MANIFESTS, "--warnings-as-errors")
    spec = chart_objects(plane)["Deployment"]["spec"]["template"]["spec"]
    plane.kubectl("label", "--overwrite", "ns", NAMESPACE, "pod-security.kubernetes.io/enforce=restricted")

    admitted = plane.api.create(resource("v1", "Pod", "as-shipped", NAMESPACE, spec=spec))
    assert admitted["spec"]["priority"] == 2_000_000_000

    with pytest.raises(ApiError, match="violates PodSecurity.*restricted"):
        plane.api.create(resource("v1", "Pod", "as-root", NAMESPACE, spec=spec | {"securityContext": {}}))


def test_helm_installs_with_ones_own_image_and_leaves_nothing(plane):
    helm = [programs.find("helm"), "--kubeconfig", plane.admin_kubeconfig, "--namespace", "elsewhere"]
    run([*helm, "install", "gpushare", MANIFESTS / "chart", "--create-namespace",
         "--set", "scheduler.image=example.test/mine:1"])
    installed = chart_objects(plane)
    spec = installed["Deployment"]["spec"]["template"]["spec"]
    assert spec["containers"][0]["image"] == "example.test/mine:1"
    assert installed["ClusterRoleBinding"]["subjects"] == [
        {"kind": "ServiceAccount", "namespace": "elsewhere", "name": spec["serviceAccountName"]}]

    run([*helm, "uninstall", "gpushare"])
    assert chart_objects(plane, "part-of=gpushare") == {}


def test_the_examples_are_valid(plane):
    created = plane.kubectl("apply", "-f", MANIFESTS / "examples", "--warnings-as-errors", "-o", "name")
    assert len(created.split()) == len(list((MANIFESTS / "examples").iterdir()))


def test_the_static_pod_signs_in_with_its_kubeconfig(plane, tmp_path):
    static = MANIFESTS / "static-pod"
    plane.kubectl("apply", "-f", static / "rbac.yaml", "-f", static / "pod.yaml", "--warnings-as-errors")
    client = plane.authority.issue_client(SCHEDULER)
    shutil.copy(plane.authority.certificate, tmp_path / "ca.crt")
    shutil.copy(client.certificate, tmp_path / "client.crt")
    shutil.copy(client.key, tmp_path / "client.key")
    kubeconfig = (static / "kubeconfig").read_text()
    (tmp_path / "kubeconfig").write_text(kubeconfig.replace(":6443", f":{plane.port}"))

    spec = yaml.safe_load((static / "pod.yaml").read_text())["spec"]
    assert_serves_the_shipped_names(plane, spec, mounted_at=tmp_path)


def test_the_check_fails_until_a_changed_chart_is_rendered(tmp_path):
    for folder in ("manifests", "tools"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    render, values = tmp_path / "tools/render-manifests", tmp_path / "manifests/chart/values.yaml"
    values.write_text(values.read_text().replace("policy: binpack", "policy: spread"))

    stale = subprocess.run([render, "--check"], capture_output=True, text=True)
    assert stale.returncode == 1
    assert '+            - "--policy=spread"' in stale.stdout

    run([render])
    assert run([render, "--check"]) == ""
