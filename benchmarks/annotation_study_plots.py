"""Figures 2 to 4 of the annotation paper, from our own results."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pictaxa.metrics.carefulness import carefulness
from pictaxa.model.evaluation import Outcome

Studies = Mapping[str, Mapping[str, Outcome]]
"""By data set, then by recipe."""
_MARKERS = "os^vDP"


def draw(studies: Studies, shown: Sequence[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, figure in (("auc", _auc_by_concept), ("outputs", _histograms), ("carefulness", _carefulness)):
        figure(studies, shown).savefig(folder / f"annotation-{name}.png", dpi=90, metadata={"Software": None})


def _auc_by_concept(studies: Studies, shown: Sequence[str]) -> Figure:
    figure = Figure((10, 3.8), layout="constrained")
    widths = [len(outcomes[shown[0]].targets.labels) for outcomes in studies.values()]
    panels = figure.subplots(1, len(studies), sharey=True, width_ratios=widths, squeeze=False)[0]
    for axes, (data, outcomes) in zip(panels, studies.items(), strict=True):
        order = np.argsort(np.mean([outcomes[name].by_label["auc"] for name in shown], axis=0))
        for name, marker, shift in zip(shown, _MARKERS, np.linspace(-0.25, 0.25, len(shown)), strict=True):
            axes.plot(np.arange(len(order)) + shift, outcomes[name].by_label["auc"][order], marker, ms=5, label=name)
        labels = np.array(outcomes[shown[0]].targets.labels)[order]
        axes.set_xticks(range(len(order)), labels, rotation=45, ha="right")
        axes.set_xticks(np.arange(len(order) + 1) - 0.5, minor=True)
        axes.grid(axis="x", which="minor", alpha=0.4)
        axes.set(title=data, xlim=(-0.5, len(order) - 0.5))
    panels[0].set_ylabel("AUC")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def _histograms(studies: Studies, shown: Sequence[str]) -> Figure:
    figure = Figure((10, 1.9 * len(studies)), layout="constrained")
    grid = figure.subplots(len(studies), len(shown), sharex=True, sharey=True, squeeze=False)
    for panels, (data, outcomes) in zip(grid, studies.items(), strict=True):
        for number, (axes, name) in enumerate(zip(panels, shown, strict=True)):
            counts = carefulness(outcomes[name].scores).histogram
            axes.bar(np.arange(0.05, 1, 0.1), counts / counts.sum(), width=0.09, color=f"C{number}")
            axes.set_title(name, fontsize=10)
        panels[0].set_ylabel(f"{data}\nshare of scores")
    return figure


def _carefulness(studies: Studies, shown: Sequence[str]) -> Figure:
    figure = Figure((10, 3.2 * len(studies)), layout="constrained")
    grid = figure.subplots(len(studies), 2, sharey="row", squeeze=False)
    for panels, (data, outcomes) in zip(grid, studies.items(), strict=True):
        for axes, output, title in zip(panels, ("scores", "probabilities"), ("own scores", "calibrated"), strict=True):
            points = {
                name: (carefulness(getattr(one, output)).log_q, one.overall["auc"]) for name, one in outcomes.items()
            }
            for name, marker in zip(shown, _MARKERS, strict=True):
                axes.plot(*points.pop(name), marker, ms=7, label=name)
            axes.plot(*np.transpose(list(points.values())), ".", color="grey", label="other recipes")
            axes.set(title=f"{data}, {title}", xlabel="log Q")
        panels[0].set_ylabel("mean AUC")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure
