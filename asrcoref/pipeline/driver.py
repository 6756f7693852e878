"""The one driver, which takes recordings or documents through a list of stages.

A command streams them through in memory. A recipe has a work folder, and there each stage is done for all
of them before the next, as tasks whose results are stored.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, TypeVar

from asrcoref.core.errors import AsrcorefError, InputError, first_line
from asrcoref.core.memory import without_garbage_collection
from asrcoref.core.stage import Identity, Made, Memory, Placement, Stage
from asrcoref.pipeline.engine.store import Entry, Facts
from asrcoref.pipeline.engine.tasks import Task, TaskKind
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.values import file_name, read_value, write_value
from asrcoref.runtime.devices import free_memory
from asrcoref.runtime.models import load_model

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Subject:
    """A recording or a document on its way. In a work folder, its values are files of the store."""

    name: str
    values: Mapping[str, Any]
    facts: Mapping[str, Any] = field(default_factory=dict)
    failure: AsrcorefError | None = None

    def __getitem__(self, name: str) -> Any:
        if name not in self.values and self.failure:
            raise self.failure
        return self.values[name]

    def get(self, name: str) -> Any:
        return self.values.get(name)

    def with_values(self, **values: Any) -> Self:
        """One that is `None` is taken away."""
        return replace(self, values={k: v for k, v in {**self.values, **values}.items() if v is not None})

    def failed(self, why: AsrcorefError | str) -> Self:
        """It loses its text, so the only stages that still run on it are those that account for it."""
        failure = self.failure or (AsrcorefError(why) if isinstance(why, str) else why)
        lost = self.get("document") or self.get("lost")
        return replace(self, failure=failure).with_values(document=None, pairs=None, lost=lost)


S = TypeVar("S", bound=Subject)


@dataclass(frozen=True)
class Configured:
    """A stage with its settings."""

    stage: Stage
    settings: Any = None
    language: str = ""
    threads: int | None = None
    identity: Identity | None = None
    keep: Callable[[Task], Entry | None] | None = None
    """It may give an earlier result that is to stand in for a task's own."""

    def identified(self, work: Work) -> Self:
        """It may fetch a model, so it is called before any work."""
        if self.stage.identify:
            store = work.store
            memory = Memory(store.recall, store.remember, work.digests.of_files, store.is_read_only)
            return replace(self, identity=self.stage.identify(self.settings, self.language, memory))
        if "settings" in self.stage.parameters:
            return replace(self, identity=Identity(known := self.settings.model_dump(mode="json"), known))
        return self

    @cached_property
    def model(self) -> Any:
        assert self.stage.model
        place = Placement(self.settings.device, self.threads)
        return self.stage.model.load(self.settings, self.language, place)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Give the model's memory back, for the next model may not fit beside it."""
        if vars(self).pop("model", None) is not None:
            free_memory()

    def inputs_of(self, subject: Subject) -> dict[str, Any] | None:
        """`None` if it lacks one that the stage needs, or already has what the stage makes from nothing."""
        own = {k: p for k, p in self.stage.parameters.items() if k not in ("settings", "language", "model")}
        if any(name not in subject.values and p.default is p.empty for name, p in own.items()):
            return None
        if self.stage.gives[0] in subject.values and self.stage.gives[0] not in own:
            return None
        return {name: subject.values[name] for name in own if name in subject.values}

    def call(self, inputs: Mapping[str, Any], model: Any) -> Made:
        given = {"settings": self.settings, "language": self.language, "model": model}
        return self.stage.run(**inputs, **{k: v for k, v in given.items() if k in self.stage.parameters})


def drive(stages: Sequence[Configured], subjects: Iterable[S], work: Work | None = None) -> Iterator[S]:
    """In their order. One on which a stage fails comes out with its `failure`, and the others go on."""
    for stage in stages:
        subjects = (
            _in_store(stage, list(subjects), work) if work else map(partial(_in_memory, stage), subjects)
        )
    return iter(subjects)


def _after(subject: S, stage: Stage, made: Made) -> S:
    facts = {name: value for name, value in made.items() if name not in stage.gives}
    subject = replace(subject, facts={**subject.facts, **facts})
    subject = subject.with_values(**{name: made.get(name) for name in stage.gives})
    return subject.failed(made["failure"]) if made.get("failure") else subject


def _in_memory(chosen: Configured, subject: S) -> S:
    if (inputs := chosen.inputs_of(subject)) is None:
        return subject
    model = chosen.stage.model and chosen.model
    try:
        return _after(subject, chosen.stage, chosen.call(inputs, model))
    except InputError as error:
        # The failure is kept until the end, and the frames that it came through would keep the model.
        error.__traceback__ = error.__cause__ = error.__context__ = None
        return subject.failed(error)


def _in_store(chosen: Configured, subjects: list[S], work: Work) -> list[S]:
    stage = chosen.stage
    unfinished = stage.unfinished and partial(_unfinished, stage)
    # A worker needs only the functions, and could not import settings that were made at run time.
    bare = Configured(replace(stage, settings=None), chosen.settings, chosen.language)
    fill = partial(_fill if stage.model else _fill_quickly, bare)
    kind = TaskKind(stage.name, stage.version, fill, bool(stage.model), unfinished)
    key = {"language": chosen.language} if "language" in stage.parameters else {}
    key |= chosen.identity.key if chosen.identity else {}
    device = chosen.settings.device if stage.model else None
    tasks = [
        Task(kind, subject.name, inputs, known=key, runs_on=device)
        for subject in subjects
        if (inputs := chosen.inputs_of(subject)) is not None
    ]
    if keep := chosen.keep:
        tasks = [replace(task, kept=keep(task)) for task in tasks]
    results = work.run(tasks, partial(_fetch, chosen, work))

    def after(subject: S) -> S:
        if not isinstance(entry := results.get(subject.name), Entry):
            return subject.failed(entry) if entry else subject
        files = {name: entry[file_name(name)] for name in stage.gives if entry.has(file_name(name))}
        return _after(subject, stage, {**entry.facts, **files})

    return list(map(after, subjects))


def _unfinished(stage: Stage, entry: Entry) -> str:
    assert stage.unfinished
    return stage.unfinished(entry.facts, entry[file_name(stage.gives[0])].path)


def _fill(
    chosen: Configured,
    folder: Path,
    threads: int | None = None,
    earlier: Entry | None = None,
    **stored: Any,
) -> Facts:
    """What a worker does: read the inputs, run the stage, and write its outputs into the folder."""
    stage = chosen.stage
    stored |= {"earlier": earlier[file_name(stage.gives[0])]} if earlier else {}
    model = stage.model and load_model(stage.model, chosen.settings, chosen.language, threads)
    inputs = {name: read_value(value, stage.parameters[name].annotation) for name, value in stored.items()}
    made = chosen.call(inputs, model)
    for name in stage.gives:
        if (value := made.pop(name, None)) is not None:
            made |= write_value(name, value, folder)
    return made


@without_garbage_collection()
def _fill_quickly(chosen: Configured, folder: Path, **stored: Any) -> Facts:
    """A document's objects are gone again before the collector would walk them. A model may make cycles."""
    return _fill(chosen, folder, **stored)


def _fetch(chosen: Configured, work: Work) -> None:
    """For workers, which may have no network. What cannot be fetched they may have, or go on without."""
    model = chosen.stage.model
    try:
        for needed in model.downloads(chosen.settings, chosen.language, work.store.recall) if model else ():
            if not needed.is_there():
                needed.fetch()
    except Exception as error:
        log.warning("A model could not be fetched for the workers (%s).", first_line(error))
