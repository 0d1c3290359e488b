"""One control plane serves all tests. Each test gets it empty, and starts its own scheduler."""

import pytest

from devcluster import manifests
from devcluster.control_plane import start_control_plane
from devcluster.fault_proxy import FaultProxy

pytest.register_assert_rewrite("cluster")
from cluster import Cluster  # noqa: E402


@pytest.fixture(scope="session")
def plane():
    with start_control_plane() as started:
        manifests.install(started)
        yield started


@pytest.fixture
def cluster(plane, tmp_path):
    empty = Cluster(plane, manifests.service_account_token(plane), tmp_path)
    yield empty
    empty.close()


@pytest.fixture
def proxy(plane):
    with FaultProxy(plane.port) as started:
        yield started
