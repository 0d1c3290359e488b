"""The server's side of a connection and of its calls, in any version of HTTP, with the means to end badly."""

import asyncio
import socket
import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import cast


class Call(ABC):
    """A request, and the way back to its client. Once it is `over`, whatever is sent goes nowhere."""

    def __init__(self, connection: "Connection", method: str, path: str, headers: dict[str, str]) -> None:
        self.connection = connection
        self.method = method
        self.path = path
        self.headers = headers
        self.body = b""
        self.over = asyncio.Event()

    @abstractmethod
    def begin(self, status: int, headers: Mapping[str, str]) -> None: ...

    @abstractmethod
    async def send(self, data: bytes) -> None: ...

    @abstractmethod
    def end(self) -> None: ...

    @abstractmethod
    def reset(self) -> None:
        """Breaks it off, and spares its neighbours."""


class Dialect(ABC):
    """Turns a connection's bytes into calls, and hands each to `on_call` once its request is whole."""

    def __init__(self, connection: "Connection", on_call: Callable[[Call], None]) -> None:
        self.connection = connection
        self.on_call = on_call

    @abstractmethod
    def receive(self, data: bytes) -> None: ...

    @abstractmethod
    def take_output(self) -> bytes: ...

    @abstractmethod
    def retire_all(self) -> None: ...


class Connection(asyncio.Protocol):
    """Speaks the dialect that TLS has agreed on. It is in `registry` while it is open."""

    def __init__(self, dialects: Mapping[str, type[Dialect]], on_call: Callable[[Call], None],
                 registry: set["Connection"]) -> None:
        self._dialects = dialects
        self._on_call = on_call
        self._registry = registry

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.protocol: str = transport.get_extra_info("ssl_object").selected_alpn_protocol()
        self._dialect = self._dialects[self.protocol](self, self._on_call)
        self._registry.add(self)
        self.flush_soon()

    def data_received(self, data: bytes) -> None:
        self._dialect.receive(data)
        self.flush_soon()

    def connection_lost(self, _: Exception | None) -> None:
        self._registry.discard(self)
        self._dialect.retire_all()

    def reset(self) -> None:
        """With a TCP RST, after what has been sent so far."""
        if not self._transport.is_closing():
            self._flush()
            no_linger = struct.pack("ii", 1, 0)
            self._transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
            self._transport.abort()
        self._dialect.retire_all()

    def flush_soon(self) -> None:
        """Not at once, so that the pieces of a reply share a packet."""
        asyncio.get_running_loop().call_soon(self._flush)

    def _flush(self) -> None:
        if (data := self._dialect.take_output()) and not self._transport.is_closing():
            self._transport.write(data)
