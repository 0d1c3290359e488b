"""Feeds every change of every pod to the tally, with no gap, straight from the API server."""

from http import HTTPStatus

from devcluster.api import PODS
from devcluster.errors import ClusterError
from soaktest.client import Client
from soaktest.tally import Tally


class Checker:
    """`version` is one at which there were no pods."""

    def __init__(self, client: Client, tally: Tally, version: int) -> None:
        self.events = 0
        self.versions_listed = 0
        self._client = client
        self._tally = tally
        self._version = version

    async def follow(self) -> None:
        while True:
            async for event in self._client.watch(PODS, self._version):
                kind, pod = event["type"], event["object"]
                if kind == "ERROR":
                    await self._list_next_version()
                    continue
                if kind == "DELETED":
                    self._tally.remove(pod["metadata"]["uid"])
                elif kind != "BOOKMARK":
                    self._tally.put(pod)
                self.events += kind != "BOOKMARK"
                self._version = int(pod["metadata"]["resourceVersion"])

    async def _list_next_version(self) -> None:
        """A restarted API server cannot replay what came before it, but etcd still has each version.

        One version is at most one change. So stepping through them until a watch is granted misses none.
        """
        wanted = self._version + 1
        listed = await self._client.call(
            "GET", f"{PODS}?resourceVersionMatch=Exact&resourceVersion={wanted}", accept=[HTTPStatus.GONE])
        if listed["kind"] == "Status":
            raise ClusterError(f"the checker has a gap at version {wanted}: {listed['message']}")
        self._tally.replace(listed["items"])
        self._version = wanted
        self.versions_listed += 1
