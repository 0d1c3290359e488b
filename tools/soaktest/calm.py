"""What must come true by itself once faults and churn have stopped."""

import asyncio

from devcluster.api import NODES, PODS
from devcluster.metrics import Metrics
from devcluster.recount import count_cards
from devcluster.scheduler import Scheduler
from soaktest.client import Client
from soaktest.tally import Tally
from soaktest.waiting import patiently


async def wait_for_calm(scheduler: Scheduler, tally: Tally, client: Client) -> None:
    missing: str | None = "the scheduler's metrics"
    async with patiently(lambda: str(missing)):
        while missing := (unsettled(tally, await asyncio.to_thread(scheduler.metrics))
                          or await _unlike_a_list(tally, client)):
            await asyncio.sleep(0.2)


def unsettled(tally: Tally, metrics: Metrics) -> str | None:
    """What is still to happen, if anything. The scheduler's gauges include its reservations."""
    if not metrics.total("gpushare_view_current"):
        return "the scheduler to be ready"
    if left := tally.waiting_with_room():
        return f"{left[0].name}, which fits, to be bound"
    booked = {(labels["node"], int(labels["card"])): value
              for labels, value in metrics.samples("gpushare_card_allocated_units")}
    for place, card in tally.cards.items():
        if booked.get(place) != card.used:
            return f"the scheduler to book {card.used} on card {card.index} of {card.node}, " \
                   f"not {booked.get(place)}"
    if (pending := metrics.total("gpushare_pending_pods")) != len(tally.waiting()):
        return f"the scheduler to count {len(tally.waiting())} waiting pods, not {pending:g}"
    if (foreign := [value for _, value in metrics.samples("gpushare_foreign_binds_total")]) != [0]:
        return f"the scheduler to count no bind as a second copy's, not {foreign}"
    return None


async def _unlike_a_list(tally: Tally, client: Client) -> str | None:
    """Checks the checker."""
    nodes, pods = [(await client.call("GET", collection))["items"] for collection in (NODES, PODS)]
    same_pods = tally.pods.keys() == {pod["metadata"]["uid"] for pod in pods}
    same_cards = tally.cards == {(card.node, card.index): card for card in count_cards(nodes, pods)}
    return None if same_pods and same_cards else "the checker to agree with a fresh list"
