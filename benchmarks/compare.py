"""pictaxa beside the peer: speed, peak memory and errors from one run, and the plot of them for the docs."""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks import accuracy, speed
from benchmarks.processes import processor

PLOT = Path(__file__).parents[1] / "docs" / "images" / "speed-and-errors.png"


def plot(runs: speed.Runs, errors: dict[str, dict[str, float]]) -> None:
    """The peer's quicker forms are drawn at its own errors."""
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes, theirs = figure.subplots(), errors["peer"]
    for at, (name, run) in enumerate(runs[speed.WEB].items()):
        ratios = [errors.get(name, theirs)[case] / theirs[case] for case in theirs]
        x, y = runs[speed.WEB]["peer"].seconds / run.seconds, float(np.mean(ratios))
        colour = "#777777" if name.startswith("peer") else "#1b7837"
        axes.plot([x, x], [min(ratios), max(ratios)], color=colour, linewidth=1)
        axes.plot(x, y, "o", color=colour)
        offset = (6, -12 if name.startswith("peer") and at % 2 else 5)
        axes.annotate(name, (x, y), offset, textcoords="offset points", color=colour, fontsize=9)
    axes.set(xscale="log", xlabel="speed on web-size photos, as a multiple of the peer's", ylim=(0, None))
    axes.set_ylabel("errors, as a multiple of the peer's\n(mean and range of six cases)")
    axes.set_xticks([1, 2, 5, 10, 20], ["1x", "2x", "5x", "10x", "20x"])
    axes.set_title(processor()[0], fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PLOT, dpi=110)


if __name__ == "__main__":
    errors, runs = accuracy.errors(), speed.runs()
    print(processor()[0])
    for table in (speed.table(runs), accuracy.table(errors), speed.others()):
        print()
        table.write(sys.stdout, "table")
    plot(runs, errors)
