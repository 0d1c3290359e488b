"""The scheduler's core fills a cluster with no API server, at two sizes. The large one runs once."""

import json
from functools import partial

from benchmark.figures import PEAK_MEMORY, Column, Figures, median_of, take_turns
from benchmark.goals import Goal, Outcome, ratio
from benchmark.plan import Plan
from devcluster.process import run
from devcluster.project import built_program

RATE = Column("decisions/s", "{:,.0f}")
TIME = Column("time", "{:.2f} s")

_PODS_A_NODE = 30


def measure(plan: Plan) -> Outcome:
    nodes = plan.scaled(500)
    small, large = (f"{count:,} nodes, {_PODS_A_NODE * count:,} pods" for count in (nodes, 10 * nodes))
    results = take_turns({small: partial(_fill, nodes)}, plan.rounds)
    results |= take_turns({large: partial(_fill, 10 * nodes)}, 1)
    return Outcome(f"up to {large}", results, [
        Goal("decisions/s", median_of(results[large], RATE), at_least=2000),
        Goal("time, to a tenth of the size", ratio(results, TIME, large, small), at_most=10),
        Goal("memory, to a tenth of the size", ratio(results, PEAK_MEMORY, large, small), at_most=10)])


def _fill(nodes: int) -> Figures:
    printed = json.loads(run([built_program("core-benchmark"), str(nodes), str(_PODS_A_NODE * nodes)]))
    return {RATE: printed["decisions_per_second"], TIME: printed["seconds"], PEAK_MEMORY: printed["peak_mib"]}
