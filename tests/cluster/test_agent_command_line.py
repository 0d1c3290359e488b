"""The agent names a bad flag in one line."""

import subprocess

import pytest
import yaml

from devcluster.agent import PROGRAM
from devcluster.project import ROOT, built_program


def run_agent(*arguments, **variables):
    return subprocess.run([built_program(PROGRAM), "--kubeconfig=/no/such/file", *arguments],
                          env=variables, capture_output=True, text=True, timeout=60)


def test_help_and_version():
    assert "--nvml-library FILE" in run_agent("--help").stdout
    assert run_agent("--version").stdout.startswith(f"{PROGRAM} ")


@pytest.mark.parametrize("argument, cause", [
    ("--node-name=a,spec.x=b", "--node-name takes"),
    ("--reserve=1Gi", '--reserve: write a whole number of MiB or "driver"'),
    ("--reserve=-1", "--reserve: write"),
    ("--device-mode=env", "--device-mode takes one of environment, volume-mounts, cdi"),
    ("--cdi-kind=nvidia.com", "--cdi-kind takes VENDOR/CLASS"),
    ("--device-folder=dev", "--device-folder takes an absolute path"),
    ("--admission-timeout=0", "--admission-timeout takes"),
    ("--listen=nowhere", "--listen: "),
])
def test_a_bad_flag_is_named(argument, cause):
    result = run_agent(argument, NODE_NAME="node")
    [line] = result.stderr.splitlines()
    assert (result.returncode, cause in line) == (2, True), line


def test_it_must_be_told_its_node():
    assert "--node-name, or the variable NODE_NAME" in run_agent().stderr


def test_the_shipped_arguments_get_as_far_as_the_kubeconfig():
    shipped = yaml.safe_load_all((ROOT / "manifests/gpushare.yaml").read_text())
    [container] = next(each for each in shipped if each["kind"] == "DaemonSet")["spec"]["template"]["spec"][
        "containers"]
    result = run_agent(*container["args"], NODE_NAME="node")
    assert (result.returncode, "/no/such/file" in result.stderr) == (1, True)
