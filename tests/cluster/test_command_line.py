"""A mistake at start-up ends the program with one line that names it."""

import re
import socket
import subprocess

import pytest

from devcluster.ports import LOOPBACK, reserve_port
from devcluster.project import built_program
from devcluster.scheduler import PROGRAM


@pytest.fixture
def run(cluster):
    return lambda *arguments: subprocess.run(
        [built_program(PROGRAM), *arguments], env=cluster.environment(), cwd=cluster.folder,
        capture_output=True, text=True, timeout=60)


def assert_fails(result, status, naming):
    assert (result.returncode, result.stdout) == (status, "")
    [line] = result.stderr.splitlines()
    assert naming in line


def test_help_lists_the_flags(run):
    result = run("--help")
    assert (result.returncode, result.stderr) == (0, "")
    for flag in ("--kubeconfig", "--scheduler-name", "--listen", "--policy", "--log-level", "--log-format"):
        assert flag in result.stdout


def test_version_is_that_of_the_build_info_metric(cluster, run):
    [info] = cluster.start_scheduler().metrics().samples("gpushare_build_info")
    result = run("--version")
    assert result.returncode == 0
    assert re.fullmatch(rf"{PROGRAM} {re.escape(info.labels['version'])}\n", result.stdout)


@pytest.mark.parametrize("arguments, naming", [
    (["--no-such-flag"], "--no-such-flag"),
    (["stray"], "stray"),
    (["--policy"], "--policy"),
    (["--policy", "fastest"], "binpack"),
    (["--policy", "two\nlines"], "binpack"),
    (["--scheduler-name", ""], "--scheduler-name"),
    (["--listen", "nowhere"], "--listen"),
    (["--listen", "127.0.0.1:65536"], "--listen"),
    (["--log-level", "loud"], "--log-level"),
    (["--log-format", "xml"], "--log-format"),
    (["--request-timeout", "0"], "--request-timeout"),
    (["--watch-timeout", "soon"], "--watch-timeout"),
    (["--max-writes=-1"], "--max-writes"),
    (["--scheduler-name", "gpushare-stand-in"], "stand-ins"),
    (["--hold-template", "no-namespace"], "NAMESPACE/NAME"),
    (["--stand-in-template", "ours/a,b"], "NAMESPACE/NAME"),
    (["--most-stand-ins", "0"], "--most-stand-ins"),
], ids=str)
def test_a_bad_flag(run, arguments, naming):
    assert_fails(run("--kubeconfig", "unread", *arguments), 2, naming)


@pytest.mark.parametrize("content, naming", [
    pytest.param(None, "No such file", id="missing"),
    pytest.param(b"", "context", id="empty"),
    pytest.param(b"clusters: [unclosed", "broken.yaml:1", id="not YAML"),
    pytest.param(bytes(range(256)), "broken.yaml", id="binary"),
    pytest.param(b"current-context: gone", "gone", id="no such context"),
])
def test_a_bad_kubeconfig(cluster, run, content, naming):
    if content is not None:
        (cluster.folder / "broken.yaml").write_bytes(content)
    result = run("--kubeconfig", "broken.yaml")
    assert_fails(result, 1, naming)
    assert "broken.yaml" in result.stderr


@pytest.mark.parametrize("user, naming", [
    ({"tokenFile": "lost.token"}, "lost.token"),
    ({"client-certificate": "lost.crt", "client-key": "lost.key"}, "lost.crt"),
    ({"auth-provider": {"name": "oidc"}}, "oidc"),
], ids=["token file", "certificate", "auth provider"])
def test_a_user_that_cannot_log_in(cluster, run, user, naming):
    assert_fails(run("--kubeconfig", cluster.kubeconfig(user=user)), 1, naming)


def test_no_kubeconfig_anywhere(run):
    assert_fails(run(), 1, "kubeconfig")


def test_a_port_that_is_taken(cluster, run):
    port = reserve_port()
    with socket.create_server((LOOPBACK, port)):
        result = run("--kubeconfig", cluster.kubeconfig(), "--listen", f"{LOOPBACK}:{port}")
    assert_fails(result, 1, str(port))
