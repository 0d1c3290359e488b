"""Bindings as gpushare-scheduler writes them, for places that are known beforehand."""

import json
import time

from benchmark.workloads import CARDS
from devcluster.api import Json
from devcluster.objects import ALLOCATION, card_uuid
from devcluster.recount import share_of


def binding(pod: Json, node_name: str, card: int) -> Json:
    """`pod` is as the API server has returned it."""
    identity = {key: pod["metadata"][key] for key in ("namespace", "name", "uid")}
    annotations = _record(pod, node_name, card) if share_of(pod) else {}
    return {"apiVersion": "v1", "kind": "Binding", "metadata": identity | {"annotations": annotations},
            "target": {"kind": "Node", "name": node_name}}


def _record(pod: Json, node_name: str, card: int) -> dict[str, str]:
    gpu = {"index": card, "uuid": card_uuid(node_name, card), "memoryMiB": 1024 * share_of(pod)}
    allocation = {"version": 1, "podUID": pod["metadata"]["uid"], "gpus": [gpu]}
    return {ALLOCATION: json.dumps(allocation, separators=(",", ":")),
            "ALIYUN_COM_GPU_MEM_IDX": str(card),
            "ALIYUN_COM_GPU_MEM_POD": str(share_of(pod)),
            "ALIYUN_COM_GPU_MEM_DEV": str(CARDS[card]),
            "ALIYUN_COM_GPU_MEM_ASSIGNED": "false",
            "ALIYUN_COM_GPU_MEM_ASSUME_TIME": str(time.time_ns())}
