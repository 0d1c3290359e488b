"""Holds and stand-ins, as a test sees them."""

from devcluster.api import PODS
from devcluster.objects import card_uuid
from devcluster.waiting import wait_for

HELD_CARD = "gpushare.dev/held-card"
WRITES = "gpushare_controller_writes_total"


def idle_pods(cluster, role):
    return cluster.api.items(PODS, labelSelector=f"gpushare.dev/role={role}")


def hold_on(cluster, node_name, card, *, other_than=None):
    """Waits for a hold on this card, and returns it."""
    def find():
        return next((each for each in idle_pods(cluster, "hold")
                     if each["metadata"]["annotations"][HELD_CARD] == card_uuid(node_name, card)
                     and (not other_than or each["metadata"]["uid"] != other_than["metadata"]["uid"])), None)

    return wait_for(find, f"a hold on card {card} of {node_name}")


def admit(cluster, hold):
    """What the kubelet does."""
    cluster.api.patch(hold, {"status": {"startTime": "2026-01-01T00:00:00Z"}}, "status")
    return hold


def wait_until_terminating(cluster, target):
    wait_for(lambda: "deletionTimestamp" in cluster.api.read(target)["metadata"],
             f"{target['metadata']['name']} to be deleted")
