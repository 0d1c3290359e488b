"""Reads Prometheus' text format."""

import re
from typing import NamedTuple

_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


class Sample(NamedTuple):
    labels: dict[str, str]
    value: float


class Metrics:
    def __init__(self, text: str) -> None:
        self._text = text

    def samples(self, name: str, /, **wanted: str) -> list[Sample]:
        """The series of `name` that have these labels, whatever others they have."""
        lines = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", self._text, re.MULTILINE)
        found = [Sample(dict(_LABEL.findall(labels)), float(value)) for labels, value in lines]
        return [sample for sample in found if wanted.items() <= sample.labels.items()]

    def total(self, name: str, /, **wanted: str) -> float:
        return sum(sample.value for sample in self.samples(name, **wanted))
