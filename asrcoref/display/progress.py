"""Progress bars. They show only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from asrcoref.core.errors import printable

if TYPE_CHECKING:
    from rich.progress import Progress


def progress_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    return Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )


@contextmanager
def share_bar(description: str) -> Iterator[Callable[[float], None]]:
    """For work that tells what share of it is done."""
    with progress_bar() as bar:
        task = bar.add_task(description, total=1)
        yield lambda share: bar.update(task, completed=share)


@contextmanager
def name_bar(description: str) -> Iterator[Callable[[str], None]]:
    """For work that tells which document it is at."""
    with progress_bar() as bar:
        task = bar.add_task(description, total=None)
        yield lambda name: bar.update(task, description=printable(name))


@contextmanager
def stage_bar() -> Iterator[Callable[[str, int, int], None]]:
    """For a run, which tells its stage and how many of that stage's tasks have ended."""
    with progress_bar() as bar:
        task = bar.add_task("Checking", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)
