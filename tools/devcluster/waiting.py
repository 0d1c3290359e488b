"""Waits on conditions, so that nothing depends on the speed of the machine."""

import time
from collections.abc import Callable
from typing import TypeVar

from devcluster.errors import ClusterError

T = TypeVar("T")


def wait_for(condition: Callable[[], T | None], what: str, timeout: float = 60) -> T:
    """Polls `condition` until it returns something true, and returns that."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise ClusterError(f"waited {timeout:g} s in vain for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return result
