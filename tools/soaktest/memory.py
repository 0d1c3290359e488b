"""Whether the scheduler's memory stays flat."""

import mmap
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from devcluster.errors import ClusterError

_FEWEST_SAMPLES = 6
_MOST_GROWTH_MIB = 2


def resident_mib(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * mmap.PAGESIZE / 2**20


def judge_growth(samples: Sequence[float]) -> str:
    """Holds the last third of one process's samples against the first. Fails if they have grown."""
    if len(samples) < _FEWEST_SAMPLES:
        return "The run is too short to judge memory."
    third = len(samples) // 3
    early, late = median(samples[:third]), median(samples[-third:])
    figures = f"{early:.1f} MiB in the first third of the last scheduler's life, {late:.1f} MiB in the last"
    if late > early + _MOST_GROWTH_MIB:
        raise ClusterError(f"memory grows: {figures}")
    return f"Memory is flat: {figures}."
