"""A real containerd with one image, made from the machine's static busybox."""

import hashlib
import io
import json
import platform
import shutil
import tarfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from devcluster.api import Json
from devcluster.process import Process, run
from devcluster.waiting import wait_for

IMAGE = "example.test/busybox:1"
STATE = Path("/run/containerd")
SOCKET = STATE / "containerd.sock"

_TASKS = STATE / "io.containerd.runtime.v2.task/k8s.io"
_CGROUPS = Path("/sys/fs/cgroup")
_CONFIGURATION = """\
version = 2
root = "{folder}/root"
[plugins."io.containerd.internal.v1.opt"]
path = "{folder}/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{image}"
restrict_oom_score_adj = true
disable_hugetlb_controller = true
disable_apparmor = true
cni = {{ bin_dir = "/usr/lib/cni", conf_dir = "{folder}/cni" }}
"""


class Runtime:
    def __init__(self, folder: Path, network: Json) -> None:
        self._folder = folder
        (folder / "cni").mkdir(parents=True)
        (folder / "cni/pods.conf").write_text(json.dumps({"cniVersion": "0.3.1", "name": "pods", **network}))
        (folder / "config.toml").write_text(_CONFIGURATION.format(folder=folder, image=IMAGE))
        (folder / "image.tar").write_bytes(_busybox_archive())
        self.start()
        self.ctr("images", "import", folder / "image.tar")

    def ctr(self, *arguments: str | Path) -> str:
        return run(["ctr", "--namespace=k8s.io", *arguments])

    def start(self) -> None:
        # In a PID namespace of its own, whose end is the end of every container. The shell reaps orphans.
        self._process = Process("containerd", [
            "unshare", "--pid", "--mount-proc", "--fork", "--kill-child", "--propagation=slave",
            "sh", "-c", 'containerd --config "$0" & wait', self._folder / "config.toml"], self._folder)
        self._process.wait_until(SOCKET.exists, "its socket")

    def containers(self) -> set[str]:
        """The IDs of those that run, sandboxes too."""
        return {task.name for task in _TASKS.glob("*")}

    def cut_power(self) -> None:
        """Ends containerd and every container at once, and loses what a reboot loses."""
        self._process.kill()
        for container in self.containers():
            wait_for(lambda: _remove_cgroups(container), f"container {container} to end")
        shutil.rmtree(STATE, ignore_errors=True)


def _remove_cgroups(container: str) -> bool:
    """They are the host's, and can go only when no process is left in them."""
    def groups() -> list[Path]:
        return [*_CGROUPS.glob(f"k8s.io/{container}"), *_CGROUPS.glob(f"*/k8s.io/{container}")]

    for group in groups():
        with suppress(OSError):
            group.rmdir()
    return not groups()


def _busybox_archive() -> bytes:
    layer = _tar({"bin/busybox": Path("/bin/busybox").read_bytes()},
                 links={f"bin/{applet}": "busybox" for applet in ("sh", "sleep", "env", "find")})
    # The variable is as in CUDA's images.
    settings = {"Env": ["PATH=/bin", "NVIDIA_VISIBLE_DEVICES=all"], "Cmd": ["sleep", "999999"]}
    return image_archive(IMAGE, layer, settings)


def image_archive(name: str, layer: bytes, settings: Json) -> bytes:
    configuration = {
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()],
        "os": "linux",
        "config": settings,
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}]
    return _tar({"manifest.json": json.dumps(manifest).encode(),
                 "config.json": json.dumps(configuration).encode(), "layer.tar": layer}, links={})


def _tar(files: Mapping[str, bytes], links: Mapping[str, str]) -> bytes:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755
            tar.addfile(entry, io.BytesIO(content))
        for name, target in links.items():
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            tar.addfile(entry)
    return archive.getvalue()
