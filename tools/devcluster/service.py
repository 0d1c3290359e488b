"""Runs one of this project's programs and reads its HTTP routes."""

import http.client
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Self

from devcluster.metrics import Metrics
from devcluster.ports import LOOPBACK, reserve_port
from devcluster.process import Command, Process
from devcluster.project import built_program


class Reply(NamedTuple):
    status: int
    text: str


class Service(Process):
    """`launcher` is a command that runs the binary in turn, such as `unshare` or `perf`."""

    def __init__(self, program: str, folder: Path, *arguments: str | Path,
                 env: Mapping[str, str] | None = None, launcher: Command = ()) -> None:
        self.port = reserve_port()
        self.address = f"{LOOPBACK}:{self.port}"
        command = [*launcher, built_program(program), "--listen", self.address, *arguments]
        super().__init__(program, command, folder, env)

    def get(self, path: str) -> Reply:
        """The status is 0 while nothing listens."""
        with closing(http.client.HTTPConnection(LOOPBACK, self.port, timeout=60)) as connection:
            try:
                connection.request("GET", path)
                reply = connection.getresponse()
                return Reply(reply.status, reply.read().decode())
            except ConnectionError as error:
                return Reply(0, str(error))

    def metrics(self) -> Metrics:
        return Metrics(self.get("/metrics").text)

    def wait_ready(self) -> Self:
        self.wait_until(lambda: self.get("/readyz").status == 200, "readiness")
        return self
