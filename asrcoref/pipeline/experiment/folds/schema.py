"""The TOML file of a leave-one-out experiment."""

from pydantic import Field

from asrcoref.files.settings import ExistingPath, File, Files, Section
from asrcoref.pipeline.experiment.schema import Parts, Placed, Seeds
from asrcoref.pipeline.recipe.schema import LanguageCode
from asrcoref.resolvers.settings import Architecture, TrainingSettings


class FoldTest(Section):
    key: File
    """The annotated human transcripts. Each of its documents is left out in turn."""
    transcripts: ExistingPath
    sure: File | None = None
    stretch: int = Field(default=500, ge=1)
    """The words in each of the pieces that are resampled."""


class FoldTrainingSet(Section):
    data: Parts


class FoldExperiment(Placed):
    language: LanguageCode = "fr"
    corpora: Files = ()
    architecture: Architecture = "wl-coref"
    seeds: Seeds | None = None
    settings: TrainingSettings = TrainingSettings()
    train: dict[str, FoldTrainingSet] = Field(min_length=1)
    test: FoldTest
