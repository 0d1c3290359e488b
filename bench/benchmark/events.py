"""Counts the events that schedulers record."""

import time

from devcluster.api import EVENTS, Api

# Both schedulers may drop events under load, so the last one may be known only by the silence after it.
_QUIET_SECONDS = 2


def count_events(api: Api) -> int:
    page = api.call("GET", f"{EVENTS}?limit=1")
    return len(page["items"]) + int(page["metadata"].get("remainingItemCount", 0))


def wait_for_last_event(api: Api, expected_total: float = float("inf")) -> float:
    """Returns the monotonic time at which it was seen."""
    total, changed = 0, time.monotonic()
    while total < expected_total and time.monotonic() - changed < _QUIET_SECONDS:
        time.sleep(0.1)
        if (now := count_events(api)) != total:
            total, changed = now, time.monotonic()
    return changed
