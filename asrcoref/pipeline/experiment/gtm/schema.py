"""The TOML file of an experiment whose task is `gtm`."""

from typing import Self

from pydantic import Field, model_validator

from asrcoref.files.settings import File, Files, Section
from asrcoref.gtm.settings import GtmSettings
from asrcoref.gtm.tables import BASELINE
from asrcoref.pipeline.experiment.results import slug
from asrcoref.pipeline.experiment.schema import Placed, Seeds


class GtmTrainingSet(Section):
    data: Files
    dev: File | None = None
    test: dict[str, File] = Field(min_length=1)
    variants: list[str] | None = Field(default=None, min_length=1)
    seeds: Seeds | None = None
    settings: GtmSettings = GtmSettings()


class GtmExperiment(Placed):
    seeds: Seeds | None = None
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

    def settings_of(self, training: GtmTrainingSet, variant: str) -> list[GtmSettings]:
        """For each seed. A variant's settings win over the training set's, and those over the file's."""
        settings = self.settings
        for own in (training.settings, self.variants[variant]):
            settings = settings.model_copy(update=own.model_dump(exclude_unset=True))
        seeds = dict.fromkeys(training.seeds or self.seeds or [settings.seed])
        return [settings.model_copy(update={"seed": seed}) for seed in seeds]
