"""The trials of an experiment, and the paper's Tables II to V with intervals, tests and each seed."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from asrcoref.evaluation.results import Run, Scorer, Writer, file_names, slug
from asrcoref.evaluation.significance import Comparison
from asrcoref.files.markup import RowGroup, Style, Table
from asrcoref.files.plain import concatenate
from asrcoref.gtm import tables
from asrcoref.gtm.curves import CURVES
from asrcoref.gtm.examples import Choice, GtmExample, nearest_candidate
from asrcoref.gtm.files import write_submission
from asrcoref.gtm.resolver import GtmResolver
from asrcoref.gtm.scores import MEASURE_NAMES, GtmScores, compare_gtm_runs, mean_of, score_gtm
from asrcoref.gtm.training import train_gtm
from asrcoref.resolvers.folder import read_model_record
from asrcoref.runtime.devices import claim_device


def run_trial(
    folder: Path,
    training: list[GtmExample],
    dev_set: list[GtmExample] | None,
    questions: list[list[GtmExample]],
    options: dict[str, Any],
    model: Path,
    device: str,
    threads: int,
    **key: object,
) -> dict[str, Any]:
    device = claim_device(device)
    train_gtm(training, model, dev=dev_set, device=device, threads=threads, **options)
    resolver = GtmResolver(model, device=device, threads=threads)
    for number, examples in enumerate(questions):
        probabilities = [choice.probabilities for choice in resolver.predict(examples)]
        (folder / str(number)).write_text(json.dumps(probabilities), encoding="utf-8")
    shutil.copyfile(model / CURVES, folder / CURVES)
    return read_model_record(model).summary()


def _choices(run: Run, number: int, examples: Sequence[GtmExample]) -> list[Choice]:
    found = json.loads((run.folder / str(number)).read_bytes())
    return [Choice(example, (a, b)) for example, (a, b) in zip(examples, found, strict=True)]


def _write_choices(run: Run, number: int, examples: Sequence[GtmExample], path: Path) -> None:
    write_submission(_choices(run, number, examples), path)


class Variant(NamedTuple):
    training: str
    name: str
    seed: int


class ResultBlock(NamedTuple):
    """Every system on one test set."""

    training: str
    test: str
    seeds: dict[str, dict[Variant, GtmScores]]
    systems: dict[str, GtmScores]
    comparison: Comparison


@dataclass
class AblationScorer(Scorer):
    tests: Mapping[str, Mapping[str, Sequence[GtmExample]]]
    """By training set and name."""
    runs: Mapping[Variant, Run]

    @cached_property
    def blocks(self) -> list[ResultBlock]:
        blocks = []
        for training, tests in self.tests.items():
            for number, (test, examples) in enumerate(tests.items()):
                seeds: dict[str, dict[Variant, GtmScores]] = {}
                for variant, run in self.runs.items():
                    if variant.training == training:
                        seeds.setdefault(variant.name, {})[variant] = score_gtm(
                            _choices(run, number, examples)
                        )
                runs = {name: list(own.values()) for name, own in seeds.items()}
                runs[tables.BASELINE] = [score_gtm(map(nearest_candidate, examples))]
                systems = {name: mean_of(own) for name, own in runs.items()}
                blocks.append(ResultBlock(training, test, seeds, systems, compare_gtm_runs(runs)))
        return blocks

    def tables(self, style: Style) -> dict[str, str]:
        scores, intervals, errors = list[RowGroup](), list[RowGroup](), list[RowGroup]()
        for training, test, seeds, systems, comparison in self.blocks:
            title, measure = f"{test}, trained on {training}", comparison.metric
            scores.append(RowGroup(title, [[n, *tables.score_cells(own)] for n, own in systems.items()]))
            errors.append(RowGroup(title, [[n, *tables.error_cells(own)] for n, own in systems.items()]))
            rows = []
            for name in systems:
                each = " ".join(f"{own[measure] or 0:.2f}" for own in seeds.get(name, {}).values())
                rows.append([name, *tables.interval_cells(name, comparison), each])
            intervals.append(RowGroup(f"{title}: {MEASURE_NAMES[measure]}", rows))
        titled = {
            "Scores in percent, over all seeds": Table(["Model", *tables.SCORE_HEADER], scores),
            "Intervals by bootstrap over groups of examples, and paired tests, each on its own": Table(
                ["Model", "95% interval", "Lead of the first", "Each seed"], intervals
            ),
            "Wrong decisions by the pronoun's gender, as a rounded mean of the seeds": Table(
                ["Model", *tables.ERROR_HEADER], errors
            ),
        }
        return {title: table.render(style) for title, table in titled.items()}

    def records(self) -> list[dict[str, Any]]:
        return [
            {
                "test": test,
                "train": training,
                "variant": name,
                **record,
                "runs": [self._record(*own) for own in seeds.get(name, {}).items()],
            }
            for training, test, seeds, systems, comparison in self.blocks
            for name, record in tables.as_records(systems, comparison).items()
        ]

    def _record(self, variant: Variant, scores: GtmScores) -> dict[str, Any]:
        run = self.runs[variant]
        return {"seed": variant.seed, "model": run.model, "training": run.facts, **scores.as_dict()}

    def own_files(self) -> dict[str, Writer]:
        files: dict[str, Writer] = {}
        names = file_names(f"{variant.training} {variant.name} seed {variant.seed}" for variant in self.runs)
        for name, (variant, run) in zip(names, self.runs.items(), strict=True):
            files[f"curves/{name}.svg"] = partial(concatenate, [run.folder / CURVES])
            for number, (test, examples) in enumerate(self.tests[variant.training].items()):
                files[f"predictions/{slug(test)}/{name}.tsv"] = partial(_write_choices, run, number, examples)
        return files
