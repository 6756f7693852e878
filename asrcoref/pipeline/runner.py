"""Do the tasks of a stage that the store lacks, and keep the run's log."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from asrcoref.pipeline.executors import Executor
from asrcoref.pipeline.journal import Journal
from asrcoref.pipeline.store import Entry, Store
from asrcoref.pipeline.tasks import Task, Workplace

log = logging.getLogger(__name__)

OnProgress = Callable[[str, int, int], None]
"""Called with a stage, and how many of its tasks have ended, out of how many."""


@dataclass(frozen=True)
class Step:
    stage: str
    subject: str
    reason: str


@dataclass
class RunSummary:
    work: Path
    steps: list[Step] = field(default_factory=list)
    """What was done and why; in a dry run, what would be."""
    failures: dict[str, str] = field(default_factory=dict)
    """By document; under `release`, why there is none."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Documents that match no recording, or whose split is a ready one."""
    splits: dict[str, list[str]] = field(default_factory=dict)
    fates: dict[str, int] = field(default_factory=dict)
    release: Path | None = None


class Runner:
    """In a dry run, a result that is lacking is stood in for by one that matches nothing."""

    def __init__(
        self, store: Store, summary: RunSummary, start: Callable[[], Executor], on_progress: OnProgress | None
    ) -> None:
        self._store, self._summary, self._start, self._on_progress = store, summary, start, on_progress
        self._executor: Executor | None = None
        self.journal = Journal(None) if store.is_read_only else Journal.start(store.root.parent / "logs")
        self._said: set[str] = set()

    def __call__(self, tasks: Iterable[Task]) -> dict[str, Entry | str]:
        """For each subject, its result or why it has none."""
        results: dict[str, Entry | str] = {}
        lacking = []
        for task in tasks:
            if entry := self._store.find(task.stage, task.inputs):
                results[task.subject] = entry
                continue
            lacking.append(task)
            self.plan(task.stage, task.subject, self._store.why_absent(task.stage, task.subject, task.inputs))
            results[task.subject] = Entry(Path(), defaultdict(lambda: ("unknown", 0)), {})
        if lacking and not self._store.is_read_only:
            results |= self._run(lacking)
        return results

    def _run(self, tasks: list[Task]) -> Iterable[tuple[str, Entry | str]]:
        stage, progress = tasks[0].stage, self._on_progress or (lambda *_: None)
        log.info("%s: %d to do.", stage, len(tasks))
        progress(stage, 0, len(tasks))
        self._executor = self._executor or self._start()
        # The longest first, so that no worker is left alone with one at the end.
        outcomes = self._executor.run(
            sorted(tasks, key=lambda task: -task.size), Workplace(self._store, self.journal)
        )
        for done, (task, outcome) in enumerate(outcomes, 1):
            for level, message in outcome.messages:
                # A warning of the same fault, such as a missing aligner, comes from every worker.
                if message not in self._said:
                    log.log(
                        level, "%s", message if level >= logging.WARNING else f"{task.subject}: {message}"
                    )
                self._said |= {message} if level >= logging.WARNING else set()
            progress(stage, done, len(tasks))
            yield task.subject, outcome.entry or outcome.failure

    def plan(self, stage: str, subject: str, reason: str) -> None:
        self._summary.steps.append(Step(stage, subject, reason))
        self.journal.note(f"to do: {stage} {subject}: {reason}")

    def close(self) -> None:
        if self._executor:
            self._executor.close()
            self._executor = None
