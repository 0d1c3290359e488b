"""Shorthands for the tests of rules that concern several pods and nodes."""

from collections import Counter

from devcluster.constraints import ZONE
from devcluster.objects import node, pod, resource


def zoned(name, **fields):
    """A node with one card, in the zone that its name begins with: `a-1` is in `a`."""
    return node(name, [16], labels={ZONE: zone_of(name)}, **fields)


def zone_of(node_name):
    return node_name.partition("-")[0]


def placed(name, node_name, share=0, card=0, **fields):
    """A pod that is on its node and card already, as another scheduler would have left it."""
    return pod(name, share, scheduler="default-scheduler", nodeName=node_name,
               annotations={"ALIYUN_COM_GPU_MEM_IDX": str(card)}, **fields)


def replicas(app, count, share=1, **fields):
    return [pod(f"{app}-{index}", share, labels={"app": app}, **fields) for index in range(count)]


def per_zone(cluster, pods):
    """Waits until the pods are bound, and counts them."""
    return Counter(zone_of(cluster.node_for(each)) for each in pods)


def relabel(cluster, target, labels):
    cluster.api.patch(target, {"metadata": {"labels": labels}})


def new_namespace(cluster, name, **labels):
    """It stays, for no controller is there to remove it: give each test its own."""
    return cluster.create(resource("v1", "Namespace", name, labels=labels))
