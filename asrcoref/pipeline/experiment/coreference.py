"""Train each architecture on each training set, and run them all on each test set."""

from functools import partial
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from asrcoref.core.errors import AsrcorefError
from asrcoref.evaluation.results import slug
from asrcoref.files.settings import Section
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.experiment.coreference_scorer import BASELINE, CoreferenceScorer, System
from asrcoref.pipeline.experiment.grid import Grid, Trial
from asrcoref.pipeline.experiment.resolver_trial import BASELINE_STAGE, STAGE
from asrcoref.pipeline.experiment.schema import Parts, ResolverExperiment, digest_of, overridden, select
from asrcoref.resolvers.settings import ARCHITECTURE_NAMES, Architecture, EncoderSettings, TrainingSettings


class TrainingSet(Section):
    data: Parts
    dev: Parts | None = None
    architectures: list[Architecture] | None = None
    settings: TrainingSettings = TrainingSettings()


class CoreferenceExperiment(ResolverExperiment):
    architectures: list[Architecture] = Field(default=["wl-coref", "corpipe"], min_length=1)
    baseline: bool = True
    dev: Parts | None = None
    train: dict[str, TrainingSet] = Field(min_length=1)
    test: dict[str, Parts] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_dev(self) -> Self:
        if not self.dev and (lacking := [name for name, own in self.train.items() if not own.dev]):
            raise ValueError(f"dev is missing. Give it at the top, or in train.{lacking[0]}")
        return self

    def encoders(self) -> list[EncoderSettings]:
        return [overridden(self.settings, own.settings) for own in self.train.values()]

    def grid(self, path: Path, work: Work) -> Grid:
        tests = {name: select(parts, f"test.{name}", path, work) for name, parts in self.test.items()}
        questions = {str(number): texts for number, texts in enumerate(tests.values())}
        tested_on = {"tests": list(map(digest_of, tests.values()))}
        trials = {}
        for name, training in self.train.items():
            data = select(training.data, f"train.{name}.data", path, work)
            dev = select(training.dev or self.dev or (), "dev", path, work)
            for test, texts in tests.items():
                if leaked := {text.id for text in texts} & {text.id for text in data}:
                    raise AsrcorefError(
                        f"{path}: {min(leaked)} is in train.{name} and in test.{test}. Keep it in one."
                    )
            settings = overridden(self.settings, training.settings).model_dump()
            for architecture in training.architectures or self.architectures:
                system = System(ARCHITECTURE_NAMES[architecture], name)
                trials[system] = Trial(
                    STAGE,
                    " ".join(system),
                    system,
                    texts={"training": data, "dev_set": dev, "questions": questions},
                    tested_on=tested_on,
                    trained_on={"data": digest_of(data), "dev": digest_of(dev)},
                    options={**settings, "architecture": architecture, "language": self.language},
                    size=sum(text.size for text in data),
                    model=f"{architecture}-{slug(name)}",
                )
        if self.baseline:
            system = System(BASELINE, "")
            trials[system] = Trial(BASELINE_STAGE, BASELINE, system, {"questions": questions}, tested_on)
        return Grid(trials, partial(CoreferenceScorer, tests, self.language), list(tests))
