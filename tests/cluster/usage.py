"""Stands in for the agents' reports of use, and their marks."""

import json
from datetime import datetime, timedelta, timezone

from devcluster.objects import card_uuid, pod


def timestamp(minutes_ago):
    return (datetime.now(timezone.utc) - timedelta(minutes=minutes_ago)).strftime("%Y-%m-%dT%H:%M:%SZ")


def report_use(cluster, node, cards, stray=0, minutes_ago=0):
    """`cards` gives for each index a list of (pod, MiB used, MiB at the peak)."""
    gpus = [{"index": index, "uuid": card_uuid(node["metadata"]["name"], index), "strayMiB": stray,
             "pods": {user["metadata"]["uid"]: {"usedMiB": used, "peakMiB": peak}
                      for user, used, peak in pods}}
            for index, pods in cards.items()]
    report = {"version": 1, "time": timestamp(minutes_ago), "gpus": gpus}
    cluster.api.patch(node, {"metadata": {"annotations": {"gpushare.dev/usage": json.dumps(report)}}})


def mark_for_eviction(cluster, target, message, as_for=None):
    mark = {"version": 1, "podUID": (as_for or target)["metadata"]["uid"], "reason": "OverShare",
            "message": message, "time": timestamp(0)}
    marking = {"metadata": {"annotations": {"gpushare.dev/evict": json.dumps(mark)}}}
    cluster.plane.unchecked.patch(target, marking)


def hold(node_name, card):
    return pod("hold", limits={"nvidia.com/gpu": 1}, nodeName=node_name, labels={"gpushare.dev/role": "hold"},
               annotations={"gpushare.dev/held-card": card_uuid(node_name, card)})
