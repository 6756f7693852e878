"""A model for each training set, each document that is left out, and each seed."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.corpus.recordings import Catalogue, Stretch
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS
from asrcoref.pipeline.engine.outputs import Output
from asrcoref.pipeline.engine.store import Entry, key_of
from asrcoref.pipeline.engine.tasks import Task
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.experiment import fold
from asrcoref.pipeline.experiment.folds.results import Trial, result_files
from asrcoref.pipeline.experiment.folds.schema import FoldExperiment
from asrcoref.pipeline.experiment.trials import select
from asrcoref.pipeline.stages.sources import source_documents


def run_folds(
    experiment: FoldExperiment, path: Path, work: Work, failures: dict[str, str]
) -> dict[str, Output]:
    keys = {name: own.text for name, own in source_documents([experiment.test.key], work).items()}
    catalogue = Catalogue(experiment.test.transcripts, TRANSCRIPT_FORMATS.suffixes())
    places = {name: catalogue.find(name) for name in keys}
    _refuse_shared_recordings(places, path)
    tasks: dict[Trial, Task] = {}
    for name, training in experiment.train.items():
        texts = select(training.data, f"train.{name}.data", path, work)
        for left_out, seed in product(keys, dict.fromkeys(experiment.seeds or [experiment.settings.seed])):
            if not (data := [text for text in texts if text.id != left_out]):
                raise InputError(path, f"train.{name} has no document but {left_out}. Give it more.")
            options = experiment.settings.model_dump() | {
                "seed": seed,
                "architecture": experiment.architecture,
                "language": experiment.language,
            }
            made_from = options | {
                "encoder": work.digests.name_or_content(options["encoder"]),
                "data": key_of([text.digest for text in data]),
                "transcript": work.digests(places[left_out].file),
                "recording": places[left_out].part,
                "name": left_out,
            }
            hints = {"texts": data, "options": options, "device": experiment.device}
            subject, cost = f"{name} without {left_out}, seed {seed}", sum(text.size for text in data)
            tasks[Trial(name, left_out, seed)] = Task(fold.STAGE, subject, made_from, hints, cost)
    results = work.run(tasks.values())
    failures |= {subject: result for subject, result in results.items() if isinstance(result, str)}
    entries = {trial: own for trial, task in tasks.items() if isinstance(own := results[task.subject], Entry)}
    # A score that lacks a document or a seed cannot be compared with the others.
    broken = {trial.training for trial in tasks.keys() - entries.keys()}
    whole = {trial: entry for trial, entry in entries.items() if trial.training not in broken}
    sure = work.digests(experiment.test.sure) if experiment.test.sure else None
    return result_files(whole, keys, sure, experiment) if whole else {}


def _refuse_shared_recordings(places: Mapping[str, Stretch], path: Path) -> None:
    """A model would be tested on all of a recording, and trained on a part of it."""
    owners: dict[object, str] = {}
    for name, place in places.items():
        if (owner := owners.setdefault((place.file, place.part), name)) != name:
            raise InputError(
                path, f"test.key: {owner} and {name} are of one recording. Keep one, or join them."
            )
