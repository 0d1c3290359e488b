"""Recounts every card from API objects alone. It shares no code with the scheduler it checks."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from devcluster.api import NODES, PODS, Api, Json
from devcluster.errors import ClusterError
from devcluster.objects import GPU_COUNT, GPU_MEM, INVENTORY
from devcluster.pods import cards_of, node_of


@dataclass
class Card:
    """Amounts are in units of aliyun.com/gpu-mem."""

    node: str
    index: int
    size: int
    used: int = 0

    @property
    def free(self) -> int:
        return self.size - self.used


Cards = dict[tuple[str, int], Card]  # By node and index.


def recount(api: Api) -> list[Card]:
    return count_cards(api.items(NODES), api.items(PODS))


def count_cards(nodes: Iterable[Json], pods: Iterable[Json]) -> list[Card]:
    cards = empty_cards(nodes)
    for pod in filter(holds_share, pods):
        held = cards_held_by(pod, cards)
        for card in held:
            card.used += share_of(pod) // len(held)
    return list(cards.values())


def empty_cards(nodes: Iterable[Json]) -> Cards:
    return {(card.node, card.index): card for node in nodes for card in _cards_in(node)}


def cards_held_by(pod: Json, cards: Cards) -> list[Card]:
    """Fails on a bound share that has no record of a card of its node."""
    places = [(pod["spec"]["nodeName"], index) for index in cards_of(pod)]
    if not places or any(place not in cards for place in places):
        raise ClusterError(f"pod {pod['metadata']['name']} is bound to no known card")
    return [cards[place] for place in places]


def holds_share(pod: Json) -> bool:
    return bool(node_of(pod)) and not is_finished(pod) and share_of(pod) > 0


def is_finished(pod: Json) -> bool:
    return pod["status"].get("phase") in ("Succeeded", "Failed")


def share_of(pod: Json) -> int:
    """The peak of the pod's needs: sidecars run beside every container that starts later."""
    sidecars = peak = 0
    for init in pod["spec"].get("initContainers", []):
        peak = max(peak, sidecars + _container_share(init))
        if init.get("restartPolicy") == "Always":
            sidecars += _container_share(init)
    return max(peak, sidecars + sum(map(_container_share, pod["spec"]["containers"])))


def _container_share(container: Json) -> int:
    return _count(container["resources"].get("requests", {}).get(GPU_MEM, "0"))


def _cards_in(node: Json) -> list[Card]:
    name = node["metadata"]["name"]
    if inventory := node["metadata"].get("annotations", {}).get(INVENTORY):
        return [Card(name, gpu["index"], gpu["memoryMiB"] // 1024)
                for gpu in json.loads(inventory)["gpus"]]
    capacity = node["status"]["capacity"]
    count = _count(capacity.get(GPU_COUNT, "0"))
    return [Card(name, index, _count(capacity[GPU_MEM]) // count) for index in range(count)]


def _count(quantity: str) -> int:
    """The API server spells 8000 as `8k`."""
    return int(quantity.replace("k", "000").replace("M", "000000"))
