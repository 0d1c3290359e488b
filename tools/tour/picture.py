"""Draws cards from what the API server holds, one character to a GiB."""

from itertools import cycle

from devcluster.api import NODES, PODS, Api, Json
from devcluster.pods import cards_of, node_of
from devcluster.recount import Card, count_cards, holds_share, share_of
from tour.screen import Ink, paint

# Neighbours differ in shade too, so that they can be told apart without colour.
SHADES = "█▒"
INKS = [Ink.CYAN, Ink.MAGENTA, Ink.GREEN, Ink.BLUE]


class Picture:
    """The cluster's cards at one moment."""

    def __init__(self, api: Api) -> None:
        pods = api.items(PODS)
        self.cards = count_cards(api.items(NODES), pods)
        # A pod is last written when it is bound, so this keeps each in its place on the card.
        self._holders = sorted(filter(holds_share, pods), key=_last_write)

    def row_of(self, pod: Json) -> str:
        card = next(card for card in self.cards if _is_on(pod, card))
        return self._gauge(card)

    def rows(self) -> list[str]:
        return [f"{self._gauge(card)}  {self._legend(card)}" for card in self.cards]

    def _gauge(self, card: Card) -> str:
        shares = "".join(paint(shade * share_of(pod), ink)
                         for (pod, ink), shade in zip(self._tenants(card), cycle(SHADES)))
        padding = " " * (max(each.size for each in self.cards) - card.size)
        bar = f"{shares}{paint('·' * card.free, Ink.FAINT)}{padding}"
        return f"{card.node:<9} card {card.index}  {bar} {card.used:>2}/{card.size} GiB"

    def _legend(self, card: Card) -> str:
        return ", ".join(paint(f"{pod['metadata']['name']} {share_of(pod)}", ink)
                         for pod, ink in self._tenants(card))

    def _tenants(self, card: Card) -> list[tuple[Json, Ink]]:
        return list(zip((pod for pod in self._holders if _is_on(pod, card)), cycle(INKS)))


def _is_on(pod: Json, card: Card) -> bool:
    return node_of(pod) == card.node and card.index in cards_of(pod)


def _last_write(pod: Json) -> int:
    return int(pod["metadata"]["resourceVersion"])
