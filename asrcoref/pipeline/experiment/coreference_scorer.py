"""The tables and the plot of an experiment on test sets. As in the paper: exact matching, no singletons."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from asrcoref.evaluation.analysis import analyse_errors
from asrcoref.evaluation.plots import plot_intervals
from asrcoref.evaluation.results import Run, Scorer, Writer, file_names
from asrcoref.evaluation.scorer import score
from asrcoref.evaluation.scores import Scores
from asrcoref.evaluation.significance import Difference, Estimate, compare
from asrcoref.evaluation.tables import error_table, score_table
from asrcoref.files.markup import RowGroup, Style, Table
from asrcoref.files.plain import concatenate
from asrcoref.formats.corpora.corefud.index import Slice

BASELINE = "Same lemma"
_COLUMNS = ("Model", "Train")


class System(NamedTuple):
    architecture: str
    training: str


class Row(NamedTuple):
    run: Run
    scores: Scores
    errors: dict[str, int]
    conll: Estimate
    against: dict[str, Difference | None]
    """Against the same architecture on the `first` training set, and against the `baseline`."""


@dataclass
class CoreferenceScorer(Scorer):
    tests: Mapping[str, Sequence[Slice]]
    language: str
    runs: Mapping[System, Run]

    @cached_property
    def rows(self) -> dict[tuple[str, ...], Row]:
        """By test set, architecture and training set."""
        order = [system.architecture for system in self.runs]
        rows: dict[tuple[str, ...], Row] = {}
        for number, (test, texts) in enumerate(self.tests.items()):
            key = [text.read() for text in texts]
            paths = {system: run.folder / str(number) for system, run in self.runs.items()}
            scores = {system: score(key, path, match="exact") for system, path in paths.items()}
            firsts: dict[str, Scores] = {}
            for system in sorted(scores, key=lambda system: order.index(system.architecture)):
                own = scores[system]
                against = {
                    "first": _lead(own, firsts.setdefault(system.architecture, own)),
                    "baseline": _lead(own, scores.get(System(BASELINE, ""))),
                }
                errors = analyse_errors(key, paths[system], language=self.language).counts
                rows[test, *system] = Row(
                    self.runs[system], own, errors, compare({"": own}).systems[""], against
                )
        return rows

    def tables(self, style: Style) -> dict[str, str]:
        intervals: dict[str, list[list[str]]] = {test: [] for test in self.tests}
        for (test, *system), row in self.rows.items():
            leads = (lead.written() if lead else "" for lead in row.against.values())
            intervals[test].append([*system, row.conll.written(), *leads])
        first = next(iter(self.runs)).training
        header = [*_COLUMNS, "CoNLL, 95% interval", f"Against {first}", "Against the baseline"]
        rows = self.rows.items()
        return {
            "Scores: recall/precision/F1, with exact matching and no singletons": score_table(
                {name: row.scores for name, row in rows}, style, columns=_COLUMNS
            ),
            "Intervals by bootstrap over documents, and paired tests, each on its own": Table(
                header, [RowGroup(*section) for section in intervals.items()], 2
            ).render(style),
            "Errors": error_table({name: row.errors for name, row in rows}, style, columns=_COLUMNS),
        }

    def records(self) -> list[dict[str, Any]]:
        return [
            {
                **dict(zip(("test", "architecture", "train"), name, strict=True)),
                "model": row.run.model,
                "training": row.run.facts,
                "scores": row.scores.as_dict(),
                "conll": asdict(row.conll),
                "errors": row.errors,
                **{
                    f"against_{other}": lead and {**asdict(lead.estimate), "p": lead.p}
                    for other, lead in row.against.items()
                },
            }
            for name, row in self.rows.items()
        ]

    def own_files(self) -> dict[str, Writer]:
        files: dict[str, Writer] = {
            "conll.svg": lambda path: plot_intervals({n: row.conll for n, row in self.rows.items()}, path)
        }
        names = file_names(map(" ".join, self.runs))
        for number, test in enumerate(file_names(self.tests)):
            for name, run in zip(names, self.runs.values(), strict=True):
                files[f"predictions/{test}/{name}.conllu"] = partial(concatenate, [run.folder / str(number)])
        return files


def _lead(own: Scores, other: Scores | None) -> Difference | None:
    return compare({"own": own, "other": other}).differences[0] if other and other is not own else None
