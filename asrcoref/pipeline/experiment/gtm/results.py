"""The paper's Tables II to V, with intervals, tests and the spread of the seeds."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from asrcoref.core.version import __version__
from asrcoref.evaluation.significance import Comparison
from asrcoref.files.markup import RowGroup, Style, Table
from asrcoref.gtm.curves import CURVES
from asrcoref.gtm.examples import Choice, GtmExample, nearest_candidate
from asrcoref.gtm.files import write_submission
from asrcoref.gtm.scores import MEASURE_NAMES, GtmScores, compare_gtm, mean_of, score_gtm
from asrcoref.gtm.tables import (
    BASELINE,
    ERROR_HEADER,
    SCORE_HEADER,
    as_records,
    error_cells,
    interval_cells,
    score_cells,
)
from asrcoref.pipeline.engine.outputs import Output, joined
from asrcoref.pipeline.engine.store import Entry
from asrcoref.pipeline.experiment.results import file_names, result_texts, slug, titled

Tests = Mapping[str, Mapping[str, Sequence[GtmExample]]]
"""By training set and name."""


class Run(NamedTuple):
    training: str
    variant: str
    seed: int
    entry: Entry
    model: str

    def choices(self, number: int, examples: Sequence[GtmExample]) -> list[Choice]:
        found = json.loads(self.entry[str(number)].path.read_bytes())
        return [Choice(example, (a, b)) for example, (a, b) in zip(examples, found, strict=True)]


class ResultBlock(NamedTuple):
    """Every system on one test set."""

    training: str
    test: str
    runs: dict[str, list[tuple[Run, GtmScores]]]
    systems: dict[str, GtmScores]
    comparison: Comparison


def gtm_result_files(runs: Sequence[Run], tests: Tests) -> dict[str, Output]:
    results = GtmResults(runs, tests)
    names = {training: list(own) for training, own in tests.items()}
    made_from = [__version__, names, [(*run[:3], run.entry.folder.name) for run in runs]]
    files = result_texts(made_from, results.tables, results.records)
    own_names = file_names(f"{run.training} {run.variant} seed {run.seed}" for run in runs)
    for run, name in zip(runs, own_names, strict=True):
        files[f"curves/{name}.svg"] = joined([run.entry[CURVES]])
        for number, (test, examples) in enumerate(tests[run.training].items()):
            files[f"predictions/{slug(test)}/{name}.tsv"] = Output(
                [run.entry.folder.name, number], partial(_write_choices, run, number, examples)
            )
    return files


def _write_choices(run: Run, number: int, examples: Sequence[GtmExample], path: Path) -> None:
    write_submission(run.choices(number, examples), path)


class GtmResults:
    def __init__(self, runs: Sequence[Run], tests: Tests) -> None:
        self._runs, self._tests = runs, tests

    @cached_property
    def blocks(self) -> list[ResultBlock]:
        blocks = []
        for training, tests in self._tests.items():
            for number, (test, examples) in enumerate(tests.items()):
                runs: dict[str, list[tuple[Run, GtmScores]]] = {}
                for run in (run for run in self._runs if run.training == training):
                    runs.setdefault(run.variant, []).append((run, score_gtm(run.choices(number, examples))))
                systems = {variant: mean_of([scores for _, scores in own]) for variant, own in runs.items()}
                systems[BASELINE] = score_gtm(map(nearest_candidate, examples))
                blocks.append(ResultBlock(training, test, runs, systems, compare_gtm(systems)))
        return blocks

    def tables(self, style: Style) -> str:
        scores, intervals, errors = list[RowGroup](), list[RowGroup](), list[RowGroup]()
        for block in self.blocks:
            title, measure = f"{block.test}, trained on {block.training}", block.comparison.metric
            systems = block.systems.items()
            scores.append(RowGroup(title, [[name, *score_cells(own)] for name, own in systems]))
            errors.append(RowGroup(title, [[name, *error_cells(own)] for name, own in systems]))
            rows = [
                [
                    name,
                    *interval_cells(name, block.comparison),
                    " ".join(f"{own[measure] or 0:.2f}" for _, own in block.runs.get(name, ())),
                ]
                for name in block.systems
            ]
            intervals.append(RowGroup(f"{title}: {MEASURE_NAMES[measure]}", rows))
        tables = {
            "Scores in percent, over all seeds": Table(["Model", *SCORE_HEADER], scores),
            "Intervals by bootstrap over groups of examples, and paired tests, each on its own": Table(
                ["Model", "95% interval", "Lead of the first", "Each seed"], intervals
            ),
            "Wrong decisions by the pronoun's gender, as a rounded mean of the seeds": Table(
                ["Model", *ERROR_HEADER], errors
            ),
        }
        return titled({title: table.render(style) for title, table in tables.items()}, style)

    def records(self) -> list[dict[str, Any]]:
        return [
            {
                "test": block.test,
                "train": block.training,
                "variant": variant,
                **record,
                "runs": [
                    {"seed": run.seed, "model": run.model, "training": run.entry.facts, **scores.as_dict()}
                    for run, scores in block.runs.get(variant, ())
                ],
            }
            for block in self.blocks
            for variant, record in as_records(block.systems, block.comparison).items()
        ]
