"""Each task's loss and weight over the epochs, as in the paper's Figure 3, and the dev score."""

from pathlib import Path

from asrcoref.files.figures import svg_figure
from asrcoref.gtm.scores import MEASURE_NAMES
from asrcoref.resolvers.folder import ModelRecord

CURVES = "curves.svg"


def plot_curves(record: ModelRecord, path: Path) -> None:
    epochs = range(1, len(record.epochs) + 1)
    with svg_figure(path, 10, 3) as figure:
        losses, weights, dev = panels = figure.subplots(1, 3, squeeze=False)[0]
        for task, line in zip(reversed(record.epochs[0].tasks), (".-", ".--"), strict=False):
            own = [epoch.tasks[task] for epoch in record.epochs]
            losses.plot(epochs, [epoch.loss for epoch in own], line, label=f"Mention {task}")
            weights.plot(epochs, [epoch.weight for epoch in own], line)
        dev.plot(epochs, [epoch.dev for epoch in record.epochs], ".-", color="C2")
        dev.plot(
            record.best_epoch, record.epochs[record.best_epoch - 1].dev, "ko", fillstyle="none", label="Kept"
        )
        titles = "Training loss", "Task weight", f"{MEASURE_NAMES[record.data['dev_measure']]} on dev"
        for panel, title in zip(panels, titles, strict=True):
            panel.set(title=title, xlabel="Epoch")
            panel.xaxis.get_major_locator().set_params(integer=True)
            panel.spines[["top", "right"]].set_visible(False)
        losses.legend(frameon=False)
        dev.legend(frameon=False)
