"""A stage applied to one recording or document, and what happens in the process that runs it."""

import threading
import time
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from asrcoref.errors import AsrcorefError, InputError, MissingExtraError, ModelError, first_line
from asrcoref.formats.corefud_index import Slice
from asrcoref.formats.files import file_digest
from asrcoref.pipeline.journal import Journal, Messages
from asrcoref.pipeline.store import Entry, Facts, Inputs, Store, Stored
from asrcoref.version import __version__

_RECIPE, _EXPERIMENT = "asrcoref.pipeline.stages", "asrcoref.experiment.trial"
# The module that has each stage's function, and the stage's version. Raise that when a change alters
# the results. The cheap stages also follow the package's.
STAGES = {
    "transcribe": (_RECIPE, "1"),
    "project": (_RECIPE, f"1 {__version__}"),
    "tokenise": (_RECIPE, f"1 {__version__}"),
    "correct": (_RECIPE, f"1 {__version__}"),
    "reparse": (_RECIPE, "1"),
    "predict": (_RECIPE, "1"),
    "adopt": (_RECIPE, f"1 {__version__}"),
    "validate": (_RECIPE, f"1 {__version__}"),
    "withdraw": (_RECIPE, f"1 {__version__}"),
    "report": (_RECIPE, f"1 {__version__}"),
    "trial": (_EXPERIMENT, "1"),
    "gtm_trial": ("asrcoref.experiment.gtm.trial", "1"),
    "baseline": (_EXPERIMENT, f"1 {__version__}"),
}
ATTEMPTS = 3
"""A task that has taken so many workers down with it counts as failed."""
DIED = "its worker died each time that it was tried. If memory ran out, lower --jobs or the batch size."


@dataclass(frozen=True)
class Task:
    """`arguments` and `hints` go to the function that is named `stage`."""

    stage: str
    subject: str
    arguments: Mapping[str, Any]
    """They decide the result, and so make its key."""
    hints: Mapping[str, Any] = field(default_factory=dict)
    """They decide only how it is reached. A task that runs a model has a `device`."""
    cost: int = 0
    """For one whose arguments do not show how long it is."""

    @property
    def inputs(self) -> Inputs:
        known = {k: v.digest if isinstance(v, Stored | Slice) else v for k, v in self.arguments.items()}
        return {**known, "stage version": STAGES[self.stage][1]}

    @property
    def device(self) -> str | None:
        return self.hints.get("device")

    @property
    def size(self) -> int:
        """In bytes of input."""
        values = self.arguments.values()
        files = sum(value.path.stat().st_size for value in values if isinstance(value, Stored))
        return (
            self.cost + files + sum(value.stop - value.start for value in values if isinstance(value, Slice))
        )


@dataclass(frozen=True)
class Workplace:
    store: Store
    journal: Journal


@dataclass
class Outcome:
    entry: Entry | None = None
    failure: str = ""
    messages: Messages = field(default_factory=list)
    """What a worker logged."""


# A Dask worker may have several threads, and they would share one model.
_one_at_a_time = threading.Lock()


def execute(task: Task, place: Workplace, threads: int, is_worker: bool = True) -> Outcome:
    """A fault of this task's is its outcome. One that would fail every task is raised."""
    outcome, subject, note = Outcome(), f"{task.stage} {task.subject}", place.journal.note

    def fill(folder: Path) -> Facts:
        note(f"{subject}: started")
        stage = getattr(import_module(STAGES[task.stage][0]), task.stage)
        hints = {**task.hints, "threads": threads} if task.device else task.hints
        facts: Facts = stage(folder, **task.arguments, **hints)
        for value in task.arguments.values():
            if isinstance(value, Stored) and file_digest(value.path) != value.digest:
                raise InputError(
                    value.path, "it has changed. Run again; if it is in the store, remove it first."
                )
        return facts

    with _one_at_a_time, place.journal.listening(subject, outcome.messages if is_worker else None):
        start = time.perf_counter()
        try:
            outcome.entry = place.store.make(task.stage, task.subject, task.inputs, fill)
        except (ModelError, MissingExtraError):
            raise
        except (AsrcorefError, OSError) as error:
            outcome.failure = str(error)
        except Exception as error:
            outcome.failure = (
                f"a fault in asrcoref or a library ({first_line(error)}). The log has the details."
            )
            note(traceback.format_exc())
        note(
            f"{subject}: "
            + (
                f"failed: {outcome.failure}"
                if outcome.failure
                else f"done in {time.perf_counter() - start:.2f} s"
            )
        )
    return outcome
