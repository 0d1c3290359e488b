"""HTTP/2, in which the scheduler writes: many calls at once on a connection."""

import asyncio
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.errors import ErrorCodes
from hpack import hpack

from soaktest.calls import Call, Connection, Dialect

_CONFIGURATION = H2Configuration(client_side=False, header_encoding="utf-8", validate_inbound_headers=False,
                                 validate_outbound_headers=False, normalize_outbound_headers=False)

# HPACK never indexes a token, and decoding it anew for each request would be a third of the proxy's work.
_decode_huffman = lru_cache(hpack.decode_huffman)
hpack.decode_huffman = lambda data: _decode_huffman(bytes(data))


class Http2(Dialect):
    def __init__(self, connection: Connection, on_call: Callable[[Call], None]) -> None:
        super().__init__(connection, on_call)
        self.h2 = H2Connection(_CONFIGURATION)
        self.h2.initiate_connection()
        self._calls: dict[int, Call] = {}

    def receive(self, data: bytes) -> None:
        for event in self.h2.receive_data(data):
            self._handle(event)

    def take_output(self) -> bytes:
        return bytes(self.h2.data_to_send())

    def retire(self, stream: int) -> None:
        if call := self._calls.pop(stream, None):
            call.over.set()
            self.connection.flush_soon()

    def retire_all(self) -> None:
        for stream in list(self._calls):
            self.retire(stream)

    def _handle(self, event: Any) -> None:
        match event:
            case events.RequestReceived():
                self._calls[event.stream_id] = _Stream(self, event.stream_id, dict(event.headers))
            case events.DataReceived():
                self._calls[event.stream_id].body += event.data
                self.h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
            case events.StreamEnded():
                self.on_call(self._calls[event.stream_id])
            case events.StreamReset():
                self.retire(event.stream_id)
            case events.ConnectionTerminated():
                self.retire_all()


class _Stream(Call):
    def __init__(self, dialect: Http2, stream: int, headers: dict[str, str]) -> None:
        super().__init__(dialect.connection, headers[":method"], headers[":path"],
                         {name: value for name, value in headers.items() if not name.startswith(":")})
        self._dialect = dialect
        self._stream = stream
        self._h2 = dialect.h2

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
            self._dialect.retire(self._stream)

    def reset(self) -> None:
        if not self.over.is_set():
            self._h2.reset_stream(self._stream, ErrorCodes.INTERNAL_ERROR)
            self._dialect.retire(self._stream)
