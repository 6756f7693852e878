"""Plots as SVG: the same bytes each time, and text that stays text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from asrcoref.files.plain import write_whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@contextmanager
def svg_figure(path: Path, width: float, height: float) -> Iterator["Figure"]:
    """In inches. It is saved when the block ends."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"svg.hashsalt": "asrcoref", "svg.fonttype": "none", "text.parse_math": False}):
        yield (figure := Figure((width, height), layout="constrained"))
        with write_whole(path) as file:
            figure.savefig(file, format="svg", metadata={"Date": None})
