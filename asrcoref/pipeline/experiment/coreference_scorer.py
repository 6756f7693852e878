"""The tables and the plot of an experiment on test sets. As in the paper: exact matching, no singletons."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from asrcoref.core.document import Document
from asrcoref.evaluation.aligned import score_aligned
from asrcoref.evaluation.analysis import analyse_errors
from asrcoref.evaluation.plots import plot_intervals
from asrcoref.evaluation.results import Run, Scorer, Writer, file_names
from asrcoref.evaluation.scorer import score
from asrcoref.evaluation.scores import Scores, pooled
from asrcoref.evaluation.significance import Difference, Estimate, compare_runs
from asrcoref.evaluation.tables import error_table, score_table
from asrcoref.files.markup import RowGroup, Style, Table
from asrcoref.files.plain import concatenate
from asrcoref.pipeline.experiment.questions import Question

_COLUMNS = ("Model", "Train")


class System(NamedTuple):
    architecture: str
    training: str


BASELINE = System("Same lemma", "")


class Row(NamedTuple):
    """One system on one test set, over all its seeds."""

    runs: dict[int, Run]
    seeds: dict[int, Scores]
    errors: dict[str, int] | None
    """They are sorted only where the key has the text that was read."""
    conll: Estimate
    against: dict[str, Difference | None]
    """Against the same architecture on the `first` training set, and against the `baseline`."""

    @property
    def scores(self) -> Scores:
        return pooled(list(self.seeds.values()))


@dataclass
class CoreferenceScorer(Scorer):
    tests: Mapping[str, Sequence[Question]]
    with_baseline: Sequence[str]
    """The numbers of those test sets."""
    language: str
    runs: Mapping[tuple[System, int], Run]
    """By system and seed."""

    def _systems(self, number: int) -> dict[System, dict[int, Run]]:
        """Those that ran on a test set."""
        systems: dict[System, dict[int, Run]] = {}
        for (system, seed), run in self.runs.items():
            if system != BASELINE or str(number) in self.with_baseline:
                systems.setdefault(system, {})[seed] = run
        return systems

    @cached_property
    def rows(self) -> dict[tuple[str, ...], Row]:
        """By test set, architecture and training set."""
        order = [system.architecture for system, _ in self.runs]
        rows: dict[tuple[str, ...], Row] = {}
        for number, (test, questions) in enumerate(self.tests.items()):
            key, systems = [own.key.read() for own in questions], self._systems(number)
            is_aligned = any(own.text != own.key for own in questions)
            scores = {
                system: {
                    seed: self._score(key, run.folder / str(number), is_aligned) for seed, run in runs.items()
                }
                for system, runs in systems.items()
            }
            firsts: dict[str, dict[int, Scores]] = {}
            for system in sorted(scores, key=lambda system: order.index(system.architecture)):
                own, runs = scores[system], systems[system]
                against = {
                    "first": _lead(own, firsts.setdefault(system.architecture, own)),
                    "baseline": _lead(own, scores.get(BASELINE)),
                }
                paths = [run.folder / str(number) for run in runs.values()]
                errors = None if is_aligned else self._mean_errors(key, paths)
                conll = compare_runs({"": list(own.values())}).systems[""]
                rows[test, *system] = Row(runs, own, errors, conll, against)
        return rows

    def _score(self, key: Sequence[Document], response: Path, is_aligned: bool) -> Scores:
        if is_aligned:
            return score_aligned(key, response, match="exact", language=self.language).scores
        return score(key, response, match="exact")

    def _mean_errors(self, key: Sequence[Document], responses: Sequence[Path]) -> dict[str, int]:
        counts = [analyse_errors(key, response, language=self.language).counts for response in responses]
        return {kind: round(fmean(own[kind] for own in counts)) for kind in counts[0]}

    def tables(self, style: Style) -> dict[str, str]:
        rows, first = self.rows.items(), next(iter(self.runs))[0].training
        has_seeds = any(len(row.seeds) > 1 for _, row in rows)
        intervals: dict[str, list[list[str]]] = {test: [] for test in self.tests}
        for (test, *system), row in rows:
            leads = (lead.written() if lead else "" for lead in row.against.values())
            each = " ".join(f"{own.conll:.2f}" for own in row.seeds.values())
            intervals[test].append([*system, row.conll.written(), *leads, *[each] * has_seeds])
        header = [*_COLUMNS, "CoNLL, 95% interval", f"Against {first}", "Against the baseline"]
        drawn = "documents and seeds" if has_seeds else "documents"
        title = f"Intervals by bootstrap over {drawn}, and paired tests, each on its own"
        sections = [RowGroup(*section) for section in intervals.items()]
        tables = {
            "Scores: recall/precision/F1, with exact matching and no singletons": score_table(
                {name: row.scores for name, row in rows}, style, columns=_COLUMNS
            ),
            title: Table(header + ["Each seed"] * has_seeds, sections, 2).render(style),
        }
        if errors := {name: row.errors for name, row in rows if row.errors}:
            title = "Errors" + ", as a rounded mean of the seeds" * has_seeds
            tables[title] = error_table(errors, style, columns=_COLUMNS)
        return tables

    def records(self) -> list[dict[str, Any]]:
        records = []
        for name, row in self.rows.items():
            runs = [
                {"seed": seed, "model": run.model, "training": run.facts, "conll": row.seeds[seed].conll}
                for seed, run in row.runs.items()
            ]
            records.append(
                {
                    **dict(zip(("test", "architecture", "train"), name, strict=True)),
                    "model": runs[0]["model"],
                    "training": runs[0]["training"],
                    "scores": row.scores.as_dict(),
                    "conll": asdict(row.conll),
                    "errors": row.errors,
                    **{
                        f"against_{other}": lead and {**asdict(lead.estimate), "p": lead.p}
                        for other, lead in row.against.items()
                    },
                    "runs": runs,
                }
            )
        return records

    def own_files(self) -> dict[str, Writer]:
        files: dict[str, Writer] = {
            "conll.svg": lambda path: plot_intervals({n: row.conll for n, row in self.rows.items()}, path)
        }
        for number, test in enumerate(file_names(self.tests)):
            systems = self._systems(number)
            for name, runs in zip(file_names(map(" ".join, systems)), systems.values(), strict=True):
                for seed, run in runs.items():
                    path = f"predictions/{test}/{name}{f'-seed-{seed}' * (len(runs) > 1)}.conllu"
                    files[path] = partial(concatenate, [run.folder / str(number)])
        return files


def _lead(own: Mapping[int, Scores], other: Mapping[int, Scores] | None) -> Difference | None:
    if not other or other is own:
        return None
    return compare_runs({"own": list(own.values()), "other": list(other.values())}).differences[0]
