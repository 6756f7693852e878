"""An experiment's tables, intervals and plot."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from asrcoref.core.version import __version__
from asrcoref.evaluation.analysis import analyse_errors
from asrcoref.evaluation.plots import plot_intervals
from asrcoref.evaluation.scorer import score
from asrcoref.evaluation.scores import Scores
from asrcoref.evaluation.significance import Difference, Estimate, compare
from asrcoref.evaluation.tables import error_table, score_table
from asrcoref.files.markup import RowGroup, Style, Table
from asrcoref.files.plain import write_whole
from asrcoref.formats.corpora.corefud.index import Slice
from asrcoref.pipeline.engine.outputs import Output, joined
from asrcoref.pipeline.engine.store import Entry

FORMAT_VERSION = 1
BASELINE = "Same lemma"
TEXT = "results.txt"
_COLUMNS = ("Model", "Train")


class System(NamedTuple):
    architecture: str
    training: str
    entry: Entry
    model: str | None


class Row(NamedTuple):
    test: str
    system: System
    scores: Scores
    errors: dict[str, int]
    conll: Estimate
    against_first: Difference | None
    """Against the same architecture on the first training set."""
    against_baseline: Difference | None

    @property
    def name(self) -> tuple[str, ...]:
        return self.test, self.system.architecture, self.system.training


def slug(name: str) -> str:
    return re.sub(r"[^\w+]+", "-", name.lower()).strip("-")


def file_names(names: Iterable[str]) -> list[str]:
    """The slug of each. One that is taken gets a number, as `Hum` does after `Hum.`."""
    slugs = [slug(name) or "set" for name in names]
    found: list[str] = []
    for own in slugs:
        numbered = (name for number in count(2) if (name := f"{own}-{number}") not in (*slugs, *found))
        found.append(next(numbered) if own in found else own)
    return found


def result_files(
    systems: Sequence[System], tests: Mapping[str, Sequence[Slice]], language: str
) -> dict[str, Output]:
    results = Results(systems, tests, language)
    made_from = [
        __version__,
        list(tests),
        [(s.architecture, s.training, s.entry.folder.name) for s in systems],
    ]
    files = result_texts(made_from, results.tables, results.records)
    files["conll.svg"] = Output(
        made_from, lambda path: plot_intervals({r.name: r.conll for r in results.rows}, path)
    )
    names = file_names(f"{system.architecture} {system.training}" for system in systems)
    for number, test in enumerate(file_names(tests)):
        for system, name in zip(systems, names, strict=True):
            files[f"predictions/{test}/{name}.conllu"] = joined([system.entry[str(number)]])
    return files


def _write(text: Callable[[], str], path: Path) -> None:
    with write_whole(path) as file:
        file.write(text() + "\n")


def titled(tables: Mapping[str, str], style: Style) -> str:
    mark = {"markdown": "## ", "latex": "% "}.get(style, "")
    return "\n\n".join(f"{mark}{title}\n\n{table}" for title, table in tables.items())


def result_texts(
    made_from: object, tables: Callable[[Style], str], rows: Callable[[], list[dict[str, Any]]]
) -> dict[str, Output]:
    def as_json() -> str:
        return json.dumps({"format_version": FORMAT_VERSION, "results": rows()}, indent=1, ensure_ascii=False)

    texts: dict[str, Callable[[], str]] = {
        TEXT: partial(tables, "text"),
        "results.md": partial(tables, "markdown"),
        "results.tex": partial(tables, "latex"),
        "results.json": as_json,
    }
    return {name: Output(made_from, partial(_write, text)) for name, text in texts.items()}


class Results:
    """As in the paper: exact matching, and no singletons."""

    def __init__(
        self, systems: Sequence[System], tests: Mapping[str, Sequence[Slice]], language: str
    ) -> None:
        order = list(dict.fromkeys(system.architecture for system in systems))
        self._systems = sorted(systems, key=lambda system: order.index(system.architecture))
        self._tests, self._language = tests, language

    @cached_property
    def rows(self) -> list[Row]:
        rows = []
        for number, (test, texts) in enumerate(self._tests.items()):
            key = [text.read() for text in texts]
            firsts: dict[str, Scores] = {}
            paths = [system.entry[str(number)].path for system in self._systems]
            scores = [score(key, path, match="exact") for path in paths]
            baseline = scores[-1] if self._systems[-1].architecture == BASELINE else None
            for system, path, own in zip(self._systems, paths, scores, strict=True):
                errors = analyse_errors(key, path, language=self._language).counts
                others = firsts.setdefault(system.architecture, own), baseline
                first, base = (
                    compare({"own": own, "other": other}).differences[0]
                    if other and other is not own
                    else None
                    for other in others
                )
                rows.append(Row(test, system, own, errors, compare({"": own}).systems[""], first, base))
        return rows

    def tables(self, style: Style) -> str:
        sections = [
            RowGroup(
                test,
                [
                    [
                        *row.name[1:],
                        row.conll.written(),
                        *(
                            gain.written() if gain else ""
                            for gain in (row.against_first, row.against_baseline)
                        ),
                    ]
                    for row in self.rows
                    if row.test == test
                ],
            )
            for test in self._tests
        ]
        first = self._systems[0].training
        header = [*_COLUMNS, "CoNLL, 95% interval", f"Against {first}", "Against the baseline"]
        parts = {
            "Scores: recall/precision/F1, with exact matching and no singletons": score_table(
                {row.name: row.scores for row in self.rows}, style, columns=_COLUMNS
            ),
            "Intervals by bootstrap over documents, and paired tests, each on its own": Table(
                header, sections, 2
            ).render(style),
            "Errors": error_table({row.name: row.errors for row in self.rows}, style, columns=_COLUMNS),
        }
        return titled(parts, style)

    def records(self) -> list[dict[str, Any]]:
        return [
            {
                **dict(zip(("test", "architecture", "train"), row.name, strict=True)),
                "model": row.system.model,
                "training": row.system.entry.facts,
                "scores": row.scores.as_dict(),
                "conll": asdict(row.conll),
                "errors": row.errors,
                **{
                    name: difference and {**asdict(difference.estimate), "p": difference.p}
                    for name, difference in (
                        ("against_first", row.against_first),
                        ("against_baseline", row.against_baseline),
                    )
                },
            }
            for row in self.rows
        ]
