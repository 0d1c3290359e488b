"""The server's side of HTTP/2, with the means to answer badly."""

import asyncio
import socket
import struct
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, cast

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.errors import ErrorCodes
from hpack import hpack

_CONFIGURATION = H2Configuration(client_side=False, header_encoding="utf-8", validate_inbound_headers=False,
                                 validate_outbound_headers=False, normalize_outbound_headers=False)

# HPACK never indexes a token, and decoding it anew for each request would be a third of the proxy's work.
_decode_huffman = lru_cache(hpack.decode_huffman)
hpack.decode_huffman = lambda data: _decode_huffman(bytes(data))


class Call:
    """A request, and the way back to its client. Once it is `over`, whatever is sent goes nowhere."""

    def __init__(self, connection: "Connection", stream: int, headers: dict[str, str]) -> None:
        self.connection = connection
        self.method = headers[":method"]
        self.path = headers[":path"]
        self.headers = {name: value for name, value in headers.items() if not name.startswith(":")}
        self.body = b""
        self.over = asyncio.Event()
        self._stream = stream
        self._h2 = connection.h2

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        if not self.over.is_set():
            self._h2.send_headers(self._stream, [(":status", str(status)), *headers.items()])
            self.connection.flush_soon()

    async def send(self, data: bytes) -> None:
        while data and not self.over.is_set():
            room = min(self._h2.local_flow_control_window(self._stream), self._h2.max_outbound_frame_size)
            if room > 0:
                self._h2.send_data(self._stream, data[:room])
                self.connection.flush_soon()
                data = data[room:]
            else:
                await asyncio.sleep(0.01)

    def end(self) -> None:
        if not self.over.is_set():
            self._h2.end_stream(self._stream)
            self.connection.retire(self._stream)

    def reset(self) -> None:
        """Only its stream. The connection lives on."""
        if not self.over.is_set():
            self._h2.reset_stream(self._stream, ErrorCodes.INTERNAL_ERROR)
            self.connection.retire(self._stream)


class Connection(asyncio.Protocol):
    """Hands each request to `on_call` once it is whole. It is in `registry` while it is open."""

    def __init__(self, on_call: Callable[[Call], None], registry: set["Connection"]) -> None:
        self.h2 = H2Connection(_CONFIGURATION)
        self._on_call = on_call
        self._registry = registry
        self._calls: dict[int, Call] = {}

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._registry.add(self)
        self.h2.initiate_connection()
        self.flush_soon()

    def data_received(self, data: bytes) -> None:
        for event in self.h2.receive_data(data):
            self._handle(event)
        self.flush_soon()

    def connection_lost(self, _: Exception | None) -> None:
        self._registry.discard(self)
        self._retire_all()

    def reset(self) -> None:
        """With a TCP RST, after what has been sent so far."""
        if not self._transport.is_closing():
            self._flush()
            no_linger = struct.pack("ii", 1, 0)
            self._transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
            self._transport.abort()
        self._retire_all()

    def retire(self, stream: int) -> None:
        if call := self._calls.pop(stream, None):
            call.over.set()
            self.flush_soon()

    def flush_soon(self) -> None:
        """Not at once, so that the frames of a reply share a packet."""
        asyncio.get_running_loop().call_soon(self._flush)

    def _flush(self) -> None:
        if (data := self.h2.data_to_send()) and not self._transport.is_closing():
            self._transport.write(data)

    def _retire_all(self) -> None:
        for stream in list(self._calls):
            self.retire(stream)

    def _handle(self, event: Any) -> None:
        match event:
            case events.RequestReceived():
                self._calls[event.stream_id] = Call(self, event.stream_id, dict(event.headers))
            case events.DataReceived():
                self._calls[event.stream_id].body += event.data
                self.h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
            case events.StreamEnded():
                self._on_call(self._calls[event.stream_id])
            case events.StreamReset():
                self.retire(event.stream_id)
            case events.ConnectionTerminated():
                self._retire_all()
