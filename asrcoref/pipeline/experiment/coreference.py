"""Train each architecture on each training set, and run them all on each test set."""

import logging
from functools import partial
from itertools import chain, product
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from asrcoref.core.document import Document
from asrcoref.core.errors import InputError
from asrcoref.core.trees import is_parsed
from asrcoref.evaluation.results import slug
from asrcoref.files.settings import Section
from asrcoref.formats.corpora.corefud.index import Slice
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.experiment.coreference_scorer import BASELINE, CoreferenceScorer, System
from asrcoref.pipeline.experiment.grid import Grid, Trial
from asrcoref.pipeline.experiment.questions import Fingerprints, KeyedTest
from asrcoref.pipeline.experiment.resolver_trial import BASELINE_STAGE, STAGE, Questions
from asrcoref.pipeline.experiment.schema import (
    Parts,
    ResolverExperiment,
    check_leaks,
    digest_of,
    overridden,
    select,
)
from asrcoref.resolvers.settings import ARCHITECTURE_NAMES, Architecture, EncoderSettings, TrainingSettings

log = logging.getLogger(__name__)


class TrainingSet(Section):
    data: Parts
    dev: Parts | None = None
    architectures: list[Architecture] | None = None
    settings: TrainingSettings = TrainingSettings()


def _keyed(value: Any) -> Any:
    return value if isinstance(value, dict) and value.keys() & KeyedTest.model_fields else {"key": value}


class CoreferenceExperiment(ResolverExperiment):
    architectures: list[Architecture] = Field(default=["wl-coref", "corpipe"], min_length=1)
    baseline: bool | None = None
    """Unless it is given, the baseline runs on those test sets that are parsed."""
    dev: Parts | None = None
    train: dict[str, TrainingSet] = Field(min_length=1)
    test: dict[str, Annotated[KeyedTest, BeforeValidator(_keyed)]] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_dev(self) -> Self:
        if not self.dev and (lacking := [name for name, own in self.train.items() if not own.dev]):
            raise ValueError(f"dev is missing. Give it at the top, or in train.{lacking[0]}")
        return self

    def encoders(self) -> list[EncoderSettings]:
        return [overridden(self.settings, own.settings) for own in self.train.values()]

    def grid(self, path: Path, work: Work) -> Grid:
        prints, trials = Fingerprints(), {}
        tests = {name: own.questions(f"test.{name}", path, work, prints) for name, own in self.test.items()}
        questions = {str(number): [text for _, text in own] for number, own in enumerate(tests.values())}
        language = self.language_of(key for asked in tests.values() for key, _ in asked)
        for name, training in self.train.items():
            data = select(training.data, f"train.{name}.data", path, work)
            dev = select(training.dev or self.dev or (), "dev", path, work)
            for test, asked in tests.items():
                sets = {f"train.{name}": data, "dev": dev, f"test.{test}": dict.fromkeys(chain(*asked))}
                known = {role: [prints[text] for text in texts] for role, texts in sets.items()}
                check_leaks(path, known, self.allow_shared_recordings)
            settings = overridden(self.settings, training.settings)
            seeds = self.seeds or [settings.seed]
            for architecture, seed in product(training.architectures or self.architectures, seeds):
                system = System(ARCHITECTURE_NAMES[architecture], name)
                chosen = {"architecture": architecture, "language": language, "seed": seed}
                trials[system, seed] = Trial(
                    STAGE,
                    " ".join(system) + f", seed {seed}" * bool(self.seeds),
                    system,
                    texts={"training": data, "dev_set": dev, "questions": questions},
                    tested_on=_digests(questions),
                    trained_on={"data": digest_of(data), "dev": digest_of(dev)},
                    options=settings.model_dump() | chosen,
                    size=sum(text.size for text in data),
                    model=f"{architecture}-{slug(name)}",
                )
        if parsed := {} if self.baseline is False else self._for_baseline(questions, path):
            trials[BASELINE, 0] = Trial(
                BASELINE_STAGE, BASELINE.architecture, BASELINE, {"questions": parsed}, _digests(parsed)
            )
        scored_by = [(name, digest_of(key for key, _ in asked)) for name, asked in tests.items()]
        return Grid(trials, partial(CoreferenceScorer, tests, list(parsed), language), scored_by)

    def _for_baseline(self, questions: Questions, path: Path) -> Questions:
        """Without trees it would find nothing, and every model would seem to beat it."""
        parsed = {}
        for name, (number, texts) in zip(self.test, questions.items(), strict=True):
            if all(isinstance(text, Slice) and _has_lemmas_and_trees(text.read()) for text in texts):
                parsed[number] = texts
            elif self.baseline:
                remedy = "Run `asrcoref reparse` on its text, or remove `baseline = true`"
                raise InputError(
                    path, f"the baseline needs trees and lemmas, and test.{name} has none. {remedy}."
                )
            else:
                log.info("test.%s is not parsed, so it has no baseline. See `asrcoref reparse`.", name)
        return parsed


def _digests(questions: Questions) -> dict[str, Any]:
    return {"tests": {number: digest_of(texts) for number, texts in questions.items()}}


def _has_lemmas_and_trees(document: Document) -> bool:
    words = (word for sentence in document.sentences for word in sentence.words)
    is_tagged = any(word.upos not in ("X", "_", "PUNCT") and word.lemma != "_" for word in words)
    return is_tagged and all(is_parsed(sentence) for sentence in document.sentences if sentence.words[1:])
