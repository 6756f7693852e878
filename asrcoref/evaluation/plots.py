"""CoNLL scores with their intervals, a panel for each test set."""

from collections.abc import Mapping
from pathlib import Path

from asrcoref.evaluation.significance import Estimate
from asrcoref.files.figures import svg_figure

_MARKERS = "osD^v"


def plot_intervals(estimates: Mapping[tuple[str, ...], Estimate], path: Path) -> None:
    """By test set, architecture and training set."""
    tests = list(dict.fromkeys(name[0] for name in estimates))
    systems = list(dict.fromkeys(name[1:] for name in estimates))
    architectures = list(dict.fromkeys(architecture for architecture, _ in systems))
    with svg_figure(path, 2.6 + 3 * len(tests), 1.2 + 0.32 * len(systems)) as figure:
        panels = figure.subplots(1, len(tests), sharex=True, sharey=True, squeeze=False)[0]
        for test, panel in zip(tests, panels, strict=True):
            for row, (architecture, training) in enumerate(systems):
                if not (estimate := estimates.get((test, architecture, training))):
                    continue
                kind = architectures.index(architecture)
                if estimate.low is not None and estimate.high is not None:
                    panel.hlines(row, estimate.low, estimate.high, f"C{kind}")
                panel.plot(estimate.value, row, _MARKERS[kind % len(_MARKERS)], color=f"C{kind}")
            panel.set(title=test, xlabel="CoNLL F1, with its 95% interval")
            panel.grid(axis="x", alpha=0.3)
            panel.spines[["top", "right"]].set_visible(False)
        panels[0].set_yticks(range(len(systems)), [" ".join(system) for system in systems])
        panels[0].invert_yaxis()
