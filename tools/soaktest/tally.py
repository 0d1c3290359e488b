"""What each card holds, by the pods' own records. It fails at the very change that overfills one."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from devcluster.api import Json
from devcluster.errors import ClusterError
from devcluster.objects import GPU_COUNT
from devcluster.recount import Card, cards_held_by, empty_cards, holds_share, is_finished, share_of


class Pod(NamedTuple):
    name: str
    uid: str
    version: str
    units: int  # In all, and 0 once it has finished.
    card_count: int
    cards: list[Card]

    @property
    def per_card(self) -> int:
        return self.units // self.card_count


class Tally:
    """A card is known by its node's name, so its pods still count while the Node object is gone."""

    def __init__(self, nodes: Iterable[Json]) -> None:
        self.cards = empty_cards(nodes)
        self.capacity = sum(card.size for card in self.cards.values())
        self.used = 0
        self.pods: dict[str, Pod] = {}
        self.arrivals = 0
        self.binds = 0
        self._used_at_binds = 0

    @property
    def fullness_at_binds(self) -> float:
        """The mean part of all memory that was booked after a bind."""
        return self._used_at_binds / self.binds / self.capacity

    def bound(self) -> list[Pod]:
        return [pod for pod in self.pods.values() if pod.cards]

    def waiting(self) -> list[Pod]:
        return [pod for pod in self.pods.values() if pod.units and not pod.cards]

    def waiting_with_room(self) -> list[Pod]:
        nodes = [sorted((card.free for card in cards), reverse=True)
                 for _, cards in groupby(self.cards.values(), key=lambda card: card.node)]
        # By a number of cards less one: the most that some node has free on each of that many.
        room = [max(gaps) for gaps in zip(*nodes)]
        return [pod for pod in self.waiting() if pod.per_card <= room[pod.card_count - 1]]

    def put(self, pod: Json) -> None:
        new = self._read(pod)
        old = self.pods.get(new.uid)
        self.remove(new.uid)
        self.pods[new.uid] = new
        self._book(new, new.per_card)
        self.arrivals += old is None
        if new.cards and not (old and old.cards):
            self.binds += 1
            self._used_at_binds += self.used
        for card in new.cards:
            self._check(card, new)

    def remove(self, uid: str) -> None:
        if pod := self.pods.pop(uid, None):
            self._book(pod, -pod.per_card)

    def replace(self, pods: list[Json]) -> None:
        for uid in self.pods.keys() - {pod["metadata"]["uid"] for pod in pods}:
            self.remove(uid)
        for pod in pods:
            self.put(pod)

    def _read(self, pod: Json) -> Pod:
        metadata = pod["metadata"]
        return Pod(metadata["name"], metadata["uid"], metadata["resourceVersion"],
                   units=0 if is_finished(pod) else share_of(pod),
                   card_count=int(metadata.get("labels", {}).get(GPU_COUNT, 1)),
                   cards=cards_held_by(pod, self.cards) if holds_share(pod) else [])

    def _book(self, pod: Pod, units: int) -> None:
        for card in pod.cards:
            card.used += units
            self.used += units

    def _check(self, card: Card, newest: Pod) -> None:
        if card.free < 0:
            holders = ", ".join(f"{pod.name} ({pod.per_card})" for pod in self.bound() if card in pod.cards)
            raise ClusterError(f"card {card.index} of {card.node} is overfilled at version {newest.version}, "
                               f"by {newest.name}: its {card.size} units hold {holders}")
