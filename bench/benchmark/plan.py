"""What a run of bench/compare is asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchmark.contenders import Contender
from benchmark.workloads import Workload


@dataclass(frozen=True)
class Plan:
    scale: float
    rounds: int
    workload: Workload
    # Those that take part, by their names on the command line.
    contenders: Mapping[str, Contender]
    with_plain_clients: bool
    # The numbers of connections to try the binding writes with.
    connections: Sequence[int]

    def scaled(self, full_size: int, least: int = 2) -> int:
        return max(least, round(full_size * self.scale))

    def among(self, *names: str) -> list[Contender]:
        return [self.contenders[name] for name in names if name in self.contenders]
