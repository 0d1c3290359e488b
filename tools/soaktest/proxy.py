"""Stands between the scheduler and the API server, and lets a fault take over any one call.

The scheduler speaks HTTP/2 and HTTP/1.1 over TLS to it, as it would to the API server. Its token passes
through, so the API server judges its rights.
"""

import asyncio
import ssl
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

import aiohttp
from yarl import URL

from devcluster.control_plane import ControlPlane
from devcluster.ports import LOOPBACK, reserve_port
from soaktest.calls import Call, Connection, Dialect
from soaktest.client import open_session
from soaktest.http1 import Http1
from soaktest.http2 import Http2

_DIALECTS: dict[str, type[Dialect]] = {"h2": Http2, "http/1.1": Http1}
_REPLY_HEADERS = ("content-type", "content-encoding", "retry-after")


class _Trap(NamedTuple):
    wants: Callable[[Call], bool]
    caught: asyncio.Future[Call]


def _purpose(call: Call) -> str:
    if call.method != "GET":
        return "writes"
    return "watches" if "watch" in URL(call.path, encoded=True).query else "reads"


class Proxy:
    """Made by `start_proxy`. `statuses` counts the API server's own answers, and `traffic` the calls."""

    def __init__(self, upstream: aiohttp.ClientSession, tasks: asyncio.TaskGroup) -> None:
        self.port = reserve_port()
        self.statuses: Counter[int] = Counter()
        self.traffic: Counter[str] = Counter()
        self._upstream = upstream
        self._tasks = tasks
        self._connections: set[Connection] = set()
        self._calls: set[Call] = set()
        self._traps: list[_Trap] = []

    @property
    def idle(self) -> bool:
        """No client is connected, and no call of an earlier one can still reach the API server."""
        return not self._connections and not self._calls

    def accept(self) -> Connection:
        return Connection(_DIALECTS, self._dispatch, self._connections)

    def hang_up(self) -> None:
        for connection in list(self._connections):
            connection.reset()

    @asynccontextmanager
    async def intercept(self, wants: Callable[[Call], bool]) -> AsyncIterator[Call]:
        """Waits for the next such call, and leaves it to the block."""
        trap = _Trap(wants, asyncio.get_running_loop().create_future())
        self._traps.append(trap)
        try:
            yield await trap.caught
        finally:
            self._traps.remove(trap)
            if not trap.caught.cancelled():
                self._calls.remove(trap.caught.result())

    async def deliver(self, call: Call) -> int | None:
        """Takes the request to the API server, and keeps the reply from the client. Returns its status."""
        with suppress(aiohttp.ClientError):
            async with self._forward(call) as reply:
                await reply.read()
                return reply.status
        return None

    async def relay(self, call: Call, stop_at: Callable[[bytes], bool] = lambda _: False) -> bytes | None:
        """Passes the reply on up to the piece that `stop_at` picks. Returns that, with the call left open."""
        try:
            async with self._forward(call) as reply:
                call.begin(reply.status, {name: reply.headers[name]
                                          for name in _REPLY_HEADERS if name in reply.headers})
                async for piece in reply.content.iter_any():
                    if call.over.is_set():
                        break
                    if reply.ok and stop_at(piece):
                        return piece
                    await call.send(piece)
            call.end()
        except aiohttp.ClientError:
            call.connection.reset()  # As a load balancer does when its server is gone.
        return None

    @asynccontextmanager
    async def _forward(self, call: Call) -> AsyncIterator[aiohttp.ClientResponse]:
        async with self._upstream.request(call.method, URL(call.path, encoded=True),
                                          headers=call.headers, data=call.body or None) as reply:
            self.statuses[reply.status] += 1
            yield reply

    def _dispatch(self, call: Call) -> None:
        self._calls.add(call)
        self.traffic[f"{_purpose(call)} over {call.connection.protocol}"] += 1
        if trap := next((trap for trap in self._traps if not trap.caught.done() and trap.wants(call)), None):
            trap.caught.set_result(call)
        else:
            self._tasks.create_task(self.relay(call)).add_done_callback(lambda _: self._calls.remove(call))


@asynccontextmanager
async def start_proxy(plane: ControlPlane) -> AsyncIterator[Proxy]:
    pair = plane.authority.issue_server("proxy", [f"IP:{LOOPBACK}"])
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pair.certificate, pair.key)
    tls.set_alpn_protocols(list(_DIALECTS))
    async with open_session(plane) as upstream, asyncio.TaskGroup() as tasks:
        proxy = Proxy(upstream, tasks)
        server = await asyncio.get_running_loop().create_server(proxy.accept, LOOPBACK, proxy.port, ssl=tls)
        try:
            yield proxy
        finally:
            server.close()
            proxy.hang_up()
