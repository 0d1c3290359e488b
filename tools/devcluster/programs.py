"""Finds the Kubernetes programs: on PATH, else in the cache, which conda or a download fills.

From a shell, `python3 -m devcluster.programs helm` prints a program's path.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from devcluster import sources
from devcluster.errors import ClusterError

# The supported minor versions, oldest first, each with a patch that conda-forge has too.
RELEASES = {"1.30": "1.30.3", "1.31": "1.31.4", "1.32": "1.32.3", "1.33": "1.33.4", "1.34": "1.34.3"}


def _minor(version_text: str) -> str | None:
    match = re.search(r"\d+\.\d+", version_text)
    return match[0] if match else None


def _minor_of(program: str) -> str | None:
    flags = ["version", "--client"] if Path(program).name == "kubectl" else ["--version"]
    try:
        return _minor(subprocess.run([program, *flags], capture_output=True, text=True, timeout=30).stdout)
    except (OSError, subprocess.TimeoutExpired):
        return None


def default_version() -> str:
    """The version asked for, else that of a supported API server on PATH, else the newest."""
    if asked := os.environ.get("GPUSHARE_KUBE_VERSION"):
        return asked
    server = shutil.which("kube-apiserver")
    minor = _minor_of(server) if server else None
    return RELEASES[minor] if minor in RELEASES else list(RELEASES.values())[-1]


DEFAULT_VERSION = default_version()


def find(name: str, version: str = DEFAULT_VERSION) -> Path:
    """The program for that version of Kubernetes ("1.30" or "1.30.3"), installed if need be."""
    source = sources.source_of(name, _full_version(version))
    return _on_path(source) or _in_cache(source)


def _full_version(version: str) -> str:
    full = RELEASES.get(version.removeprefix("v"), version.removeprefix("v"))
    if not re.fullmatch(r"\d+\.\d+\.\d+", full):
        raise ClusterError(f"{version!r} is not a Kubernetes version: write {', '.join(RELEASES)} or X.Y.Z")
    return full


def _on_path(source: sources.Source) -> Path | None:
    found = _kubectl_beside_server() if source.name == "kubectl" else shutil.which(source.name)
    if not found or (source.is_kubernetes and _minor_of(found) != _minor(source.version)):
        return None
    return Path(found).absolute()


def _kubectl_beside_server() -> str | None:
    """A kubectl on its own is often a wrapper, which calls its owner's cluster to choose a version."""
    server = shutil.which("kube-apiserver")
    return shutil.which("kubectl", path=Path(server).parent) if server else None


def _in_cache(source: sources.Source) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gpushare"
    program = cache / source.folder / source.name
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        # The rename is atomic: an interrupted or concurrent install never leaves half a program.
        with tempfile.TemporaryDirectory(dir=cache, prefix="partial-") as staging:
            _fetch(source, Path(staging), program.parent).replace(program)
    return program


def _fetch(source: sources.Source, staging: Path, destination: Path) -> Path:
    conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    origin = f"conda-forge ({source.conda_package})" if conda else source.url
    print(f"Installing {source.name} from {origin} into {destination}", file=sys.stderr, flush=True)
    return sources.from_conda(source, conda, staging) if conda else sources.from_release(source, staging)


if __name__ == "__main__":
    try:
        for wanted in sys.argv[1:]:
            print(find(wanted))
    except ClusterError as error:
        sys.exit(str(error))
