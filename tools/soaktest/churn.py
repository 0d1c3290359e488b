"""Pods come and go. Together they always want all the memory that the cluster has."""

import asyncio
import math
from collections import deque
from collections.abc import Sequence
from http import HTTPStatus
from random import Random

from devcluster.api import Json
from devcluster.objects import GPU_COUNT, pod, resource
from soaktest.client import Client
from soaktest.tally import Pod, Tally
from soaktest.waiting import until

URGENT = resource("scheduling.k8s.io/v1", "PriorityClass", "urgent", value=1000)

_PODS = "/api/v1/namespaces/default/pods"
_OUTDATED = (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT)
_MOST_CREATED_AT_ONCE = 64
# As a part of the bound pods.
_LARGEST_BURST = 0.1
# As a part of the cluster's memory. While more than this waits and has room, the churn pauses.
_LARGEST_BACKLOG = 0.2
_FINISHED_KEPT = 20


class Churn:
    """A pod that waits is left to wait, so that one which the scheduler has lost shows at the next calm."""

    def __init__(self, client: Client, tally: Tally, dice: Random) -> None:
        self.created = 0
        self._client = client
        self._tally = tally
        self._dice = dice
        self._finished: deque[Pod] = deque()
        self._free_names: deque[str] = deque(maxlen=4)

    async def run_to(self, created: int) -> None:
        while self.created < created:
            await until(self._scheduler_keeps_up, "the scheduler to bind the pods that fit")
            bound = self._tally.bound()
            burst = math.ceil(self._dice.uniform(0, _LARGEST_BURST) * len(bound))
            await self._end(self._dice.sample(bound, min(burst, created - self.created)))
            await self._replenish()

    async def fill_to_the_last_unit(self) -> None:
        """Replaces the waiting pods with one of a single unit for each unit that is free."""
        await self._see_gone(self._tally.waiting())
        free = self._tally.capacity - self._tally.used
        await self._create([pod(f"filler-{i}", 1) for i in range(free)])

    def _scheduler_keeps_up(self) -> bool:
        backlog = sum(each.units for each in self._tally.waiting_with_room())
        return backlog <= _LARGEST_BACKLOG * self._tally.capacity

    async def _end(self, pods: list[Pod]) -> None:
        """Most are deleted. Some finish, and stay a while."""
        finishing = [each for each in pods if self._dice.random() < 0.05]
        await asyncio.gather(*map(self._finish, finishing))
        self._finished.extend(finishing)
        swept = [self._finished.popleft() for _ in range(len(self._finished) - _FINISHED_KEPT)]
        await self._see_gone([each for each in pods if each not in finishing] + swept)

    async def _finish(self, target: Pod) -> None:
        phase = self._dice.choice(["Succeeded", "Failed"])
        await self._client.call(
            "PATCH", f"{_PODS}/{target.name}/status", {"status": {"phase": phase}}, _OUTDATED)
        pods = self._tally.pods
        await until(lambda: target.uid not in pods or not pods[target.uid].units, "a finished pod to be seen")

    async def _see_gone(self, pods: Sequence[Pod]) -> None:
        await asyncio.gather(*(self._delete(each.name, each.uid) for each in pods))
        await until(lambda: not any(each.uid in self._tally.pods for each in pods), "deletions to be seen")
        self._free_names.extend(each.name for each in pods)

    async def _delete(self, name: str, uid: str) -> None:
        await self._client.call("DELETE", f"{_PODS}/{name}", {"preconditions": {"uid": uid}}, _OUTDATED)

    async def _replenish(self) -> None:
        missing = self._tally.capacity - sum(each.units for each in self._tally.pods.values())
        pods: list[Json] = []
        while missing > 0:
            cards, units = (2 if self._dice.random() < 0.05 else 1), self._dice.randint(1, 8)
            pods.append(self._new_pod(self.created + len(pods), cards, units))
            missing -= cards * units
        await self._create(pods)
        # The newest is now and then withdrawn, with its bind under way.
        if pods and self._dice.random() < 0.25:
            name = pods[-1]["metadata"]["name"]
            await self._see_gone([each for each in self._tally.pods.values() if each.name == name])

    def _new_pod(self, serial: int, cards: int, units: int) -> Json:
        """Some take the name of a pod that has just gone, as a StatefulSet's do. A few may preempt."""
        name = self._free_names.pop() if self._free_names else f"pod-{serial}"
        priority: Json = {"priorityClassName": "urgent"} if self._dice.random() < 0.02 else {}
        return pod(name, cards * units, labels={GPU_COUNT: str(cards)} if cards > 1 else None,
                   terminationGracePeriodSeconds=0, **priority)

    async def _create(self, pods: list[Json]) -> None:
        for start in range(0, len(pods), _MOST_CREATED_AT_ONCE):
            await asyncio.gather(*(self._client.call("POST", _PODS, each, [HTTPStatus.CONFLICT])
                                   for each in pods[start:start + _MOST_CREATED_AT_ONCE]))
        self.created += len(pods)
        await until(lambda: self._tally.arrivals >= self.created, "new pods to be seen")
