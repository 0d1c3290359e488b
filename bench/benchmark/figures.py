"""What runs measure, and how several runs become one row of a table."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from benchmark.report import markdown


class Column(NamedTuple):
    heading: str
    form: str


PEAK_MEMORY = Column("peak memory", "{:,.0f} MiB")

Figures = dict[Column, float]
Run = Callable[[], Figures]
# Each row's title, and its runs.
Results = dict[str, list[Figures]]


def take_turns(runs: Mapping[str, Run], rounds: int) -> Results:
    """Each round begins with another contender, so that none always has the coldest API server."""
    titles = list(runs)
    results: Results = {title: [] for title in titles}
    for number in range(rounds):
        for turn in range(len(titles)):
            title = titles[(number + turn) % len(titles)]
            figures = runs[title]()
            results[title].append(figures)
            told = (f"{column.heading} {column.form.format(value)}" for column, value in figures.items())
            print(f"{title}: {', '.join(told)}", file=sys.stderr)
    return results


def median_of(runs: Iterable[Figures], column: Column) -> float:
    return median(run[column] for run in runs)


def percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def table(results: Results) -> str:
    """Medians. The first column of figures also gets its range, which shows how far to trust a ratio."""
    columns = list(dict.fromkeys(column for runs in results.values() for column in runs[0]))
    rows = [[title, *(_cell(runs, column) for column in columns), _range(runs, columns[0])]
            for title, runs in results.items()]
    return markdown(["", *(column.heading for column in columns), f"range of {columns[0].heading}"], rows)


def _cell(runs: Sequence[Figures], column: Column) -> str:
    return column.form.format(median_of(runs, column)) if column in runs[0] else ""


def _range(runs: Sequence[Figures], column: Column) -> str:
    values = [run[column] for run in runs if column in run]
    if len(values) < 2:
        return "one run" if values else ""
    return f"{column.form.format(min(values))} to {column.form.format(max(values))}"
