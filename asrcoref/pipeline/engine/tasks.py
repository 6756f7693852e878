"""A stage applied to one recording or document, and what happens in the process that runs it."""

import threading
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from asrcoref.core.errors import AsrcorefError, InputError, MissingExtraError, ModelError, first_line
from asrcoref.core.version import __version__
from asrcoref.files.plain import file_digest
from asrcoref.pipeline.engine.journal import Messages, RunLog
from asrcoref.pipeline.engine.store import Entry, Facts, Inputs, Store, Stored

ATTEMPTS = 3
"""A task that has taken so many workers down with it counts as failed."""
DIED = "its worker died each time that it was tried. If memory ran out, lower --jobs or the batch size."


@dataclass(frozen=True)
class TaskKind:
    """`run` takes a folder and a task's arguments, writes its files there, and returns its facts."""

    name: str
    version: str
    """Raise it when a change alters the results."""
    run: Callable[..., Facts]
    is_costly: bool = False
    """Its results outlast an upgrade of the package. The others' are made again."""
    unfinished: Callable[[Entry], str] | None = None
    """What a stored result still lacks. Each run then calls `run` again, with that entry as `earlier`."""

    @property
    def key_version(self) -> str:
        return self.version if self.is_costly else f"{self.version} {__version__}"


@dataclass(frozen=True)
class Task:
    """`arguments` and `hints` both go to the stage's function."""

    stage: TaskKind
    subject: str
    arguments: Mapping[str, Any]
    """They decide the result, and so make its key. One with a `digest` is known by it and its `details`."""
    hints: Mapping[str, Any] = field(default_factory=dict)
    """They decide only how it is reached. A task that runs a model has a `device`."""
    known: Mapping[str, Any] = field(default_factory=dict)
    """What else makes its key, and does not go to the function."""
    runs_on: str | None = None
    cost: int = 0
    """For one whose arguments have no `size` to show how long it is."""
    replaces: Entry | None = None
    """The stored result, when it is to be made anew."""
    kept: Entry | None = None
    """An earlier version's result, which stands in for the task's own."""

    @property
    def inputs(self) -> Inputs:
        known = {name: getattr(value, "digest", value) for name, value in self.arguments.items()}
        for value in self.arguments.values():
            known |= getattr(value, "details", {})
        return {**known, **self.known, "stage version": self.stage.key_version}

    @property
    def device(self) -> str | None:
        return self.runs_on or self.hints.get("device")

    @property
    def size(self) -> int:
        """In bytes of input."""
        return self.cost + sum(getattr(value, "size", 0) for value in self.arguments.values())


@dataclass(frozen=True)
class Workplace:
    store: Store
    journal: RunLog
    set_up: Callable[[], None] | None = None
    """Called before each task, to give a worker what only the process that started it knows."""


@dataclass
class TaskResult:
    entry: Entry | None = None
    failure: str = ""
    messages: Messages = field(default_factory=list)
    """What a worker logged."""


# A Dask worker may have several threads, and they would share one model.
_one_at_a_time = threading.Lock()


def execute(task: Task, place: Workplace, threads: int, is_worker: bool = True) -> TaskResult:
    """A fault of this task's is its outcome. One that would fail every task is raised."""
    outcome, subject, note = TaskResult(), f"{task.stage.name} {task.subject}", place.journal.note

    def fill(folder: Path) -> Facts:
        note(f"{subject}: started")
        if place.set_up:
            place.set_up()
        hints = {**task.hints, "threads": threads} if task.device else task.hints
        facts = task.stage.run(folder, **task.arguments, **hints)
        for value in task.arguments.values():
            if isinstance(value, Stored) and file_digest(value.path) != value.digest:
                raise InputError(
                    value.path, "it has changed. Run again; if it is in the store, remove it first."
                )
        return facts

    with _one_at_a_time, place.journal.listening(subject, outcome.messages if is_worker else None):
        start = time.perf_counter()
        try:
            outcome.entry = place.store.make(task.stage.name, task.subject, task.inputs, fill, task.replaces)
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
