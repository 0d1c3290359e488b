"""Where each program is published, and how to fetch it from conda-forge or its official release."""

import hashlib
import http.client
import platform
import shutil
import subprocess
import tarfile
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from devcluster.errors import ClusterError

KUBERNETES_URL = "https://dl.k8s.io/release"
ETCD_URL = "https://github.com/etcd-io/etcd/releases/download"
HELM_URL = "https://get.helm.sh"
ACTIONLINT_URL = "https://github.com/rhysd/actionlint/releases/download"

ETCD_VERSION = "3.5.21"
HELM_VERSION = "3.19.0"
ACTIONLINT_VERSION = "1.7.12"

KUBERNETES_PACKAGES = {
    "kube-apiserver": "kubernetes-server",
    "kube-controller-manager": "kubernetes-server",
    "kube-scheduler": "kubernetes-server",
    "kubelet": "kubernetes-node",
    "kubectl": "kubernetes-client",
}


@dataclass(frozen=True)
class Source:
    name: str
    version: str
    conda_package: str
    url: str
    checksums_url: str
    archive_member: str | None = None

    @property
    def is_kubernetes(self) -> bool:
        """Kubernetes' own programs must agree in version; any recent etcd or Helm will do."""
        return self.name in KUBERNETES_PACKAGES

    @property
    def folder(self) -> str:
        return f"kubernetes-{self.version}" if self.is_kubernetes else self.name


def source_of(name: str, kubernetes_version: str) -> Source:
    arch = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    if name in KUBERNETES_PACKAGES:
        url = f"{KUBERNETES_URL}/v{kubernetes_version}/bin/linux/{arch}/{name}"
        package = f"{KUBERNETES_PACKAGES[name]}={kubernetes_version}"
        return Source(name, kubernetes_version, package, url, f"{url}.sha256")
    if name == "etcd":
        release, stem = f"{ETCD_URL}/v{ETCD_VERSION}", f"etcd-v{ETCD_VERSION}-linux-{arch}"
        url = f"{release}/{stem}.tar.gz"
        return Source(name, ETCD_VERSION, "etcd>=3.4", url, f"{release}/SHA256SUMS", f"{stem}/etcd")
    if name == "helm":
        url = f"{HELM_URL}/helm-v{HELM_VERSION}-linux-{arch}.tar.gz"
        package = "kubernetes-helm>=3.14"
        return Source(name, HELM_VERSION, package, url, f"{url}.sha256sum", f"linux-{arch}/helm")
    if name == "actionlint":
        stem = f"{ACTIONLINT_URL}/v{ACTIONLINT_VERSION}/actionlint_{ACTIONLINT_VERSION}"
        url = f"{stem}_linux_{arch}.tar.gz"
        return Source(name, ACTIONLINT_VERSION, "actionlint>=1.7", url, f"{stem}_checksums.txt", name)
    raise ClusterError(f"{name!r} is not one of etcd, helm, actionlint, {', '.join(KUBERNETES_PACKAGES)}")


def from_conda(source: Source, conda: str, staging: Path) -> Path:
    # These Go programs need only the system's C library, so they run outside their environment.
    prefix = staging / "environment"
    result = subprocess.run(
        [conda, "create", "--yes", "--quiet", "--no-deps", "--prefix", prefix,
         "--override-channels", "--channel", "conda-forge", source.conda_package],
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    program = prefix / "bin" / source.name
    if result.returncode != 0 or not program.exists():
        cause = " ".join(result.stdout.split())[-300:]
        raise ClusterError(f"{Path(conda).name} could not install {source.conda_package}: {cause}")
    return Path(shutil.copy(program, staging))


def from_release(source: Source, staging: Path) -> Path:
    checksums = _download(source.checksums_url, staging / "checksums").read_text(errors="replace")
    published = _published_checksum(checksums, source)
    download = _download(source.url, staging / "download")
    if hashlib.sha256(download.read_bytes()).hexdigest() != published:
        raise ClusterError(f"{source.url} does not match its published SHA-256 checksum")
    member = source.archive_member
    program = _unpack(download, member, staging / source.name) if member else download
    program.chmod(0o755)
    return program


def _published_checksum(checksums: str, source: Source) -> str:
    """Reads a lone digest, or the download's line in the output of sha256sum."""
    file_name = source.url.rpartition("/")[2]
    for fields in map(str.split, checksums.splitlines()):
        if len(fields) == 1 or fields[1:] == [file_name]:
            return fields[0]
    raise ClusterError(f"{source.checksums_url} has no checksum for {file_name}")


def _download(url: str, file: Path) -> Path:
    try:
        with urllib.request.urlopen(url, timeout=60) as response, file.open("wb") as out:
            shutil.copyfileobj(response, out)
    except (OSError, http.client.HTTPException) as error:
        raise ClusterError(f"cannot download {url}: {error}") from error
    return file


def _unpack(archive: Path, member: str, file: Path) -> Path:
    with tarfile.open(archive) as tar:
        content = tar.extractfile(member) if member in tar.getnames() else None
        if content is None:
            raise ClusterError(f"the release archive has no {member}")
        file.write_bytes(content.read())
    return file
