"""One measurement: a scheduler starts on a control plane of its own, and drains a backlog."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from benchmark.contenders import Contender
from benchmark.machine import cpu_seconds, peak_memory_mib
from benchmark.workloads import Workload
from devcluster import manifests
from devcluster.api import EVENTS, NODES, PODS, Api, Json
from devcluster.control_plane import start_control_plane
from devcluster.errors import ClusterError
from devcluster.pods import node_of
from devcluster.recount import count_cards

# Both schedulers may drop events under load, so the last one is known only by the silence after it.
_QUIET_SECONDS = 2


@dataclass(frozen=True)
class Backlog:
    workload: Workload
    nodes: int
    pods: int


@dataclass(frozen=True)
class Figures:
    pods_per_second: float
    cpu_ms_per_pod: float
    peak_mib: float
    seconds_to_first_bind: float
    seconds_to_last_event: float
    events: float


def drain(contender: Contender, backlog: Backlog) -> Figures:
    with start_control_plane() as plane:
        api = plane.api
        manifests.install(plane)
        api.create_all(map(backlog.workload.node, range(backlog.nodes)))
        api.create_all(backlog.workload.pod(i, contender.scheduler_name) for i in range(backlog.pods))

        # A form that neither contender watches in, so that the API server does the same extra work for both.
        binds = api.watch(PODS, metadata_only=True, fieldSelector="spec.nodeName!=")
        with closing(binds), contender.start(plane) as scheduler:
            started = time.monotonic()
            bind_times = _times_of(binds, backlog.pods)
            last_event_time = _time_of_last_event(api)
            figures = Figures(
                pods_per_second=(backlog.pods - 1) / (bind_times[-1] - bind_times[0]),
                cpu_ms_per_pod=1000 * cpu_seconds(scheduler.pid) / backlog.pods,
                peak_mib=peak_memory_mib(scheduler.pid),
                seconds_to_first_bind=bind_times[0] - started,
                seconds_to_last_event=last_event_time - started,
                events=len(api.items(EVENTS, fieldSelector="reason=Scheduled")))
        verify(contender, backlog.workload, api.items(NODES), api.items(PODS))
        return figures


def verify(contender: Contender, workload: Workload, nodes: list[Json], pods: list[Json]) -> None:
    if not all(map(node_of, pods)):
        raise ClusterError(f"{contender.title} left pods unbound")
    workload.verify(pods)
    for card in count_cards(nodes, pods) if contender.knows_cards else []:
        if card.free < 0:
            raise ClusterError(f"card {card.index} of {card.node} holds {card.used} of {card.size}")


def _times_of(binds: Iterator[Json], count: int) -> list[float]:
    try:
        return list(islice((time.monotonic() for event in binds if event["type"] == "ADDED"), count))
    except TimeoutError:
        raise ClusterError("the binds have stopped with pods left: do they all fit?") from None


def _time_of_last_event(api: Api) -> float:
    count, changed = 0, time.monotonic()
    while time.monotonic() - changed < _QUIET_SECONDS:
        page = api.call("GET", f"{EVENTS}?limit=1")
        total = len(page["items"]) + page["metadata"].get("remainingItemCount", 0)
        if total != count:
            count, changed = total, time.monotonic()
        time.sleep(0.1)
    return changed
