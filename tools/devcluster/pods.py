"""Reads from a pod what a scheduler has done with it."""

import json

from devcluster.api import Json
from devcluster.objects import ALLOCATION


def node_of(pod: Json) -> str | None:
    name: str | None = pod["spec"].get("nodeName")
    return name


def cards_of(pod: Json) -> list[int]:
    """The card indexes that our scheduler recorded for this very pod."""
    record = json.loads(pod["metadata"].get("annotations", {}).get(ALLOCATION, "{}"))
    if not node_of(pod) or record.get("podUID") != pod["metadata"]["uid"]:
        return []
    return [gpu["index"] for gpu in record["gpus"]]


def scheduled_condition(pod: Json) -> Json:
    """The PodScheduled condition, or an empty one."""
    conditions = pod["status"].get("conditions", [])
    return next((each for each in conditions if each["type"] == "PodScheduled"), {})
