"""Experiments on a few long recordings, of which each is left out of training in turn."""

from collections.abc import Mapping
from functools import partial
from itertools import product
from pathlib import Path

from pydantic import Field

from asrcoref.core.errors import InputError
from asrcoref.corpus.recordings import Catalogue, Stretch
from asrcoref.files.settings import ExistingPath, File, Section
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.experiment.folds_scorer import PREDICTED, Fold, FoldScorer
from asrcoref.pipeline.experiment.grid import Grid, Trial
from asrcoref.pipeline.experiment.resolver_trial import FOLD_STAGE, HeardText
from asrcoref.pipeline.experiment.schema import Part, Parts, ResolverExperiment, Seeds, digest_of, select
from asrcoref.resolvers.settings import Architecture, EncoderSettings


class FoldTest(Section):
    key: File
    """The annotated human transcripts. Each of its documents is left out in turn."""
    transcripts: ExistingPath
    sure: File | None = None
    stretch: int = Field(default=500, ge=1)
    """The words in each of the pieces that are resampled."""


class FoldTrainingSet(Section):
    data: Parts


class FoldExperiment(ResolverExperiment):
    architecture: Architecture = "wl-coref"
    seeds: Seeds | None = None
    train: dict[str, FoldTrainingSet] = Field(min_length=1)
    test: FoldTest

    def encoders(self) -> list[EncoderSettings]:
        return [self.settings]

    def grid(self, path: Path, work: Work) -> Grid:
        keys = select([Part.model_construct(file=self.test.key)], "test.key", path, work)
        catalogue = Catalogue(self.test.transcripts, TRANSCRIPT_FORMATS.suffixes())
        places = {key.id: catalogue.find(key.id) for key in keys}
        _refuse_shared_recordings(places, path)
        options = self.settings.model_dump() | {"architecture": self.architecture, "language": self.language}
        trials = {}
        for name, training in self.train.items():
            texts = select(training.data, f"train.{name}.data", path, work)
            for (left_out, place), seed in product(places.items(), self.seeds or [self.settings.seed]):
                if not (data := [text for text in texts if text.id != left_out]):
                    raise InputError(path, f"train.{name} has no document but {left_out}. Give it more.")
                heard = {"transcript": work.digests(place.file), "recording": place.part, "name": left_out}
                trials[Fold(name, left_out, seed)] = Trial(
                    FOLD_STAGE,
                    f"{name} without {left_out}, seed {seed}",
                    name,
                    texts={"training": data, "questions": {PREDICTED: [HeardText(left_out, place)]}},
                    tested_on=heard,
                    trained_on={"data": digest_of(data)},
                    options=options | {"seed": seed},
                    size=sum(text.size for text in data),
                )
        sure, stretch = self.test.sure, self.test.stretch
        scored_by = [digest_of(keys), sure and work.digests(sure).digest, stretch]
        return Grid(trials, partial(FoldScorer, keys, sure, stretch, self.language), scored_by)


def _refuse_shared_recordings(places: Mapping[str, Stretch], path: Path) -> None:
    """A model would be tested on all of a recording, and trained on a part of it."""
    owners: dict[object, str] = {}
    for name, place in places.items():
        if (owner := owners.setdefault((place.file, place.part), name)) != name:
            raise InputError(
                path, f"test.key: {owner} and {name} are of one recording. Keep one, or join them."
            )
