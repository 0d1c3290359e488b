"""Clients that have the scheduler's credentials and nothing to decide: they show the API server's limit."""

import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import quote

from benchmark.machine import children_cpu_seconds
from devcluster import manifests
from devcluster.api import PODS, Json
from devcluster.control_plane import ControlPlane
from devcluster.errors import ClusterError
from devcluster.process import Command, Process, run
from devcluster.project import built_program

PROGRAM = "plain-client"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def post_all(plane: ControlPlane, bodies: Mapping[str, Json], connections: int) -> Cost:
    """`bodies` are by path. Fails unless all succeed."""
    token, requests = plane.folder / "plain-client.token", plane.folder / "plain-client.requests"
    token.write_text(manifests.service_account_token(plane))
    requests.write_text("\n".join(f"{path} {json.dumps(body, separators=(',', ':'))}"
                                  for path, body in bodies.items()))
    cost, _ = _timed([built_program(PROGRAM), str(connections), plane.cluster_entry()["server"],
                      plane.authority.certificate, token, requests])
    return cost


def download_all(plane: ControlPlane, lists: Sequence[Sequence[str]], http_version: str) -> tuple[Cost, int]:
    """All lists at once and the pages of each in turn, with curl, to /dev/null. Also returns the bytes."""
    server = plane.cluster_entry()["server"]
    curl: Command = [*_curl(plane, http_version), "--fail-early", "--write-out", "%{size_download}\n"]
    cost, sizes = _timed(*([*curl, *(word for page in pages for word in ("-o", "/dev/null", server + page))]
                           for pages in lists))
    return cost, sum(map(int, sizes.split()))


@contextmanager
def watching_pods(plane: ControlPlane) -> Iterator[None]:
    """The watch that no scheduler can do without, from now on, with curl, to /dev/null."""
    newest = plane.api.newest_version(PODS)
    url = f"{plane.cluster_entry()['server']}{PODS}?watch=true&resourceVersion={newest}"
    command: Command = [*_curl(plane, "1.1"), "--dump-header", "-", "-o", "/dev/null", url]
    with Process("curl", command, plane.folder) as curl:
        curl.wait_until(lambda: "200 OK" in curl.log(), "the watch to open")
        yield
        if not curl.running:
            raise ClusterError("the API server has ended the plain watch before the last bind")


def pages_of(plane: ControlPlane, path: str, size: int = 500) -> list[str]:
    """The path of each page of a list, found by reading it once. They last for a few minutes."""
    first = f"{path}{'&' if '?' in path else '?'}limit={size}"
    pages = [first]
    while token := re.search(rb'"continue":"([^"]+)"', plane.api.send("GET", pages[-1]).partition(b"[")[0]):
        pages.append(f"{first}&continue={quote(token[1])}")
    return pages


def _curl(plane: ControlPlane, http_version: str) -> Command:
    header = plane.folder / "curl.header"
    header.write_text(f"Authorization: Bearer {manifests.service_account_token(plane)}")
    return ["curl", "--disable", "--no-progress-meter", "--fail", f"--http{http_version}", "--noproxy", "*",
            "--cacert", plane.authority.certificate, "--header", f"@{header}",
            # For a client that calls itself curl, the API server indents its JSON to twice the size.
            "--user-agent", PROGRAM]


def _timed(*commands: Command) -> tuple[Cost, str]:
    started, cpu_before = time.monotonic(), children_cpu_seconds()
    with ThreadPoolExecutor(len(commands)) as pool:
        printed = "".join(pool.map(run, commands))
    return Cost(time.monotonic() - started, children_cpu_seconds() - cpu_before), printed
