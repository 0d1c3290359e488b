"""HTTP/1.1, in which the scheduler lists and watches: one call at a time on a connection."""

from collections.abc import Callable, Mapping

import h11

from soaktest.calls import Call, Connection, Dialect

_OF_THIS_HOP = ("host", "content-length", "transfer-encoding")


class Http1(Dialect):
    def __init__(self, connection: Connection, on_call: Callable[[Call], None]) -> None:
        super().__init__(connection, on_call)
        self._h11 = h11.Connection(h11.SERVER)
        self._output: list[bytes] = []
        self._call: Call | None = None

    def receive(self, data: bytes) -> None:
        self._h11.receive_data(data)
        while isinstance(event := self._h11.next_event(), h11.Event):
            if isinstance(event, h11.Request):
                self._call = _Exchange(self, event)
            elif self._call and isinstance(event, h11.Data):
                self._call.body += event.data
            elif self._call and isinstance(event, h11.EndOfMessage):
                self.on_call(self._call)

    def send(self, event: h11.Event) -> None:
        self._output.append(self._h11.send(event) or b"")
        self.connection.flush_soon()
        if isinstance(event, h11.EndOfMessage):
            self.retire_all()
            self._h11.start_next_cycle()

    def take_output(self) -> bytes:
        output, self._output = self._output, []
        return b"".join(output)

    def retire_all(self) -> None:
        if self._call:
            self._call.over.set()


class _Exchange(Call):
    def __init__(self, dialect: Http1, request: h11.Request) -> None:
        headers = {name.decode(): value.decode() for name, value in request.headers}
        super().__init__(dialect.connection, request.method.decode(), request.target.decode(),
                         {name: value for name, value in headers.items() if name not in _OF_THIS_HOP})
        self._dialect = dialect

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        self._reply(h11.Response(status_code=status, headers=list(headers.items())))

    async def send(self, data: bytes) -> None:
        self._reply(h11.Data(data=data))

    def end(self) -> None:
        self._reply(h11.EndOfMessage())

    def reset(self) -> None:
        if not self.over.is_set():
            self.connection.reset()

    def _reply(self, event: h11.Event) -> None:
        if not self.over.is_set():
            self._dialect.send(event)
