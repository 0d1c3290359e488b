"""Clients that have the scheduler's credentials and nothing to decide: they show the API server's limit."""

import json
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from benchmark.machine import children_cpu_seconds
from devcluster import manifests
from devcluster.api import Json
from devcluster.control_plane import ControlPlane
from devcluster.process import Command, run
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


def download_all(plane: ControlPlane, paths: Sequence[str], http_version: str) -> tuple[Cost, int]:
    """All at once, with curl, to /dev/null. Also returns the number of bytes."""
    header = plane.folder / "curl.header"
    header.write_text(f"Authorization: Bearer {manifests.service_account_token(plane)}")
    server = plane.cluster_entry()["server"]
    cost, sizes = _timed([
        "curl", "--disable", "--no-progress-meter", "--fail", "--fail-early", f"--http{http_version}",
        "--parallel", "--parallel-immediate", "--noproxy", "*", "--cacert", plane.authority.certificate,
        # For a client that calls itself curl, the API server indents its JSON to twice the size.
        "--user-agent", PROGRAM, "--header", f"@{header}", "--write-out", "%{size_download}\n",
        *(word for path in paths for word in ("--output", "/dev/null", server + path))])
    return cost, sum(map(int, sizes.split()))


def _timed(command: Command) -> tuple[Cost, str]:
    started, cpu_before = time.monotonic(), children_cpu_seconds()
    printed = run(command)
    return Cost(time.monotonic() - started, children_cpu_seconds() - cpu_before), printed
