"""One kubelet serves all tests. Each test gets it without pods, and starts its own agent."""

import pytest

from devcluster.components import start_kube_scheduler
from devcluster.gpu_node import start_gpu_node

pytest.register_assert_rewrite("rig")
from rig import Rig  # noqa: E402


@pytest.fixture(scope="session")
def gpu_node():
    with start_gpu_node() as started:
        yield started


@pytest.fixture(scope="module")
def default_scheduler(gpu_node):
    with start_kube_scheduler(gpu_node.plane) as started:
        yield started


@pytest.fixture
def rig(gpu_node):
    empty = Rig(gpu_node)
    yield empty
    empty.close()
