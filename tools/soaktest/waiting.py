"""Waits on conditions without holding up the event loop."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from devcluster.errors import ClusterError

# In seconds. Several restarts in a row on a busy machine take less.
PATIENCE = 240


@asynccontextmanager
async def patiently(what: Callable[[], str]) -> AsyncIterator[None]:
    """Bounds the time of its block. `what` says what was still missing at the end."""
    try:
        async with asyncio.timeout(PATIENCE):
            yield
    except TimeoutError:
        raise ClusterError(f"waited {PATIENCE} s in vain for {what()}") from None


async def until(condition: Callable[[], bool], what: str) -> None:
    pause = 0.002
    async with patiently(lambda: what):
        while not condition():
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, 0.05)
