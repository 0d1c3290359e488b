"""Times binds from outside, in the same way for every contender."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.client import HTTPException

from benchmark.arena import RUN_PODS
from devcluster.api import Api
from devcluster.errors import ClusterError
from devcluster.objects import pod
from devcluster.process import Process
from devcluster.waiting import wait_for

_PATIENCE_SECONDS = 900
_LAST_MARK = "last-mark"


class Observer:
    """Made by `observe_binds`. `bound` has the monotonic time at which each pod was first seen bound."""

    def __init__(self, api: Api) -> None:
        self.bound: dict[str, float] = {}
        self._api = api
        newest = api.call("GET", f"{RUN_PODS}?limit=1")["metadata"]["resourceVersion"]
        self._thread = threading.Thread(target=self._follow, args=[newest], daemon=True)

    def start(self) -> None:
        """Returns once the watch is open."""
        self._thread.start()
        self._mark("first-mark")

    def stop(self) -> None:
        self._mark(_LAST_MARK)

    def wait(self, count: int, scheduler: Process | None = None) -> None:
        """Until that many pods are bound, but not for a dead scheduler."""
        waiting = scheduler.wait_until if scheduler else wait_for
        waiting(partial(self._has_seen, count), f"{count} binds", _PATIENCE_SECONDS)

    def _has_seen(self, count: int) -> bool:
        watching = self._thread.is_alive()
        if len(self.bound) < count and not watching:
            raise ClusterError("the watch for binds fell silent or was cut: do all pods fit?")
        return len(self.bound) >= count

    def _mark(self, name: str) -> None:
        """Sends a pod that is bound from birth through the watch."""
        count = len(self.bound)
        mark = self._api.create(pod(name, nodeName="no-node"))
        self.wait(count + 1)
        del self.bound[name]
        self._api.delete(mark)

    def _follow(self, version: str) -> None:
        # A form that no contender watches in, so that the API server does the same extra work for all.
        events = self._api.watch(RUN_PODS, metadata_only=True, fieldSelector="spec.nodeName!=",
                                 resourceVersion=version)
        with suppress(OSError, HTTPException, ClusterError), closing(events):
            for name in (each["object"]["metadata"]["name"] for each in events if each["type"] == "ADDED"):
                self.bound[name] = time.monotonic()
                if name == _LAST_MARK:
                    return


@contextmanager
def observe_binds(api: Api) -> Iterator[Observer]:
    observer = Observer(api)
    observer.start()
    yield observer
    observer.stop()
