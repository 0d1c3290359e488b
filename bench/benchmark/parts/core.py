"""The scheduler's core, with no API server, on a cluster of running pods at two sizes. One pod leaves and
one comes, as often at either size. The time is the CPU time of one such turn, with its decision.
"""

import json
from functools import partial

from benchmark.figures import PEAK_MEMORY, Column, Figures, median_of, take_turns
from benchmark.goals import Goal, Outcome, ratio
from benchmark.plan import Plan
from devcluster.process import run
from devcluster.project import built_program

RATE = Column("decisions/s", "{:,.0f}")
TIME = Column("time per decision", "{:,.0f} µs")

_PODS_A_NODE = 30
_KINDS_OF_POD = 1000


def measure(plan: Plan) -> Outcome:
    nodes, decisions = plan.scaled(500), plan.scaled(20_000)
    runs = {f"{count:,} nodes, {_PODS_A_NODE * count:,} pods": partial(_decide, count, decisions)
            for count in (nodes, 10 * nodes)}
    small, large = runs
    results = take_turns(runs, plan.rounds)
    return Outcome(f"{decisions:,} decisions on pods of {_KINDS_OF_POD:,} kinds", results, [
        Goal("decisions/s", median_of(results[large], RATE), at_least=2000),
        Goal("time per decision, to a tenth of the size", ratio(results, TIME, large, small), at_most=10),
        Goal("memory, to a tenth of the size", ratio(results, PEAK_MEMORY, large, small), at_most=10)])


def _decide(nodes: int, decisions: int) -> Figures:
    sizes = (nodes, _PODS_A_NODE * nodes, _KINDS_OF_POD, decisions)
    printed = json.loads(run([built_program("core-benchmark"), *map(str, sizes)]))
    rate = printed["decisions_per_second"]
    return {RATE: rate, TIME: 1e6 / rate, PEAK_MEMORY: printed["peak_mib"]}
