"""One kubelet serves all tests. Each test gets it without pods, and starts its own agent."""

import pytest

from devcluster.gpu_node import start_gpu_node

pytest.register_assert_rewrite("rig")
from rig import Rig  # noqa: E402


@pytest.fixture(scope="session")
def gpu_node():
    with start_gpu_node() as started:
        yield started


@pytest.fixture
def rig(gpu_node):
    empty = Rig(gpu_node)
    yield empty
    empty.close()
