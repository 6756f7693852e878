"""Experiments on a few long recordings, of which each is left out of training in turn."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from pydantic import Field

from asrcoref.core.errors import InputError
from asrcoref.files.settings import File, Section
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.experiment.folds_scorer import PREDICTED, Fold, FoldScorer
from asrcoref.pipeline.experiment.grid import Grid, Trial
from asrcoref.pipeline.experiment.questions import Fingerprints, KeyedTest, Question
from asrcoref.pipeline.experiment.resolver_trial import FOLD_STAGE
from asrcoref.pipeline.experiment.schema import Parts, ResolverExperiment, check_leaks, digest_of, select
from asrcoref.resolvers.settings import Architecture, EncoderSettings


class FoldTest(KeyedTest):
    sure: File | None = None
    stretch: int = Field(default=500, ge=1)
    """The words in each of the pieces that are resampled."""


class FoldTrainingSet(Section):
    data: Parts


class FoldExperiment(ResolverExperiment):
    architecture: Architecture = "wl-coref"
    folds: int | None = Field(default=None, ge=2)
    """The recordings are dealt into at most so many groups, each of which is left out as one."""
    train: dict[str, FoldTrainingSet] = Field(min_length=1)
    test: FoldTest

    def encoders(self) -> list[EncoderSettings]:
        return [self.settings]

    def grid(self, path: Path, work: Work) -> Grid:
        prints, trials = Fingerprints(), {}
        questions = self.test.questions("test", path, work, prints)
        folds, language = self._dealt(questions, prints), self.language_of(key for key, _ in questions)
        options = self.settings.model_dump() | {"architecture": self.architecture, "language": language}
        for name, training in self.train.items():
            texts = select(training.data, f"train.{name}.data", path, work)
            for left_out, asked in folds.items():
                ids, heard = {key.id for key, _ in asked}, [text for _, text in asked]
                if not (data := [text for text in texts if text.id not in ids]):
                    raise InputError(path, f"train.{name} has no document but {left_out}. Give it more.")
                sets = {f"train.{name}": data, "the test": dict.fromkeys(chain(*asked))}
                known = {role: [prints[text] for text in own] for role, own in sets.items()}
                check_leaks(path, known, self.allow_shared_recordings)
                for seed in self.seeds or [self.settings.seed]:
                    trials[Fold(name, left_out, seed)] = Trial(
                        FOLD_STAGE,
                        f"{name} without {left_out}, seed {seed}",
                        name,
                        texts={"training": data, "questions": {PREDICTED: heard}},
                        tested_on={"test": digest_of(heard)},
                        trained_on={"data": digest_of(data)},
                        options=options | {"seed": seed},
                        size=sum(text.size for text in data),
                    )
        sure, stretch = self.test.sure, self.test.stretch
        keys = digest_of(key for key, _ in questions)
        scored_by = [keys, sure and work.digests(sure).digest, stretch]
        return Grid(trials, partial(FoldScorer, folds, sure, stretch, language), scored_by)

    def _dealt(self, questions: Sequence[Question], prints: Fingerprints) -> dict[str, list[Question]]:
        """The documents that are left out together, by a name for them."""
        recordings: dict[str, list[Question]] = {}
        for question in questions:
            recording = prints[question.text].recording or prints[question.key].recording
            name = recording if recording and not self.allow_shared_recordings else question.key.id
            recordings.setdefault(name, []).append(question)
        groups, count = list(recordings.values()), min(self.folds or len(recordings), len(recordings))
        folds = (list(chain(*groups[start::count])) for start in range(count))
        return {own[0].key.id + f" and {len(own) - 1} more" * (len(own) > 1): own for own in folds}
