"""Fills a cluster with running pods, in a small part of the time that three writes for each would take.

One pod of each shape goes through the API server. The others are copies of its stored form with names of
their own, put straight into etcd. Names of equal length keep that form, which is protobuf, valid.
"""

from collections.abc import Iterator
from typing import NamedTuple

from benchmark import etcd
from benchmark.running_pod import Names, create_running, made_up_uid
from benchmark.workloads import CARDS, node_name
from devcluster.control_plane import ControlPlane
from devcluster.errors import ClusterError
from devcluster.objects import card_uuid, resource
from devcluster.waiting import wait_for

_NAMESPACES = 20
# By turns. A card gets two pods at most, and no share is over half a card.
_SHARES = (2, 8, 0, 4, 6)
_REPLICAS = (1, 3, 6, 10, 30, 2, 8, 100)


class _Replica(NamedTuple):
    names: Names
    share: int
    card: int

    def strings(self, uid: str) -> list[bytes]:
        return [each.encode() for each in (*self.names, uid, card_uuid(self.names.node, self.card))]


def populate(plane: ControlPlane, nodes: int, pods: int) -> None:
    plane.api.create_all(resource("v1", "Namespace", _namespace(index)) for index in range(_NAMESPACES))
    replicas = list(_replicas(nodes, pods))
    etcd.write_pods(plane, _copies(plane, replicas))
    wait_for(lambda: _is_cached(plane, replicas[-1].names), "the API server to read the pods", timeout=600)


def _namespace(app: int) -> str:
    return f"team-{app % _NAMESPACES:02}"


def _replicas(nodes: int, pods: int) -> Iterator[_Replica]:
    apps = (app for app in range(pods) for _ in range(_REPLICAS[app % len(_REPLICAS)]))
    for index, app in zip(range(pods), apps):
        turn, node = divmod(index, nodes)
        yield _Replica(Names.of(index, app, _namespace(app), node_name(node), node),
                       share=_SHARES[app % len(_SHARES)], card=turn % len(CARDS))


def _copies(plane: ControlPlane, replicas: list[_Replica]) -> Iterator[tuple[str, str, bytes]]:
    originals: dict[tuple[int, int], tuple[bytes, list[bytes]]] = {}
    for replica in replicas:
        names, shape = replica.names, (replica.share, replica.card)
        if shape in originals:
            copy = _renamed(*originals[shape], replica.strings(made_up_uid(names.pod)))
            yield names.namespace, names.pod, copy
        else:
            uid = create_running(plane.unchecked, names, *shape)["metadata"]["uid"]
            originals[shape] = etcd.read_pod(plane, names.namespace, names.pod), replica.strings(uid)


def _renamed(stored: bytes, old_strings: list[bytes], new_strings: list[bytes]) -> bytes:
    for old, new in zip(old_strings, new_strings):
        if len(old) != len(new):
            raise ClusterError(f"the cluster is too large for names like {old.decode()}")
        stored = stored.replace(old, new)
    return stored


def _is_cached(plane: ControlPlane, names: Names) -> bool:
    return plane.api.answers(f"/api/v1/namespaces/{names.namespace}/pods/{names.pod}?resourceVersion=0")
