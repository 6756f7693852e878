"""A work folder during one run: do the tasks that its store lacks, and write its outputs."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from asrcoref.core.errors import AsrcorefError, InputError, StrPath, require_extra
from asrcoref.pipeline.engine.cluster import Dask
from asrcoref.pipeline.engine.executors import Executor, InProcess, Processes
from asrcoref.pipeline.engine.journal import RunLog
from asrcoref.pipeline.engine.outputs import Output, OutputFolder
from asrcoref.pipeline.engine.slurm import Slurm
from asrcoref.pipeline.engine.store import Digests, Entry, Store
from asrcoref.pipeline.engine.tasks import Task, Workplace
from asrcoref.pipeline.engine.usage import record_usage, running

log = logging.getLogger(__name__)

OnProgress = Callable[[str, int, int], None]
"""Called with a stage, and how many of its tasks have ended, out of how many."""


@dataclass(frozen=True)
class Step:
    """One thing that a run did or would do: a stage, the recording or document that it is for, and why."""

    stage: str
    subject: str
    reason: str


@dataclass(frozen=True)
class RunOptions:
    """How a run is carried out. None of it is in a result's key."""

    jobs: int | None = None
    scheduler: str | None = None
    threads: int | None = None
    dry_run: bool = False
    on_progress: OnProgress | None = None
    force: frozenset[str] = frozenset()
    """The stages whose stored results are made anew."""

    def cluster(self, slurm: Slurm | None) -> str | Slurm | None:
        if self.jobs and self.scheduler:
            raise AsrcorefError("give --jobs for this machine, or --scheduler for a cluster, but not both.")
        if where := self.scheduler or (None if self.jobs else slurm):
            require_extra("cluster", "A cluster")
        return where


def work_folder(recipe: StrPath, chosen: StrPath | None) -> Path:
    """The one that was chosen, or else `work/NAME` beside the recipe."""
    return Path(chosen or Path(recipe).parent / "work" / Path(recipe).stem)


class Work:
    """In a dry run, a result that is lacking is stood in for by one that matches nothing."""

    def __init__(
        self, folder: Path, options: RunOptions, slurm: Slurm | None, set_up: Callable[[], None] | None = None
    ) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(folder, "is a file. Name a folder to work in.")
        self.folder, self._options, self._cluster = folder, options, options.cluster(slurm)
        self.store = Store(folder.absolute() / "store", is_read_only=options.dry_run)
        self.store.open()
        self.digests = Digests(self.store)
        self.journal = RunLog(None) if options.dry_run else RunLog.start(folder.absolute() / "logs")
        self.steps: list[Step] = []
        self.used: set[Path] = set()
        """The entries and other folders that this run rests on."""
        self.inputs: set[Path] = set()
        """The user's files, which no output may replace, even if an earlier run wrote them."""
        self.lacks_results = False
        """Whether a dry run has met a task that is not done, so that what follows from it is unknown."""
        self._place = Workplace(self.store, self.journal, set_up)
        self._executor: Executor | None = None
        self._warned: set[str] = set()
        self._temporary = ExitStack()

    @contextmanager
    def for_recipe(self, recipe: Path) -> Iterator[None]:
        """The span of a run. When it ends well, `prune` is told what the recipe uses."""
        with nullcontext() if self.store.is_read_only else running(self.store):
            try:
                yield
            finally:
                self._stop_workers()
                self.digests.save()
                self._temporary.close()
            if not self.store.is_read_only:
                record_usage(self.store, recipe, self.used)

    def is_forced(self, stage: str) -> bool:
        return stage in self._options.force

    def run(
        self, tasks: Iterable[Task], for_workers: Callable[[], None] | None = None
    ) -> dict[str, Entry | str]:
        """For each subject, its result or why it has none. The tasks are of one stage.

        `for_workers` is called here before other processes get any of them, for those may have no network.
        """
        results: dict[str, Entry | str] = {}
        lacking = []
        for task in tasks:
            found = self._find(task)
            if isinstance(found, Entry):
                results[task.subject] = found
            else:
                lacking.append(found)
                if "earlier" in found.hints:
                    results[task.subject] = found.hints["earlier"]
        if lacking and not self.store.is_read_only:
            for subject, result in self._execute(lacking, for_workers):
                if isinstance(result, str) and subject in results:
                    log.warning("%s: it stays unfinished: %s", subject, result)
                else:
                    results[subject] = result
        self.used.update(result.folder for result in results.values() if isinstance(result, Entry))
        if self.store.is_read_only and (lacking := [t for t in lacking if t.subject not in results]):
            self.lacks_results = True
            results |= {
                task.subject: Entry(Path(), defaultdict(lambda: ("unknown", 0)), {}) for task in lacking
            }
        return results

    def run_now(self, task: Task) -> Entry:
        """For a result without which nothing can be planned. A dry run makes it in a temporary store."""
        found, store = self._find(task), self.store
        if isinstance(found, Task):
            if store.is_read_only:
                store = Store(Path(self._temporary.enter_context(TemporaryDirectory())))
            fill = partial(task.stage.run, **task.arguments)
            found = store.make(task.stage.name, task.subject, task.inputs, fill, found.replaces)
        self.used.add(found.folder)
        return found

    def _find(self, task: Task) -> Entry | Task:
        """Its stored result, or else the task to do, which is then planned."""
        if task.kept:
            return task.kept
        stage, inputs = task.stage.name, task.inputs
        entry = self.store.find(stage, inputs)
        # What this run already rests on has been forced once, and must not change under it.
        if entry and (not self.is_forced(stage) or entry.folder in self.used):
            if not (lacks := task.stage.unfinished and task.stage.unfinished(entry)):
                return entry
            self.plan(stage, task.subject, lacks)
            return replace(task, hints={**task.hints, "earlier": entry}, replaces=entry)
        self.plan(
            stage, task.subject, "forced" if entry else self.store.why_absent(stage, task.subject, inputs)
        )
        return replace(task, replaces=entry)

    def plan(self, stage: str, subject: str, reason: str) -> None:
        self.steps.append(Step(stage, subject, reason))
        self.journal.note(f"to do: {stage} {subject}: {reason}")

    def write(self, outputs: Mapping[str, Output], keeps_others: bool = False) -> None:
        """By path within the folder. It follows the last task, so the workers give up their memory first."""
        self._stop_workers()
        OutputFolder(self.folder, self.store, self.inputs).update(outputs, self.plan, keeps_others)

    def _execute(
        self, tasks: list[Task], for_workers: Callable[[], None] | None
    ) -> Iterator[tuple[str, Entry | str]]:
        stage, progress = tasks[0].stage.name, self._options.on_progress or (lambda *_: None)
        log.info("%s: %d to do.", stage, len(tasks))
        progress(stage, 0, len(tasks))
        self.digests.save()
        if for_workers and (self._cluster or (self._options.jobs or 1) > 1):
            for_workers()
        self._executor = self._executor or self._start_workers()
        # The longest first, so that no worker is left alone with one at the end.
        ended = self._executor.run(sorted(tasks, key=lambda task: -task.size), self._place)
        for done, (task, result) in enumerate(ended, 1):
            for level, message in result.messages:
                if level < logging.WARNING:
                    log.log(level, "%s: %s", task.subject, message)
                # A warning of the same fault, such as a missing aligner, comes from every worker.
                elif message not in self._warned:
                    self._warned.add(message)
                    log.log(level, "%s", message)
            progress(stage, done, len(tasks))
            yield task.subject, result.entry or result.failure

    def _start_workers(self) -> Executor:
        jobs, threads = self._options.jobs, self._options.threads
        if self._cluster:
            return Dask(self._cluster, self.folder.absolute() / "logs")
        return Processes(jobs, threads) if jobs and jobs > 1 else InProcess(threads)

    def _stop_workers(self) -> None:
        if self._executor:
            self._executor.close()
            self._executor = None
