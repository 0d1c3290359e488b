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
    """Fails if the last third of one process's samples is above the middle one.

    In the first third its pools and the heap's gaps grow to their working size.
    """
    if len(samples) < _FEWEST_SAMPLES:
        return "The run is too short to judge memory."
    third = len(samples) // 3
    early, late = median(samples[third:-third]), median(samples[-third:])
    figures = f"{early:.1f} MiB in the middle third of the last scheduler's life, {late:.1f} MiB in the last"
    if late > early + _MOST_GROWTH_MIB:
        raise ClusterError(f"memory grows: {figures}")
    return f"Memory is flat: {figures}."
