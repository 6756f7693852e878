"""Tables 2 and 3 of Milintsevich (2025), and the tables of a comparison, for any systems."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from asrcoref.core.errors import AsrcorefError
from asrcoref.evaluation.scores import METRICS, Scores, check_metric
from asrcoref.files.markup import Cell, Figure, RowGroup, Style, Table

if TYPE_CHECKING:
    from asrcoref.evaluation.analysis import ErrorAnalysis
    from asrcoref.evaluation.significance import Comparison, Estimate

T = TypeVar("T")
Rows = Mapping[str, T] | Mapping[tuple[str, ...], T]
"""A row's name is a string, or one string for each of the first columns."""

PAPER_METRICS = ("muc", "bcub", "ceafe", "blanc", "lea", "mor", "conll")


def score_table(
    rows: Rows[Scores],
    style: Style = "text",
    *,
    columns: Sequence[str] = ("System",),
    metrics: Sequence[str] = PAPER_METRICS,
    digits: int = 0,
    mark_best: bool = True,
) -> str:
    """Recall/Precision/F1 for each metric, and the CoNLL score.

    `columns` head the parts of the rows' names. A name with one part more starts with its section.
    The best figure of a section is bold. With several `columns`, it is underlined too, and bold marks
    the best among the rows that start alike.
    """
    for metric in metrics:
        check_metric(metric)
    sections = []
    for title, named in _sections(rows, columns):
        figures = {
            name: [[f"{s.conll:.2f}"] if m == "conll" else [f"{x:.{digits}f}" for x in s[m]] for m in metrics]
            for name, s in named.items()
        }
        body: list[list[str | Cell]] = [
            [*name, *_marked(name, figures if mark_best else {name: figures[name]})] for name in named
        ]
        sections.append(RowGroup(title, body))
    return Table([*columns, *(METRICS[metric] for metric in metrics)], sections, len(columns)).render(style)


def _marked(name: tuple[str, ...], figures: dict[tuple[str, ...], list[list[str]]]) -> Iterator[Cell]:
    everyone = list(figures.values())
    alike = [row for other, row in figures.items() if other[0] == name[0] or len(name) == 1]
    for column, texts in enumerate(figures[name]):
        cell = []
        for place, text in enumerate(texts):
            in_group, overall = (
                len(rivals) > 1 and float(text) == max(float(row[column][place]) for row in rivals)
                for rivals in (alike, everyone)
            )
            cell.append(Figure(text, in_group, overall and len(alike) < len(everyone)))
        yield Cell(cell)


def error_table(
    rows: "Rows[ErrorAnalysis | Mapping[str, int]]",
    style: Style = "text",
    *,
    columns: Sequence[str] = ("System",),
) -> str:
    """The eight counts, coloured from green to red in each column of a section.

    A row is an analysis or its `counts`, and is named as for `score_table`.
    """
    return error_layout(rows, columns).render(style)


def error_layout(rows: "Rows[ErrorAnalysis | Mapping[str, int]]", columns: Sequence[str]) -> Table:
    from asrcoref.evaluation.taxonomy import ErrorKind

    sections = []
    for title, named in _sections(rows, columns):
        counts = [row if isinstance(row, Mapping) else row.counts for row in named.values()]
        by_column = [_heated([own[kind] for own in counts]) for kind in ErrorKind]
        sections.append(
            RowGroup(title, [[*name, *cells] for name, *cells in zip(named, *by_column, strict=True)])
        )
    return Table([*columns, *(kind.label for kind in ErrorKind)], sections, len(columns))


def _heated(numbers: list[int]) -> list[Cell]:
    low, high = min(numbers), max(numbers)
    return [Cell([Figure(str(n))], (n - low) / (high - low) if high > low else None) for n in numbers]


def _sections(
    rows: Mapping[Any, T], columns: Sequence[str]
) -> Iterator[tuple[str, dict[tuple[str, ...], T]]]:
    sections: dict[str, dict[tuple[str, ...], T]] = {}
    for name, row in rows.items():
        parts = (name,) if isinstance(name, str) else name
        if not columns or len(parts) - len(columns) not in (0, 1):
            raise AsrcorefError(f"the row {name!r} needs one name for each of the columns {list(columns)}.")
        title = parts[0] if len(parts) > len(columns) else ""
        sections.setdefault(title, {})[parts[-len(columns) :]] = row
    yield from sections.items()


def comparison_table(comparison: "Comparison", style: Style = "text") -> str:
    """Each system's interval, and below them each pair's difference and test."""
    interval = f"{100 * comparison.confidence:g}% interval"
    systems = [[name, *_estimate(estimate, "")] for name, estimate in comparison.systems.items()]
    tables = [Table(["System", f"{METRICS[comparison.metric]} F1", interval], [RowGroup("", systems)])]
    pairs = [
        [
            d.first,
            d.second,
            *_estimate(d.estimate, "+"),
            _p(d.p),
            _p(d.p_holm),
            "yes" if d.is_significant else "no",
        ]
        for d in comparison.differences
    ]
    if pairs:
        header = ["System", "Minus", "Difference", interval, "p", "p (Holm)", "Significant"]
        tables.append(Table(header, [RowGroup("", pairs)], names=2))
    return "\n\n".join(table.render(style) for table in tables)


def _estimate(estimate: "Estimate", sign: str) -> tuple[str, str]:
    interval = "none" if estimate.low is None else f"{estimate.low:{sign}.2f} to {estimate.high:{sign}.2f}"
    return f"{estimate.value:{sign}.2f}", interval


def _p(p: float | None) -> str:
    if p is None:
        return "none"
    return f"{p:.4f}" if p >= 0.00005 else "<0.0001"
