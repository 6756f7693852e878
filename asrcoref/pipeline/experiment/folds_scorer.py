"""The tables of a leave-one-out experiment."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from asrcoref.core.document import Document
from asrcoref.evaluation.aligned import key_spans_on
from asrcoref.evaluation.results import Run, Scorer, Writer, file_names
from asrcoref.evaluation.scores import Scores
from asrcoref.evaluation.significance import Comparison, compare_runs
from asrcoref.evaluation.spans import spans_of
from asrcoref.evaluation.stretches import score_stretches
from asrcoref.evaluation.sure import read_sure, sure_spans
from asrcoref.files.markup import RowGroup, Style, Table
from asrcoref.files.plain import concatenate
from asrcoref.formats.corpora.corefud.reader import read_corefud
from asrcoref.pipeline.experiment.questions import Question

OWN, ALIGNED, SURE = "The key", "The projected key", "Sure mentions"
PREDICTED = "text"


class Fold(NamedTuple):
    training: str
    left_out: str
    seed: int


class FoldScores(NamedTuple):
    """Of one way of scoring."""

    whole: dict[str, dict[int, float]]
    """For each training set and seed, with each document scored as one."""
    stretches: Comparison


@dataclass
class FoldScorer(Scorer):
    folds: Mapping[str, Sequence[Question]]
    sure: Path | None
    stretch: int
    language: str
    runs: Mapping[Fold, Run]

    def own_files(self) -> dict[str, Writer]:
        names = file_names(f"{fold.training} {fold.left_out} seed {fold.seed}" for fold in self.runs)
        return {
            f"predictions/{name}.conllu": partial(concatenate, [run.folder / PREDICTED])
            for name, run in zip(names, self.runs.values(), strict=True)
        }

    def _responses(self) -> Iterator[tuple[Question, dict[Fold, Document]]]:
        for left_out, questions in self.folds.items():
            runs = {fold: run for fold, run in self.runs.items() if fold.left_out == left_out}
            files = (read_corefud(run.folder / PREDICTED) for run in runs.values())
            for question, *responses in zip(questions, *files, strict=True):
                yield question, dict(zip(runs, responses, strict=True))

    @cached_property
    def outcomes(self) -> dict[str, FoldScores]:
        whole, pieces = (defaultdict[tuple[str, str, int], Scores](Scores) for _ in range(2))
        sure = read_sure(self.sure) if self.sure else None
        for question, responses in self._responses():
            key, heard = question.key.read(), next(iter(responses.values()))
            wanted = {
                OWN if question.text == question.key else ALIGNED: key_spans_on(key, heard, self.language)
            }
            if sure:
                wanted[SURE] = sure_spans(sure, key, heard)
            for way, spans in wanted.items():
                places = {span.nodes for span in spans}
                for fold, response in responses.items():
                    found = [span for span in spans_of(response) if way != SURE or span.nodes in places]
                    row = way, fold.training, fold.seed
                    whole[row] += score_stretches(spans, found, heard, None)
                    pieces[row] += score_stretches(spans, found, heard, self.stretch)
        ways, trainings, seeds = (list(dict.fromkeys(names)) for names in zip(*whole, strict=True))
        return {
            way: FoldScores(
                {name: {seed: whole[way, name, seed].conll for seed in seeds} for name in trainings},
                compare_runs({name: [pieces[way, name, seed] for seed in seeds] for name in trainings}),
            )
            for way in ways
        }

    def _words(self, training: str) -> int:
        own = (run for fold, run in self.runs.items() if fold.training == training)
        return round(fmean(run.facts["data"]["words"] for run in own))

    def tables(self, style: Style) -> dict[str, str]:
        scores, differences = [], []
        for way, (whole, stretches) in self.outcomes.items():
            rows = [
                [name, f"{self._words(name):,}", _over_seeds(seeds), stretches.systems[name].written()]
                for name, seeds in whole.items()
            ]
            scores.append(RowGroup(way, rows))
            rows = [
                [f"{own.first} minus {own.second}", own.written(), "yes" if own.is_significant else "no"]
                for own in stretches.differences
            ]
            differences.append(RowGroup(way, rows))
        header = ["Train", "Words", "Whole documents, range of seeds", "Stretches, 95% interval"]
        count = next(iter(self.outcomes.values())).stretches.documents
        parts = {
            "CoNLL F1, with exact matching and no singletons": Table(header, scores),
            f"Paired tests over {count} stretches": Table(
                ["Pair", "Difference, 95% interval", "Significant after Holm's correction"], differences
            ),
        }
        return {title: table.render(style) for title, table in parts.items()}

    def records(self) -> list[dict[str, Any]]:
        return [
            {
                "test": way,
                "train": name,
                "words": self._words(name),
                "conll_by_seed": seeds,
                "conll": asdict(stretches.systems[name]),
                "against": {
                    own.second: {**asdict(own.estimate), "p": own.p, "p_holm": own.p_holm}
                    for own in stretches.differences
                    if own.first == name
                },
            }
            for way, (whole, stretches) in self.outcomes.items()
            for name, seeds in whole.items()
        ]


def _over_seeds(scores: Mapping[int, float]) -> str:
    values = scores.values()
    return f"{fmean(values):.2f}" + f" ({min(values):.1f} to {max(values):.1f})" * (len(values) > 1)
