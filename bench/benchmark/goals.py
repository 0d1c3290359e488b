"""The bounds that figures are held to."""

from collections.abc import Iterable
from typing import NamedTuple

from benchmark.figures import Column, Results, median_of
from benchmark.report import markdown


class Goal(NamedTuple):
    """`measured` is None if a contender that it takes was left out."""

    what: str
    measured: float | None
    at_least: float | None = None
    at_most: float | None = None


class Outcome(NamedTuple):
    """Of one part."""

    sizes: str
    results: Results
    goals: list[Goal]


def ratio(results: Results, column: Column, title: str, *baselines: str) -> float | None:
    """Of two medians. Of several baselines, the lowest counts."""
    if not {title, *baselines} <= results.keys():
        return None
    return median_of(results[title], column) / min(median_of(results[each], column) for each in baselines)


def verdicts(goals: Iterable[Goal]) -> str:
    return markdown(["goal", "bound", "measured", "verdict"],
                    [[goal.what, _bound(goal), *_judged(goal)] for goal in goals])


def _bound(goal: Goal) -> str:
    return f"at least {goal.at_least:,}" if goal.at_most is None else f"at most {goal.at_most:,}"


def _judged(goal: Goal) -> tuple[str, str]:
    if goal.measured is None:
        return "", "not run"
    too_low = goal.at_least is not None and goal.measured < goal.at_least
    too_high = goal.at_most is not None and goal.measured > goal.at_most
    figure = f"{goal.measured:,.0f}" if goal.measured >= 100 else f"{goal.measured:.3g}"
    return figure, "NOT MET" if too_low or too_high else "met"
