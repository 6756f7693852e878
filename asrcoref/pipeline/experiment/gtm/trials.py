"""From a recipe to its trials, and from those to the files of results."""

from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.gtm.examples import count_shared, digest
from asrcoref.gtm.files import answered
from asrcoref.pipeline.engine.outputs import Output
from asrcoref.pipeline.engine.store import Entry, key_of
from asrcoref.pipeline.engine.tasks import Task
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.experiment import gtm_trial
from asrcoref.pipeline.experiment.gtm.results import Run, gtm_result_files
from asrcoref.pipeline.experiment.gtm.schema import GtmExperiment
from asrcoref.pipeline.experiment.results import slug


def run_gtm_trials(
    experiment: GtmExperiment, path: Path, work: Work, failures: dict[str, str]
) -> dict[str, Output]:
    tasks, tests = {}, {}
    for name, training in experiment.train.items():
        data, dev = answered(training.data), answered(training.dev) if training.dev else None
        tests[name] = {test: answered(file) for test, file in training.test.items()}
        for test, examples in tests[name].items():
            if shared := count_shared([*data, *(dev or ())], examples):
                message = f"train.{name}: {shared:,} examples of the test {test} are in its data or its dev."
                raise InputError(path, f"{message} Keep each in one.")
        texts = {"training": data, "dev_set": dev, "questions": list(tests[name].values())}
        data_key = {"data": digest(data), "dev": dev and digest(dev)}
        test_key = {"tests": [digest(examples) for examples in tests[name].values()]}
        for variant in training.variants or experiment.variants:
            for settings in experiment.settings_of(training, variant):
                options = settings.model_dump()
                made_from = options | data_key | {"encoder": work.digests.name_or_content(settings.encoder)}
                subject = f"{name} {variant}, seed {settings.seed}"
                model = work.folder.absolute() / "models" / f"{slug(subject)}-{key_of(made_from)[:8]}"
                work.used.add(model)
                hints = {**texts, "options": options, "model": model, "device": experiment.device}
                cost = settings.epochs * sum(len(example.text) for example in data)
                tasks[name, variant, settings.seed] = Task(
                    gtm_trial.STAGE, subject, made_from | test_key, hints, cost
                )
    results, runs = work.run(tasks.values()), []
    for names, task in tasks.items():
        if isinstance(result := results[task.subject], Entry):
            runs.append(Run(*names, result, f"models/{task.hints['model'].name}"))
        else:
            failures[task.subject] = result
    return gtm_result_files(runs, tests) if runs else {}
