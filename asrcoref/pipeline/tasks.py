"""A stage applied to one recording or document, and what happens in the process that runs it."""

import logging
import os
import socket
import threading
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from asrcoref.errors import AsrcorefError, InputError, MissingExtraError, ModelError, first_line
from asrcoref.formats.corefud_index import Slice
from asrcoref.formats.files import file_digest
from asrcoref.pipeline.store import Entry, Facts, Inputs, Store, Stored
from asrcoref.version import __version__

# Raise a stage's version when a change alters its results. The cheap stages also follow the package's.
STAGE_VERSIONS = {
    "transcribe": "1",
    "project": f"1 {__version__}",
    "correct": f"1 {__version__}",
    "reparse": "1",
    "adopt": f"1 {__version__}",
    "validate": f"1 {__version__}",
    "report": f"1 {__version__}",
}
ATTEMPTS = 3
"""A task that has taken so many workers down with it counts as failed."""
DIED = "its worker died each time that it was tried. If memory ran out, lower --jobs or the batch size."


@dataclass(frozen=True)
class Task:
    """`arguments` and `hints` go to the function of `stages` that is named `stage`."""

    stage: str
    subject: str
    arguments: Mapping[str, Any]
    """They decide the result, and so make its key."""
    hints: Mapping[str, Any] = field(default_factory=dict)
    """They decide only how it is reached. A task that runs a model has a `device`."""

    @property
    def inputs(self) -> Inputs:
        known = {k: v.digest if isinstance(v, Stored | Slice) else v for k, v in self.arguments.items()}
        return {**known, "stage version": STAGE_VERSIONS[self.stage]}

    @property
    def device(self) -> str | None:
        return self.hints.get("device")

    @property
    def size(self) -> int:
        """In bytes of input."""
        values = self.arguments.values()
        files = sum(value.path.stat().st_size for value in values if isinstance(value, Stored))
        return files + sum(value.stop - value.start for value in values if isinstance(value, Slice))


@dataclass
class Outcome:
    entry: Entry | None = None
    failure: str = ""
    messages: list[tuple[int, str]] = field(default_factory=list)
    """What was logged, with its level."""
    worker: str = ""
    seconds: float = 0.0


# A Dask worker may have several threads, and they would share one model.
_one_at_a_time = threading.Lock()


def execute(task: Task, store: Store, threads: int) -> Outcome:
    """A fault of this task's is its outcome. One that would fail every task is raised."""
    outcome = Outcome(worker=f"{socket.gethostname()}:{os.getpid()}")

    def fill(folder: Path) -> Facts:
        stage = getattr(import_module("asrcoref.pipeline.stages"), task.stage)
        hints = {**task.hints, "threads": threads} if task.device else task.hints
        facts: Facts = stage(folder, **task.arguments, **hints)
        for value in task.arguments.values():
            if isinstance(value, Stored) and file_digest(value.path) != value.digest:
                raise InputError(
                    value.path, "it changed during the run. Run again; in the store, remove it first."
                )
        return facts

    with _one_at_a_time, _collected(outcome.messages):
        start = time.perf_counter()
        try:
            outcome.entry = store.make(task.stage, task.subject, task.inputs, fill)
        except (ModelError, MissingExtraError):
            raise
        except (AsrcorefError, OSError) as error:
            outcome.failure = str(error)
        except Exception as error:
            outcome.failure = (
                f"a fault in asrcoref or a library ({first_line(error)}). The log has the details."
            )
            outcome.messages.append((logging.DEBUG, traceback.format_exc()))
        outcome.seconds = time.perf_counter() - start
    return outcome


class _Collector(logging.Handler):
    def __init__(self, messages: list[tuple[int, str]]) -> None:
        super().__init__()
        self._messages = messages

    def emit(self, record: logging.LogRecord) -> None:
        self._messages.append((record.levelno, record.getMessage()))


@contextmanager
def _collected(messages: list[tuple[int, str]]) -> Iterator[None]:
    """A worker may be on another machine, so its messages travel with its outcome."""
    log = logging.getLogger("asrcoref")
    handlers, propagate, level = log.handlers, log.propagate, log.level
    log.handlers, log.propagate = [_Collector(messages)], False
    log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        log.handlers, log.propagate = handlers, propagate
        log.setLevel(level)
