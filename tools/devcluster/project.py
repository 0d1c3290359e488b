"""Where this project's own files and programs are."""

import os
from pathlib import Path

from devcluster.errors import ClusterError

ROOT = Path(__file__).resolve().parents[2]


def built_program(name: str) -> Path:
    """Looks in the folder that GPUSHARE_BIN names, by default build/bin."""
    program = Path(os.environ.get("GPUSHARE_BIN") or ROOT / "build" / "bin").resolve() / name
    if not program.is_file():
        raise ClusterError(
            f"{program} is missing: build it with "
            f"`cmake -S . -B build -G Ninja && cmake --build build --target {name}`, "
            "or set GPUSHARE_BIN to the folder that holds it")
    return program
