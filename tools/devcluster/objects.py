"""Builders for nodes and pods. A node that is created with a status needs no kubelet."""

import json
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from devcluster.api import Json

GPU_MEM = "aliyun.com/gpu-mem"
GPU_COUNT = "aliyun.com/gpu-count"
WHOLE_GPU = "nvidia.com/gpu"
FINE_SHARES = "gpushare.dev/shares"
FINE_MEMORY = "gpushare.dev/memory"
INVENTORY = "gpushare.dev/inventory"
ALLOCATION = "gpushare.dev/allocation"

Strings = Mapping[str, str]
Amounts = Mapping[str, int | str]


def resource(api_version: str, kind: str, name: str, namespace: str | None = None, *,
             labels: Strings | None = None, annotations: Strings | None = None,
             **fields: Any) -> Json:
    metadata = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    return {"apiVersion": api_version, "kind": kind,
            "metadata": {key: value for key, value in metadata.items() if value}, **fields}


def node(name: str, cards: Sequence[int] = (), *, inventory: bool = False,
         allocatable: Amounts | None = None, labels: Strings | None = None,
         annotations: Strings | None = None, **spec: Any) -> Json:
    """A ready node with `cards` of these sizes, in units of aliyun.com/gpu-mem.

    It looks as Aliyun's plugin leaves it, or with `inventory` as our agent does.
    """
    amounts: dict[str, int | str] = {"cpu": 64, "memory": "512Gi", "pods": 110}
    if cards:
        amounts |= {GPU_MEM: sum(cards), GPU_COUNT: len(cards)}
    offered = _quantities({**amounts, **(allocatable or {})})
    published = {INVENTORY: json.dumps(_inventory(name, cards))} if inventory else {}
    return resource(
        "v1", "Node", name,
        labels={"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", **(labels or {})},
        annotations={**published, **(annotations or {})},
        spec=spec,
        status={"capacity": offered, "allocatable": offered,
                "conditions": [{"type": "Ready", "status": "True"}]})


def served_node(name: str, cards: Sequence[int], *, islands: Sequence[int] = (),
                allocatable: Amounts | None = None, **fields: Any) -> Json:
    """As our agent leaves a node whose whole cards it serves too.

    `islands` gives each card a number, and NVLink joins those that have the same.
    """
    offered: Amounts = {WHOLE_GPU: len(cards), FINE_SHARES: 64 * len(cards), FINE_MEMORY: f"{sum(cards)}Gi"}
    made = node(name, cards, allocatable={**offered, **(allocatable or {})}, **fields)
    inventory: Json = {**_inventory(name, cards), "wholeCards": True}
    for gpu, island in zip(inventory["gpus"], islands):
        gpu["numa"] = island
        gpu["links"] = {str(peer): "NV4 PHB" if other == island else "SYS"
                        for peer, other in enumerate(islands) if peer != gpu["index"]}
    made["metadata"].setdefault("annotations", {})[INVENTORY] = json.dumps(inventory)
    return made


def card_uuid(node_name: str, index: int) -> str:
    return f"GPU-{uuid.uuid5(uuid.NAMESPACE_DNS, f'{index}.{node_name}')}"


def container(name: str = "main", share: int | str = 0, *, limits: Amounts | None = None,
              **fields: Any) -> Json:
    """The API server copies each limit into the requests."""
    amounts = {**({GPU_MEM: share} if share else {}), **(limits or {})}
    return {"name": name, "image": "example.test/busybox:1",
            "resources": {"limits": _quantities(amounts)}, **fields}


def pod(name: str, share: int | str = 0, *, limits: Amounts | None = None,
        scheduler: str = "gpushare-scheduler", namespace: str = "default",
        labels: Strings | None = None, annotations: Strings | None = None, **spec: Any) -> Json:
    """A pod with one container, unless `spec` (fields as the API spells them) gives others."""
    return resource(
        "v1", "Pod", name, namespace, labels=labels, annotations=annotations,
        spec={"schedulerName": scheduler, "containers": [container(share=share, limits=limits)],
              **spec})


def fine(name: str, memory: str, cards: int = 1, **fields: Any) -> Json:
    return pod(name, limits={FINE_SHARES: cards, FINE_MEMORY: memory}, **fields)


def whole(name: str, cards: int = 1, **fields: Any) -> Json:
    return pod(name, limits={WHOLE_GPU: cards}, **fields)


def _inventory(node_name: str, cards: Sequence[int]) -> Json:
    return {"version": 1, "gpus": [
        {"index": index, "uuid": card_uuid(node_name, index), "model": f"Example {size} GiB",
         "memoryMiB": size * 1024, "healthy": True} for index, size in enumerate(cards)]}


def _quantities(amounts: Amounts) -> dict[str, str]:
    return {name: str(amount) for name, amount in amounts.items()}
