"""A TCP relay that fails on command. TLS and HTTP/2 pass through it untouched."""

import socket
import threading
from contextlib import suppress
from typing import Self

from devcluster.ports import LOOPBACK, reserve_port


class Flow(threading.Thread):
    """One direction of a connection. While held it passes nothing on, not even the stream's end."""

    def __init__(self, source: socket.socket, sink: socket.socket) -> None:
        super().__init__(daemon=True)
        self.bytes_received = 0
        self._source = source
        self._sink = sink
        self._open = threading.Event()
        self.release()
        self.start()

    def hold(self) -> None:
        self._open.clear()

    def release(self) -> None:
        self._open.set()

    def run(self) -> None:
        with suppress(OSError):
            while data := self._source.recv(1 << 16):
                self.bytes_received += len(data)
                self._open.wait()
                self._sink.sendall(data)
        self._open.wait()
        _shut_down(self._sink)


class Link:
    """One relayed connection."""

    def __init__(self, client: socket.socket, server: socket.socket) -> None:
        self._sockets = (client, server)
        for each in self._sockets:
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.requests = Flow(client, server)
        self.replies = Flow(server, client)

    def silence(self) -> None:
        """What a load balancer does with a flow that it has forgotten: no data, FIN or RST."""
        self.requests.hold()
        self.replies.hold()

    def cut(self) -> None:
        """Ends the connection. What was held is lost."""
        for each in self._sockets:
            _shut_down(each)
        for flow in (self.requests, self.replies):
            flow.release()
            flow.join()
        for each in self._sockets:
            each.close()


class FaultProxy:
    """Relays from its own loopback `port` to `target_port`. `links` has every connection so far."""

    def __init__(self, target_port: int) -> None:
        self.port = reserve_port()
        self.links: list[Link] = []
        self._target_port = target_port

    def __enter__(self) -> Self:
        self.come_up()
        return self

    def __exit__(self, *_: object) -> None:
        self.go_down()

    def come_up(self) -> None:
        self._listener = socket.create_server((LOOPBACK, self.port))
        self._acceptor = threading.Thread(target=self._accept_all, daemon=True)
        self._acceptor.start()

    def go_down(self) -> None:
        """Cuts every connection and refuses new ones."""
        _shut_down(self._listener)
        self._acceptor.join()
        self._listener.close()
        for link in self.links:
            link.cut()

    def greet(self, client: socket.socket) -> None:
        """A subclass can speak with the client here, before the relay starts."""

    def _accept_all(self) -> None:
        with suppress(OSError):  # The listener was shut down.
            while True:
                self._relay(self._listener.accept()[0])

    def _relay(self, client: socket.socket) -> None:
        try:
            self.greet(client)
            self.links.append(Link(client, socket.create_connection((LOOPBACK, self._target_port))))
        except OSError:
            client.close()


def _shut_down(connection: socket.socket) -> None:
    with suppress(OSError):  # The other side was first.
        connection.shutdown(socket.SHUT_RDWR)
