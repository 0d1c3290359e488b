"""The plain client: curl, with the scheduler's credentials and nothing to decide."""

import json
import time
from collections.abc import Sequence
from typing import NamedTuple

from benchmark.machine import children_cpu_seconds
from devcluster import manifests
from devcluster.api import Json
from devcluster.control_plane import ControlPlane
from devcluster.errors import ClusterError
from devcluster.process import run

HTTP_VERSIONS = ("1.1", "2")
MOST_IN_FLIGHT = 300  # The most that curl takes.


class Pace(NamedTuple):
    http: str
    in_flight: int

    def __str__(self) -> str:
        return f"HTTP/{self.http}, {self.in_flight} in flight"


class Request(NamedTuple):
    """A POST if it has a body, else a GET."""

    path: str
    body: Json | None = None


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    bytes_received: int


def send_all(plane: ControlPlane, requests: Sequence[Request], pace: Pace) -> Cost:
    """Throws the answers away, but fails unless all are successes."""
    cluster = plane.cluster_entry()
    common = [f"http{pace.http}", _option("cacert", cluster["certificate-authority"]),
              _option("header", f"Authorization: Bearer {manifests.service_account_token(plane)}"),
              # For a client that calls itself curl, the API server indents its JSON to twice the size.
              _option("user-agent", "plain-client"),
              _option("noproxy", "*"), _option("output", "/dev/null"),
              _option("write-out", "%{http_code} %{size_download}\n")]
    configuration = plane.folder / "requests.curl"
    configuration.write_text("\nnext\n".join(
        "\n".join([*common, *_options_of(request, cluster["server"])]) for request in requests))

    # Otherwise curl opens one connection at a time, to see whether it can share it.
    eagerly = ["--parallel-immediate"] if pace.http == "1.1" else []
    started, cpu_before = time.monotonic(), children_cpu_seconds()
    printed = run(["curl", "--disable", "--no-progress-meter", "--parallel", *eagerly,
                   "--parallel-max", str(pace.in_flight), "--config", configuration])
    seconds, cpu_seconds = time.monotonic() - started, children_cpu_seconds() - cpu_before

    statuses, sizes = zip(*map(str.split, printed.splitlines()))
    if refusals := [status for status in statuses if not status.startswith("2")]:
        raise ClusterError(f"{len(refusals)} of curl's requests failed, the first with {refusals[0]}")
    return Cost(seconds, cpu_seconds, sum(map(int, sizes)))


def _options_of(request: Request, server: str) -> list[str]:
    url = _option("url", server + request.path)
    if request.body is None:
        return [url]
    return [url, _option("header", "Content-Type: application/json"),
            _option("data-raw", json.dumps(request.body, separators=(",", ":")))]


def _option(name: str, value: str) -> str:
    """A line of curl's configuration, whose strings have the escapes of JSON."""
    return f"{name} = {json.dumps(value, ensure_ascii=False)}"
