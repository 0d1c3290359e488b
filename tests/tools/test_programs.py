"""Finding the Kubernetes programs, with a local server in place of the official releases."""

import hashlib
import io
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from devcluster import programs, sources
from devcluster.errors import ClusterError

ETCD = f"etcd-v{sources.ETCD_VERSION}-linux-arm64"
HELM = f"helm-v{sources.HELM_VERSION}-linux-arm64"
API_SERVER_PATH = "/kubernetes/v1.30.3/bin/linux/arm64/kube-apiserver"
ETCD_PATH = f"/etcd/v{sources.ETCD_VERSION}/{ETCD}.tar.gz"
ETCD_SUMS_PATH = f"/etcd/v{sources.ETCD_VERSION}/SHA256SUMS"
HELM_PATH = f"/helm/{HELM}.tar.gz"


def program_saying(text):
    return f"#!/bin/sh\necho '{text}'\n".encode()


def archive_of(member, content):
    buffer, entry = io.BytesIO(), tarfile.TarInfo(member)
    entry.size = len(content)
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def digest(content):
    return hashlib.sha256(content).hexdigest()


def output_of(program):
    return subprocess.check_output([program], text=True).strip()


def published_files():
    server = program_saying("released kube-apiserver")
    etcd = archive_of(f"{ETCD}/etcd", program_saying("released etcd"))
    helm = archive_of("linux-arm64/helm", program_saying("released helm"))
    return {
        API_SERVER_PATH: server,
        f"{API_SERVER_PATH}.sha256": digest(server).encode(),
        ETCD_PATH: etcd,
        ETCD_SUMS_PATH: f"{'0' * 64}  etcd-darwin.zip\n{digest(etcd)}  {ETCD}.tar.gz\n".encode(),
        HELM_PATH: helm,
        f"{HELM_PATH}.sha256sum": f"{digest(helm)}  {HELM}.tar.gz\n".encode(),
    }


@pytest.fixture(autouse=True)
def releases(monkeypatch):
    """The files that the server has, by path."""
    files = published_files()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in files else 404)
            self.end_headers()
            self.wfile.write(files.get(self.path, b""))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        for project in ("kubernetes", "etcd", "helm"):
            url = f"http://127.0.0.1:{server.server_port}/{project}"
            monkeypatch.setattr(sources, f"{project.upper()}_URL", url)
        monkeypatch.setattr(sources.platform, "machine", lambda: "aarch64")
        monkeypatch.setenv("no_proxy", "*")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield files
        server.shutdown()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a cache"))
    return tmp_path / "a cache" / "gpushare"


@pytest.fixture(autouse=True)
def put_on_path(tmp_path, monkeypatch):
    """PATH starts empty."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("GPUSHARE_KUBE_VERSION", raising=False)

    def put(name, content):
        (tmp_path / name).write_bytes(content)
        (tmp_path / name).chmod(0o755)
        return tmp_path / name

    return put


@pytest.mark.parametrize("name", ["kube-apiserver", "etcd", "helm"])
def test_a_release_is_announced_and_downloaded_once(name, releases, capsys):
    program = programs.find(name, "1.30")
    assert output_of(program) == f"released {name}"
    assert f"Installing {name} from http://127.0.0.1" in capsys.readouterr().err

    releases.clear()
    assert programs.find(name, "v1.30.3") == program
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("name, path, content, complaint", [
    ("kube-apiserver", API_SERVER_PATH, program_saying("tampered"), "does not match its published SHA-256"),
    ("helm", HELM_PATH, published_files()[HELM_PATH][:40], "does not match its published SHA-256"),
    ("kube-apiserver", f"{API_SERVER_PATH}.sha256", b"", "has no checksum for kube-apiserver"),
    ("etcd", ETCD_SUMS_PATH, b"<p>Please sign in</p>", f"has no checksum for {ETCD}"),
], ids=["changed", "cut short", "empty checksum", "a page for a checksum"])
def test_a_bad_download_is_refused_and_leaves_nothing(name, path, content, complaint, releases, cache):
    releases[path] = content
    with pytest.raises(ClusterError, match=complaint):
        programs.find(name, "1.30.3")
    assert not [file for file in cache.rglob("*") if file.is_file()]


@pytest.mark.parametrize("name, version, complaint", [
    ("kubelet", "1.30.99", "cannot download .*v1.30.99.*404"),
    ("kubelet", "../latest", "is not a Kubernetes version"),
    ("kubeadm", "1.30.3", "is not one of etcd, helm"),
])
def test_what_does_not_exist_is_named(name, version, complaint):
    with pytest.raises(ClusterError, match=complaint):
        programs.find(name, version)


def test_path_comes_first_but_only_for_the_same_minor_version(put_on_path):
    on_path = put_on_path("kube-apiserver", program_saying("Kubernetes v1.32.7"))
    assert programs.find("kube-apiserver", "1.32.3") == on_path
    assert output_of(programs.find("kube-apiserver", "1.30.3")) == "released kube-apiserver"


def test_kubectl_on_path_counts_only_beside_an_api_server(put_on_path):
    kubectl = put_on_path("kubectl", program_saying("Client Version: v1.30.3"))
    with pytest.raises(ClusterError, match="cannot download"):
        programs.find("kubectl", "1.30")
    put_on_path("kube-apiserver", program_saying("Kubernetes v1.30.3"))
    assert programs.find("kubectl", "1.30") == kubectl


@pytest.mark.parametrize("on_path, asked, wanted", [
    ("v1.32.7", "", "1.32.3"), ("v1.32.7", "1.30.3", "1.30.3"), ("v1.19.0", "", "1.34.3")])
def test_the_default_version(on_path, asked, wanted, put_on_path, monkeypatch):
    put_on_path("kube-apiserver", program_saying(f"Kubernetes {on_path}"))
    monkeypatch.setenv("GPUSHARE_KUBE_VERSION", asked)
    assert programs.default_version() == wanted


@pytest.mark.parametrize("installer", ["micromamba", "mamba", "conda"])
def test_conda_comes_before_a_download_and_uses_conda_forge_alone(installer, put_on_path):
    put_on_path(installer, b"""#!/bin/sh
        arguments=$*
        while [ "$1" != --prefix ]; do shift; done
        /bin/mkdir -p "$2/bin" && echo "$arguments" >"$2/bin/kube-apiserver"
    """)
    arguments = programs.find("kube-apiserver", "1.30").read_text()
    assert arguments.endswith("--override-channels --channel conda-forge kubernetes-server=1.30.3\n")


def test_a_failure_of_conda_is_passed_on(put_on_path):
    put_on_path("conda", program_saying("no such package") + b"exit 1\n")
    with pytest.raises(ClusterError, match="conda could not install etcd>=3.4: no such package"):
        programs.find("etcd", "1.30")
