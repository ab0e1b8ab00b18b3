"""The figures of the plant study, drawn from its tables."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.plant_study_retrieval import OTHER, Row

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#555555")
MEASURES = ("P@5", "P@10", "P@20", "P@30", "MAP")


def draw_retrieval(rows: list[Row], path: Path) -> None:
    """The paper's five measures under its own protocol, beside MAP with whole plants held out."""
    figure = Figure(figsize=(11.5, 5.2), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    for measure, colour in zip(MEASURES, COLOURS, strict=True):
        marker = "D" if measure == "MAP" else "o"
        left.plot([row[measure] for row in rows], range(len(rows)), marker, color=colour, label=measure, markersize=5)
    _finish(left, rows, "Same plants in the gallery", columns=3)
    held_out = {f"MAP, {OTHER}": "learned weights", f"MAP, {OTHER}, all ones": "all ones"}
    _bars(right, rows, {column: label for column, label in held_out.items() if column in rows[0]})
    _finish(right, rows, "MAP, plants held out", columns=1 if f"MAP, {OTHER}, all ones" in rows[0] else 0)
    figure.savefig(path, dpi=80)


def draw_runs(years: dict[int, list[Row]], path: Path) -> None:
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    for axes, (year, rows) in zip(figure.subplots(1, len(years), sharey=True), years.items(), strict=True):
        types = list(rows[0])[1 : list(rows[0]).index("mean")]
        _bars(axes, rows, {name: name for name in types})
        _finish(axes, rows, f"Official score on the test photos, {year} form", columns=len(types))
        axes.set_xlim(0, 1)
    figure.savefig(path, dpi=80)


def _bars(axes: Axes, rows: Sequence[Row], columns: dict[str, str]) -> None:
    height = 0.8 / len(columns)
    for at, (column, label) in enumerate(columns.items()):
        places = np.arange(len(rows)) - 0.4 + (at + 0.5) * height
        axes.barh(places, [row[column] for row in rows], height, color=COLOURS[at % len(COLOURS)], label=label)


def _finish(axes: Axes, rows: Sequence[Row], title: str, columns: int) -> None:
    axes.set_yticks(range(len(rows)), [str(next(iter(row.values()))) for row in rows])
    axes.set(title=title, ylim=(len(rows) - 0.5, -0.5), xlim=(0, None), axisbelow=True)
    axes.grid(color="0.9")
    axes.spines[["top", "right"]].set_visible(False)
    if columns:
        axes.legend(ncols=columns, loc="upper center", bbox_to_anchor=(0.5, -0.05), frameon=False, columnspacing=1)
