"""Each of the soak's checks fails on what it is there to find."""

import asyncio
import json
from random import Random

import pytest

from devcluster.errors import ClusterError
from devcluster.metrics import Metrics
from devcluster.objects import ALLOCATION, GPU_COUNT, GPU_MEM, node, pod
from soaktest.calm import unsettled
from soaktest.checker import Checker
from soaktest.memory import judge_growth
from soaktest.plan import FAULTS, KILL, plan_faults
from soaktest.tally import Tally


def seen(name, units, on=(), *, cards=1, phase="Pending", version=1):
    """As the API server shows a pod that waits, or is bound `on` these cards of the node."""
    record = {"podUID": name, "gpus": [{"index": index} for index in on]}
    made = pod(name, labels={GPU_COUNT: str(cards)}, annotations={ALLOCATION: json.dumps(record)},
               containers=[{"resources": {"requests": {GPU_MEM: str(units)}}}], nodeName="gpu" if on else "")
    made["metadata"] |= {"uid": name, "resourceVersion": str(version)}
    return made | {"status": {"phase": phase}}


def tally_of(*pods):
    tally = Tally([node("gpu", [16, 16])])
    for each in pods:
        tally.put(each)
    return tally


def test_the_unit_that_overfills_a_card_is_named():
    tally = tally_of(seen("a", 10, [0]), seen("b", 12, [0, 1], cards=2), seen("c", 1))
    with pytest.raises(ClusterError, match=r"card 0 of gpu .* 7, by c: .* a \(10\), b \(6\), c \(1\)"):
        tally.put(seen("c", 1, [0], version=7))


def test_a_share_is_counted_once_and_only_until_its_pod_ends():
    tally = tally_of(seen("a", 16, [0]), seen("a", 16, [0]), seen("b", 16, [1]))
    tally.put(seen("a", 16, [0], phase="Failed"))
    tally.remove("b")
    assert [card.used for card in tally.cards.values()] == [0, 0]


def test_a_bind_to_no_known_card_fails():
    with pytest.raises(ClusterError, match="no known card"):
        tally_of(seen("a", 1, [2]))


class RestartedServer:
    """It grants no watch, and has only these versions."""

    def __init__(self, versions):
        self._versions = versions

    async def watch(self, *_):
        yield {"type": "ERROR", "object": {"code": 410}}

    async def call(self, _, path, accept):
        pods = self._versions.get(int(path.rpartition("=")[2]))
        return {"kind": "Status", "message": "compacted"} if pods is None else {"kind": "List", "items": pods}


A, B = seen("a", 10, [0]), seen("b", 10, [0])


@pytest.mark.parametrize("versions, failure", [
    ({2: [A], 3: [A, B], 4: [B]}, "overfilled"),
    ({2: [A], 3: [], 4: [B], 6: [B]}, "a gap at version 5: compacted"),
])
def test_what_happened_across_a_restart_is_checked_or_missed_aloud(versions, failure):
    with pytest.raises(ClusterError, match=failure):
        asyncio.run(Checker(RestartedServer(versions), tally_of(), 1).follow())


def gauges(current=1, booked=(10, 4), pending=1, foreign=0):
    return Metrics(f"""gpushare_view_current {current}
gpushare_pending_pods {pending}
gpushare_foreign_binds_total {foreign}
gpushare_card_allocated_units{{card="0",node="gpu"}} {booked[0]}
gpushare_card_allocated_units{{card="1",node="gpu"}} {booked[1]}""")


@pytest.mark.parametrize("waiting, metrics, missing", [
    (seen("w", 13), gauges(), None),
    (seen("w", 14, cards=2), gauges(), None),
    (seen("w", 12), gauges(), "w, which fits, to be bound"),
    (seen("w", 12, cards=2), gauges(), "w, which fits, to be bound"),
    (seen("w", 13), gauges(current=0), "the scheduler to be ready"),
    (seen("w", 13), gauges(booked=(10, 5)), "the scheduler to book 4 on card 1 of gpu, not 5.0"),
    (seen("w", 13), gauges(pending=2), "the scheduler to count 1 waiting pods, not 2"),
    (seen("w", 13), gauges(foreign=1), "the scheduler to count no bind as a second copy's, not [1.0]"),
    (seen("w", 13), gauges(foreign=""), "the scheduler to count no bind as a second copy's, not []"),
])
def test_calm_needs_every_pod_that_fits_bound_and_the_books_right(waiting, metrics, missing):
    assert unsettled(tally_of(A, seen("b", 4, [1]), waiting), metrics) == missing


def test_memory_may_settle_and_wobble_but_not_keep_climbing():
    assert "flat" in judge_growth([16, 20, 23, 24, 30, 24, 24, 31, 24])
    with pytest.raises(ClusterError, match="memory grows"):
        judge_growth([20 + i for i in range(9)])


@pytest.mark.parametrize("total", [len(FAULTS), 1000])
def test_a_plan_has_every_kind_and_kills_only_in_its_first_quarter(total):
    for seed in range(20):
        plan = plan_faults(total, Random(seed))
        assert (len(plan), set(plan)) == (total, set(FAULTS))
        assert KILL not in plan[total // 4:]
