"""Prints figures as a Markdown table."""

from collections.abc import Mapping, Sequence
from statistics import median

from benchmark.drain import Figures

_COLUMNS = {
    "pods_per_second": ("pods/s", "{:.0f}"),
    "cpu_ms_per_pod": ("CPU per pod", "{:.2f} ms"),
    "peak_mib": ("peak memory", "{:.0f} MiB"),
    "seconds_to_first_bind": ("first bind", "{:.2f} s"),
    "seconds_to_last_event": ("last event", "{:.1f} s"),
    "events": ("events", "{:.0f}"),
}

_LEGEND = """\
pods/s is from the first bind to the last, as a watch sees them. CPU and memory are the scheduler's
own, from its start to its last event; the times count from its start too. Every run was recounted."""


def line(figures: Figures) -> str:
    return ", ".join(f"{heading} {form.format(getattr(figures, field))}"
                     for field, (heading, form) in _COLUMNS.items())


def table(runs: Mapping[str, Sequence[Figures]]) -> str:
    """The median of each contender's runs, then the first contender's ratio to the second."""
    medians = {title: [median(getattr(run, field) for run in figures) for field in _COLUMNS]
               for title, figures in runs.items()}
    headings, forms = zip(*_COLUMNS.values())
    rows = [[title, *map(str.format, forms, values)] for title, values in medians.items()]
    ours, theirs, *_ = medians.values()
    rows.append(["ratio", *(f"{a / b:.2f}" if b else "-" for a, b in zip(ours, theirs))])
    return f"{markdown(['', *headings], rows)}\n\n{_LEGEND}"


def markdown(headings: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(headings, *rows)]
    rule = ["-" * width for width in widths]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in (headings, rule, *rows))
