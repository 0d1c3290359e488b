"""What a run of bench/compare is asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchmark.contenders import Contender
from benchmark.curl import Pace
from benchmark.workloads import Workload


@dataclass(frozen=True)
class Plan:
    scale: float
    rounds: int
    workload: Workload
    # Those that take part, by their names on the command line.
    contenders: Mapping[str, Contender]
    # The plain client's. There are none if it does not take part.
    paces: Sequence[Pace]

    def scaled(self, full_size: int, least: int = 2) -> int:
        return max(least, round(full_size * self.scale))

    def among(self, *names: str) -> list[Contender]:
        return [self.contenders[name] for name in names if name in self.contenders]
