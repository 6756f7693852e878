"""The tables of a leave-one-out experiment."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from asrcoref.core.version import __version__
from asrcoref.evaluation.aligned import key_spans_on
from asrcoref.evaluation.scores import Scores
from asrcoref.evaluation.significance import Comparison, compare
from asrcoref.evaluation.spans import spans_of
from asrcoref.evaluation.stretches import pooled, score_stretches
from asrcoref.evaluation.sure import read_sure, sure_spans
from asrcoref.files.markup import RowGroup, Style, Table
from asrcoref.formats.corpora import as_document
from asrcoref.formats.corpora.corefud.index import Slice
from asrcoref.pipeline.engine.outputs import Output, joined
from asrcoref.pipeline.engine.store import Entry, Stored
from asrcoref.pipeline.experiment.folds.schema import FoldExperiment
from asrcoref.pipeline.experiment.results import file_names, result_texts, titled
from asrcoref.pipeline.stages.entries import TEXT

ALIGNED, SURE = "The projected key", "Sure mentions"


class Trial(NamedTuple):
    training: str
    left_out: str
    seed: int


class FoldScores(NamedTuple):
    """Of one way of scoring."""

    whole: dict[str, dict[int, float]]
    """For each training set and seed, with each document scored as one."""
    stretches: Comparison


def result_files(
    entries: Mapping[Trial, Entry], keys: Mapping[str, Slice], sure: Stored | None, experiment: FoldExperiment
) -> dict[str, Output]:
    results = FoldResults(entries, keys, sure, experiment)
    made_from = [
        __version__,
        [(*trial, entry.folder.name) for trial, entry in entries.items()],
        [key.digest for key in keys.values()],
        sure and sure.digest,
        experiment.test.stretch,
    ]
    files = result_texts(made_from, results.tables, results.records)
    names = file_names(f"{trial.training} {trial.left_out} seed {trial.seed}" for trial in entries)
    return files | {
        f"predictions/{name}.conllu": joined([entry[TEXT]])
        for name, entry in zip(names, entries.values(), strict=True)
    }


class FoldResults:
    def __init__(
        self,
        entries: Mapping[Trial, Entry],
        keys: Mapping[str, Slice],
        sure: Stored | None,
        experiment: FoldExperiment,
    ) -> None:
        self._entries, self._keys, self._sure, self._experiment = entries, keys, sure, experiment

    @cached_property
    def outcomes(self) -> dict[str, FoldScores]:
        whole, pieces = (defaultdict[tuple[str, str, int], Scores](Scores) for _ in range(2))
        sure = read_sure(self._sure.path) if self._sure else None
        for name, text in self._keys.items():
            own = {t: as_document(e[TEXT].path) for t, e in self._entries.items() if t.left_out == name}
            key, heard = text.read(), next(iter(own.values()))
            wanted = {ALIGNED: key_spans_on(key, heard, self._experiment.language)}
            if sure:
                wanted[SURE] = sure_spans(sure, key, heard)
            for way, spans in wanted.items():
                places = {span.nodes for span in spans}
                for trial, response in own.items():
                    found = [span for span in spans_of(response) if way == ALIGNED or span.nodes in places]
                    row = way, trial.training, trial.seed
                    whole[row] += score_stretches(spans, found, heard, None)
                    pieces[row] += score_stretches(spans, found, heard, self._experiment.test.stretch)
        ways, trainings, seeds = (list(dict.fromkeys(names)) for names in zip(*whole, strict=True))
        return {
            way: FoldScores(
                {name: {seed: whole[way, name, seed].conll for seed in seeds} for name in trainings},
                compare({name: pooled([pieces[way, name, seed] for seed in seeds]) for name in trainings}),
            )
            for way in ways
        }

    def _words(self, training: str) -> int:
        own = (entry for trial, entry in self._entries.items() if trial.training == training)
        return round(fmean(entry.facts["data"]["words"] for entry in own))

    def tables(self, style: Style) -> str:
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
        count = self.outcomes[ALIGNED].stretches.documents
        parts = {
            "CoNLL F1, with exact matching and no singletons": Table(header, scores),
            f"Paired tests over {count} stretches": Table(
                ["Pair", "Difference, 95% interval", "Significant after Holm's correction"], differences
            ),
        }
        return titled({title: table.render(style) for title, table in parts.items()}, style)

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
