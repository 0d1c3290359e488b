"""The most extreme pod that the API server takes still counts against its card."""

import functools
import sys

import pytest

from devcluster.api import ApiError
from devcluster.objects import container, node, pod

LARGEST_VALUE_IN_ETCD = 3 << 19
DEEPEST_JSON_IN_GO = 10_000


def holder(share=9, **fields):
    return pod("holder", share, nodeName="gpu-1", annotations={"ALIYUN_COM_GPU_MEM_IDX": "0"}, **fields)


def large(size):
    """Each of these bytes is served as six."""
    return holder(containers=[container(share=9, args=["<" * size])])


def deep(levels):
    made = holder()
    fields = functools.reduce(lambda inner, _: {"f:a": inner}, range(levels), {})
    made["metadata"]["managedFields"] = [{"manager": "test", "operation": "Update", "apiVersion": "v1",
                                          "fieldsType": "FieldsV1", "fieldsV1": fields}]
    return made


def wide(count):
    sidecars = [container(f"sidecar-{i}", limits={f"example.test/{i}": 1}, restartPolicy="Always")
                for i in range(count)]
    return holder(initContainers=sidecars + [container(f"init-{i}") for i in range(count)])


EXTREMES = {
    "large": lambda: large(LARGEST_VALUE_IN_ETCD - 5000),
    "deep": lambda: deep(DEEPEST_JSON_IN_GO - 10),
    "wide": lambda: wide(3000),
    "leading zeros": lambda: holder("0" * 1000 + "9"),
    "wrapped exponent": lambda: holder("9e-4294967296"),
}


@pytest.fixture(autouse=True)
def room_to_recurse():
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(3 * DEEPEST_JSON_IN_GO)
    yield
    sys.setrecursionlimit(usual)


@pytest.mark.parametrize("extreme", EXTREMES)
def test_it_holds_exactly_its_share(cluster, extreme):
    cluster.create(node("gpu-1", [16]))
    cluster.create(EXTREMES[extreme](), checked=False)
    cluster.start_scheduler()
    cluster.waits(cluster.create(pod("too-much", 8)))
    cluster.bound(cluster.create(pod("the-rest", 7)))


def test_the_api_server_takes_nothing_larger_or_deeper(cluster):
    with pytest.raises(ApiError, match="too large"):
        cluster.create(large(LARGEST_VALUE_IN_ETCD), checked=False)
    with pytest.raises(ApiError, match="max depth"):
        cluster.create(deep(DEEPEST_JSON_IN_GO), checked=False)
