"""Run an experiment on the store and the executors of recipes, so that it resumes and spreads as they do."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from asrcoref.errors import AsrcorefError, InputError, StrPath, require_extra
from asrcoref.experiment.gtm.recipe import GtmExperiment
from asrcoref.experiment.gtm.running import run_gtm_trials
from asrcoref.experiment.recipe import Experiment, Kind, Part
from asrcoref.experiment.results import BASELINE, System, result_files, slug
from asrcoref.formats.corefud_index import Slice
from asrcoref.formats.settings import read_settings
from asrcoref.pipeline.identities import name_or_content
from asrcoref.pipeline.outputs import Output, Shelf
from asrcoref.pipeline.recipe import work_folder
from asrcoref.pipeline.runner import OnProgress, Runner, RunSummary
from asrcoref.pipeline.running import executor_for, run_recipe
from asrcoref.pipeline.sources import source_documents
from asrcoref.pipeline.store import Digests, Entry, Store, key_of
from asrcoref.pipeline.tasks import Task
from asrcoref.resolvers.settings import ARCHITECTURE_NAMES


def run_experiment(
    path: StrPath,
    *,
    work: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    threads: int | None = None,
    dry_run: bool = False,
    on_progress: OnProgress | None = None,
) -> RunSummary:
    """The results are files of the work folder. A system that fails is reported, and left out of them."""
    is_gtm = read_settings(path, Kind).task == "gtm"
    experiment = read_settings(path, GtmExperiment) if is_gtm else read_settings(path, Experiment)
    require_extra("train", "An experiment")
    summary = RunSummary(work_folder(experiment, path, work))
    start = executor_for(jobs, scheduler, threads, experiment.slurm, summary.work)
    for recipe in experiment.corpora if isinstance(experiment, Experiment) else ():
        built = run_recipe(
            recipe, jobs=jobs, scheduler=scheduler, threads=threads, dry_run=dry_run, on_progress=on_progress
        )
        summary.steps += built.steps
        summary.failures |= built.failures
    if summary.failures or (dry_run and summary.steps):
        return summary
    store = Store(summary.work.absolute() / "store", is_read_only=dry_run)
    store.open()
    with closing(Runner(store, summary, start, on_progress)) as run:
        if isinstance(experiment, Experiment):
            outputs = _run_trials(experiment, Path(path), store, run, summary.failures)
        else:
            outputs = run_gtm_trials(experiment, Path(path), store, run, summary.failures)
        if outputs:
            Shelf(summary.work, store).update(outputs, run)
    return summary


def _run_trials(
    experiment: Experiment, path: Path, store: Store, run: Runner, failures: dict[str, str]
) -> dict[str, Output]:
    plan = _Plan(experiment, path, store, Digests(store))
    tests = {name: plan.select(parts, f"test.{name}") for name, parts in experiment.test.items()}
    trials = plan.trials(tests)
    results = run(trials.values())
    if experiment.baseline:
        trials[BASELINE, ""] = task = Task("baseline", BASELINE, _digests(tests), _texts(tests))
        results |= run([task])
    systems = []
    for (architecture, training), task in trials.items():
        if isinstance(result := results[task.subject], Entry):
            model = task.hints.get("model")
            systems.append(System(architecture, training, result, model and f"models/{model.name}"))
        else:
            failures[task.subject] = result
    return result_files(systems, tests, experiment.language) if systems else {}


def _digests(tests: dict[str, list[Slice]]) -> dict[str, object]:
    return {"tests": [key_of([text.digest for text in texts]) for texts in tests.values()]}


def _texts(tests: dict[str, list[Slice]], **more: list[Slice]) -> dict[str, object]:
    return {"texts": {"tests": list(tests.values()), **more}}


@dataclass
class _Plan:
    experiment: Experiment
    path: Path
    store: Store
    digests: Digests

    def select(self, parts: Sequence[Part], key: str) -> list[Slice]:
        texts = []
        for part in parts:
            if not part.file.is_file():
                raise InputError(
                    self.path, f"{key}: {part.file} does not exist. Paths start from this file's folder."
                )
            documents = source_documents([self.digests(part.file)], self.store)
            if not (own := [document.text for name, document in documents.items() if part.holds(name)]):
                raise InputError(
                    self.path, f"{key}: no document of {part.file} is chosen. Check `only` and `without`."
                )
            texts += own
        return texts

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
                    "encoder": name_or_content(settings["encoder"], self.digests),
                    "data": key_of([text.digest for text in data]),
                    "dev": key_of([text.digest for text in dev]),
                }
                model = (
                    self.store.root.parent / "models" / f"{architecture}-{slug(name)}-{key_of(made_from)[:8]}"
                )
                hints = {
                    **_texts(tests, data=data, dev=dev),
                    "options": options,
                    "model": model,
                    "device": experiment.device,
                }
                cost = settings["epochs"] * sum(text.stop - text.start for text in data)
                label = ARCHITECTURE_NAMES[architecture]
                tasks[label, name] = Task(
                    "trial", f"{label} {name}", made_from | _digests(tests), hints, cost
                )
        return tasks
