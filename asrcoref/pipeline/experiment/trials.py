"""From an experiment's file to its trials, and from those to the files of results."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from asrcoref.core.errors import AsrcorefError, InputError
from asrcoref.formats.corpora.corefud.index import Slice
from asrcoref.pipeline.engine.outputs import Output
from asrcoref.pipeline.engine.store import Entry, key_of
from asrcoref.pipeline.engine.tasks import Task
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.experiment import trial
from asrcoref.pipeline.experiment.results import BASELINE, System, result_files, slug
from asrcoref.pipeline.experiment.schema import Experiment, Part
from asrcoref.pipeline.stages.sources import source_documents
from asrcoref.resolvers.settings import ARCHITECTURE_NAMES


def run_trials(experiment: Experiment, path: Path, work: Work, failures: dict[str, str]) -> dict[str, Output]:
    grid = _Grid(experiment, path, work)
    tests = {name: grid.select(parts, f"test.{name}") for name, parts in experiment.test.items()}
    trials = grid.trials(tests)
    results = work.run(trials.values())
    if experiment.baseline:
        trials[BASELINE, ""] = task = Task(trial.BASELINE_STAGE, BASELINE, _digests(tests), _texts(tests))
        results |= work.run([task])
    systems = []
    for (architecture, training), task in trials.items():
        if isinstance(result := results[task.subject], Entry):
            model = task.hints.get("model")
            systems.append(System(architecture, training, result, model and f"models/{model.name}"))
        else:
            failures[task.subject] = result
    return result_files(systems, tests, experiment.language) if systems else {}


def select(parts: Sequence[Part], key: str, path: Path, work: Work) -> list[Slice]:
    """The documents that a `key` of the experiment's file names."""
    texts = []
    for part in parts:
        if not part.file.is_file():
            raise InputError(path, f"{key}: {part.file} does not exist. Paths start from this file's folder.")
        documents = source_documents([part.file], work)
        if not (own := [document.text for name, document in documents.items() if part.holds(name)]):
            raise InputError(
                path, f"{key}: no document of {part.file} is chosen. Check `only` and `without`."
            )
        texts += own
    return texts


def _digests(tests: dict[str, list[Slice]]) -> dict[str, object]:
    return {"tests": [key_of([text.digest for text in texts]) for texts in tests.values()]}


def _texts(tests: dict[str, list[Slice]], **more: list[Slice]) -> dict[str, object]:
    return {"texts": {"tests": list(tests.values()), **more}}


@dataclass
class _Grid:
    experiment: Experiment
    path: Path
    work: Work

    def select(self, parts: Sequence[Part], key: str) -> list[Slice]:
        return select(parts, key, self.path, self.work)

    def trials(self, tests: dict[str, list[Slice]]) -> dict[tuple[str, str], Task]:
        experiment, tasks = self.experiment, {}
        for name, training in experiment.train.items():
            data = self.select(training.data, f"train.{name}.data")
            dev = self.select(training.dev or experiment.dev or (), "dev")
            for test, texts in tests.items():
                if leaked := {text.id for text in texts} & {text.id for text in data}:
                    raise AsrcorefError(
                        f"{self.path}: {min(leaked)} is in train.{name} and in test.{test}. Keep it in one."
                    )
            settings = experiment.settings_of(training).model_dump()
            for architecture in training.architectures or experiment.architectures:
                options = {**settings, "architecture": architecture, "language": experiment.language}
                made_from = options | {
                    "encoder": self.work.digests.name_or_content(settings["encoder"]),
                    "data": key_of([text.digest for text in data]),
                    "dev": key_of([text.digest for text in dev]),
                }
                model = (
                    self.work.folder.absolute()
                    / "models"
                    / f"{architecture}-{slug(name)}-{key_of(made_from)[:8]}"
                )
                self.work.used.add(model)
                hints = {
                    **_texts(tests, data=data, dev=dev),
                    "options": options,
                    "model": model,
                    "device": experiment.device,
                }
                cost = settings["epochs"] * sum(text.size for text in data)
                label = ARCHITECTURE_NAMES[architecture]
                tasks[label, name] = Task(
                    trial.STAGE, f"{label} {name}", made_from | _digests(tests), hints, cost
                )
        return tasks
