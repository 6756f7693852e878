"""Run the trials of any kind of experiment, and hand those that end well to its scorer."""

from collections.abc import Callable, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from asrcoref.core.version import __version__
from asrcoref.evaluation.results import Run, Scorer
from asrcoref.pipeline.engine.outputs import Output
from asrcoref.pipeline.engine.store import Entry, key_of
from asrcoref.pipeline.engine.tasks import Task, TaskKind
from asrcoref.pipeline.engine.work import Work


class Trial(NamedTuple):
    """One system to train and run. Its stage gets `texts`, and `options` and `model` if it has them."""

    stage: TaskKind
    subject: str
    system: object
    """A score that lacks a document or a seed compares with no other, so a system's trials fail together."""
    texts: Mapping[str, Any]
    tested_on: Mapping[str, Any]
    """The digests of the test texts. They are no part of a model's key, so a new test trains nothing."""
    trained_on: Mapping[str, Any] = {}
    options: Mapping[str, Any] = {}
    """The trainer's."""
    size: int = 0
    """Of the training text."""
    model: str | None = None
    """How the name of the model's folder starts. That lies outside the store, so that training resumes."""


class Grid(NamedTuple):
    trials: Mapping[Any, Trial]
    scorer: Callable[[dict[Any, Run]], Scorer]
    """It knows each run by its trial's key in `trials`."""
    scored_by: object
    """What else the results depend on."""


def run_grid(grid: Grid, work: Work, device: str) -> dict[str, str]:
    """Write the results, and return the cause of each failure by its subject."""
    tasks = {name: _task(trial, work, device) for name, trial in grid.trials.items()}
    results: dict[str, Entry | str] = {}
    for _, own in groupby(tasks.values(), lambda task: task.stage):
        results |= work.run(own)
    failures = {subject: result for subject, result in results.items() if isinstance(result, str)}
    broken = {trial.system for trial in grid.trials.values() if trial.subject in failures}
    runs = {}
    for name, task in tasks.items():
        if isinstance(entry := results[task.subject], Entry) and grid.trials[name].system not in broken:
            model = task.hints.get("model")
            runs[name] = Run(entry.folder, entry.facts, model and f"models/{model.name}")
    if runs:
        made_from = [__version__, grid.scored_by, [(name, run.folder.name) for name, run in runs.items()]]
        work.write({name: Output(made_from, write) for name, write in grid.scorer(runs).files().items()})
    return failures


def _task(trial: Trial, work: Work, device: str) -> Task:
    if not trial.options:
        return Task(trial.stage, trial.subject, trial.tested_on, trial.texts)
    encoder = work.digests.name_or_content(trial.options["encoder"])
    made_from = {**trial.options, **trial.trained_on, "encoder": encoder}
    hints = {**trial.texts, "options": trial.options, "device": device}
    if trial.model:
        hints["model"] = work.folder.absolute() / "models" / f"{trial.model}-{key_of(made_from)[:8]}"
        work.used.add(hints["model"])
    cost = trial.options["epochs"] * trial.size
    return Task(trial.stage, trial.subject, {**made_from, **trial.tested_on}, hints, cost=cost)
