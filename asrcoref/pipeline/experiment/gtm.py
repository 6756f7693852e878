"""Train each variant of Coref-MTL on each training set, and run it on that set's tests."""

from functools import partial
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from asrcoref.corpus.leaks import fingerprint_of_text
from asrcoref.evaluation.results import slug
from asrcoref.files.settings import File, Files, Section
from asrcoref.gtm.ablation import AblationScorer, Variant, run_trial
from asrcoref.gtm.examples import digest
from asrcoref.gtm.files import answered
from asrcoref.gtm.settings import GtmSettings
from asrcoref.gtm.tables import BASELINE
from asrcoref.pipeline.engine.tasks import TaskKind
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.experiment.grid import Grid, Trial
from asrcoref.pipeline.experiment.schema import Experiment, Seeds, check_leaks, overridden
from asrcoref.resolvers.settings import EncoderSettings


class GtmTrainingSet(Section):
    data: Files
    dev: File | None = None
    test: dict[str, File] = Field(min_length=1)
    variants: list[str] | None = Field(default=None, min_length=1)
    seeds: Seeds | None = None
    settings: GtmSettings = GtmSettings()


class GtmExperiment(Experiment):
    settings: GtmSettings = GtmSettings()
    variants: dict[str, GtmSettings] = Field(default={"Coref-MTL": GtmSettings()}, min_length=1)
    """The first is the one that the others are tested against."""
    train: dict[str, GtmTrainingSet] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_its_names(self) -> Self:
        for name, training in self.train.items():
            if unknown := [own for own in training.variants or () if own not in self.variants]:
                raise ValueError(f"train.{name}.variants names '{unknown[0]}'. Add it to [variants]")
        for names in ([*self.variants, BASELINE], self.train, *(own.test for own in self.train.values())):
            if alike := [name for name in names if list(map(slug, names)).count(slug(name)) > 1]:
                raise ValueError(f"'{alike[0]}' and '{alike[1]}' would name the same files. Rename one")
        return self

    def settings_of(self, training: GtmTrainingSet) -> dict[str, GtmSettings]:
        """For each variant, whose settings win over the training set's, as those do over the file's."""
        names = training.variants or self.variants
        return {name: overridden(self.settings, training.settings, self.variants[name]) for name in names}

    def encoders(self) -> list[EncoderSettings]:
        return [own for training in self.train.values() for own in self.settings_of(training).values()]

    def grid(self, path: Path, work: Work) -> Grid:
        trials, tests = {}, {}
        for name, training in self.train.items():
            data, dev = answered(training.data), answered(training.dev) if training.dev else None
            tests[name] = {test: answered(file) for test, file in training.test.items()}
            for test, examples in tests[name].items():
                sets = {f"train.{name}": data, "its dev": dev or (), f"its test {test}": examples}
                check_leaks(
                    path, {role: [fingerprint_of_text("", e.text) for e in own] for role, own in sets.items()}
                )
            for variant, settings in self.settings_of(training).items():
                for seed in training.seeds or self.seeds or [settings.seed]:
                    trials[Variant(name, variant, seed)] = Trial(
                        STAGE,
                        subject := f"{name} {variant}, seed {seed}",
                        (name, variant),
                        texts={"training": data, "dev_set": dev, "questions": list(tests[name].values())},
                        tested_on={"tests": list(map(digest, tests[name].values()))},
                        trained_on={"data": digest(data), "dev": dev and digest(dev)},
                        options=settings.model_dump() | {"seed": seed},
                        size=sum(len(example.text) for example in data),
                        model=slug(subject),
                    )
        return Grid(trials, partial(AblationScorer, tests), [list(own) for own in tests.values()])


STAGE = TaskKind("gtm_trial", "1", run_trial, is_costly=True)
