"""Scores that keep each document's counts, so that they add and can be resampled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from asrcoref.core import notebook
from asrcoref.core.errors import AsrcorefError
from asrcoref.evaluation.metrics import Counts, Tally

if TYPE_CHECKING:
    from pandas import DataFrame

METRICS = {
    "muc": "MUC",
    "bcub": "B³",
    "ceafe": "CEAF-e",
    "ceafm": "CEAF-m",
    "blanc": "BLANC",
    "lea": "LEA",
    "mor": "MOR",
    "zero": "Zero",
    "conll": "CoNLL",
}
CONLL_PARTS = ("muc", "bcub", "ceafe")
JSON_DIGITS = 4


class Metric(NamedTuple):
    """Recall, precision and F1, in percent. A share of nothing is 0, as in the official scorer."""

    recall: float
    precision: float
    f1: float


@dataclass(frozen=True, repr=False)
class Scores:
    """The scores of some documents. `a + b` scores the documents of both, and `Scores()` has none."""

    documents: tuple[str, ...] = ()
    _counts: tuple[Counts, ...] = ()

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(self.documents + other.documents, self._counts + other._counts)

    def __repr__(self) -> str:
        return f"<Scores of {len(self.documents)} documents: CoNLL {self.conll:.2f}>"

    def __getitem__(self, metric: str) -> Metric:
        """For `conll`, the means of MUC, B³ and CEAF-e."""
        return measure(self._totals, metric)

    @property
    def conll(self) -> float:
        return self["conll"].f1

    def by_document(self) -> list["Scores"]:
        """In the order of `documents`."""
        return [Scores((name,), (counts,)) for name, counts in zip(self.documents, self._counts, strict=True)]

    def as_dict(self, metrics: Iterable[str] = METRICS) -> dict[str, Any]:
        """What `score --json` prints."""
        rounded = {name: Metric(*(round(share, JSON_DIGITS) for share in self[name])) for name in metrics}
        return {name: value.f1 if name == "conll" else value._asdict() for name, value in rounded.items()}

    def to_frame(self) -> "DataFrame":
        """A pandas table with a row for each metric, in percent."""
        rows = ((name, *self[name]) for name in METRICS)
        return notebook.frame(("metric", *Metric._fields), rows).set_index("metric")

    def _repr_html_(self) -> str:
        rows = ((label, *(f"{share:.2f}" for share in self[name])) for name, label in METRICS.items())
        return notebook.box(self, notebook.table(("Metric", "Recall", "Precision", "F1"), rows))

    @cached_property
    def _totals(self) -> list[list[float]]:
        tallies = range(len(Counts._fields))
        return [[fsum(counts[tally][n] for counts in self._counts) for n in range(4)] for tally in tallies]


def pooled(runs: Sequence[Scores]) -> Scores:
    """Several runs on the same documents as one. Seeds add no text, so their counts are averaged."""

    def mean(counts: Sequence[Counts]) -> Counts:
        return Counts(*(Tally(*map(fmean, zip(*own, strict=True))) for own in zip(*counts, strict=True)))

    if len(runs) == 1:
        return runs[0]
    return Scores(runs[0].documents, tuple(map(mean, zip(*(run._counts for run in runs), strict=True))))


def check_metric(metric: str) -> None:
    if metric not in METRICS:
        raise AsrcorefError(f"'{metric}' is not a metric. Choose from {', '.join(METRICS)}.")


def measure(totals: Sequence[Sequence[Any]], metric: str) -> Metric:
    """`totals` is shaped like `Counts`. It holds numbers, or NumPy arrays with one number for each sample."""
    check_metric(metric)
    if metric == "conll":
        return _mean([measure(totals, part) for part in CONLL_PARTS], len(CONLL_PARTS))
    if metric == "blanc":
        tallies = [totals[Counts._fields.index(name)] for name in ("links", "non_links")]
        # A kind of link that neither side has is left out of the mean.
        return _mean(list(map(_shares, tallies)), sum(1 * (tally[1] + tally[3] > 0) for tally in tallies))
    return _shares(totals[Counts._fields.index(metric)])


def _shares(tally: Sequence[Any]) -> Metric:
    recall, precision = 100 * _ratio(*tally[:2]), 100 * _ratio(*tally[2:])
    return Metric(recall, precision, _ratio(2 * recall * precision, recall + precision))


def _mean(parts: list[Metric], number: Any) -> Metric:
    return Metric(*(_ratio(sum(shares), number) for shares in zip(*parts, strict=True)))


def _ratio(part: Any, whole: Any) -> Any:
    return part / (whole + (whole == 0))
