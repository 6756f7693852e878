"""Fit the confidence of a mention, and measure it on the benchmark that it was not fitted on.

uv run python benchmarks/confidence.py [SHARED] [--plot docs/images/reliability.svg]
"""

import argparse
import importlib
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from asrcoref import Document, LedgerRow, align, project_annotations, read_corefud, read_ledger
from asrcoref.corpus.strict import standardise
from asrcoref.languages import get_language
from asrcoref.projection.confidence import WEIGHTS, Signs, signs_of
from asrcoref.projection.draft import Draft
from asrcoref.projection.repair import place_all

BINS = 10
# The weight of the prior that pulls each coefficient towards 0.
SHRINKAGE = 4.0
MIN_PLOTTED = 10


class Sample(NamedTuple):
    """For each kept mention that the benchmark judges, its signs and whether it is right."""

    signs: np.ndarray
    right: np.ndarray


def signs_by_mention(human: Path, transcripts: Path, language: str) -> Iterator[np.ndarray | None]:
    """In the order of the ledger."""
    for document in read_corefud(human):
        alignment = align(document, next(transcripts.glob(f"{document.id}.*")), language=language)
        draft = Draft(standardise(document), alignment, get_language(language))
        sources, outcomes = place_all(draft)
        rows = iter(signs_of(sources, outcomes, draft))
        yield from (next(rows) if outcome.mention else None for outcome in outcomes)


def interview_verdicts(folder: Path, projected: Path, rows: list[LedgerRow]) -> Iterator[bool | None]:
    """A mention is right if the gold annotation has one on the same letters."""
    grader = importlib.import_module("grade_projection")
    systems = grader.read(projected)
    golds = {name: gold for gold in grader.read(folder / "gold.conllu").values() for name in gold.judged}
    at = {
        name: grader.locate(s.letters, golds[name].letters, golds[name].judged[name])
        for name, s in systems.items()
    }
    starts = {document.id: letters_by_word(document) for document in read_corefud(projected)}
    for row in rows:
        gold, words = golds[row.document], starts[row.document]
        letters = frozenset(
            at[row.document][i] for word in word_ids(row) for i in words[row.target_sentence, word]
        )
        is_judged = letters and int(min(letters)) in gold.judged[row.document] and not letters & gold.masked
        yield any(letters in entity for entity in gold.entities.values()) if is_judged else None


def letters_by_word(document: Document) -> dict[tuple[str, int], range]:
    """As the grader of the interviews counts them: both words of `du` cover all of it."""
    letters_of, found, start = importlib.import_module("grade_projection").letters_of, {}, 0
    for sentence in document.sentences:
        for form, positions in sentence.tokens():
            words, stop = [sentence.words[position] for position in positions], start + len(letters_of(form))
            is_spelt_out, first = "".join(letters_of(w.form) for w in words) == letters_of(form), start
            for word in words:
                last = first + len(letters_of(word.form)) if is_spelt_out else stop
                found[sentence.id, int(word.id)] = range(first, last)
                first = last if is_spelt_out else start
            start = stop
    return found


def meeting_verdicts(folder: Path, projected: Path, rows: list[LedgerRow]) -> Iterator[bool | None]:
    """A mention is right unless it is astray, or is sure and lies elsewhere."""
    grader, truth = importlib.import_module("grade_meetings"), json.loads((folder / "truth.json").read_text())
    systems = grader.read(projected)
    at = {name: grader.offsets(text, truth[name]["letters"]) for name, (text, _) in systems.items()}
    for row in rows:
        meeting, words = truth[row.document], systems[row.document][1]
        letters = {
            at[row.document].get(i, -1) for word in word_ids(row) for i in words[row.target_sentence, word]
        }
        if letters and (known := meeting["mentions"].get(f"{row.source_sentence} {row.source_span}")):
            is_misplaced = "sure" in known and letters not in grader.readings(
                meeting["letters"], *known["sure"]
            )
            yield not is_misplaced and not letters.isdisjoint(range(*known["window"]))
        else:
            yield None


def word_ids(row: LedgerRow) -> list[int]:
    is_kept = row.fate in ("exact", "adjusted")
    return importlib.import_module("grade_meetings").word_ids(row.target_span) if is_kept else []


def sample(folder: Path, kind: str, language: str) -> Sample:
    human, verdicts = folder / "human.conllu", interview_verdicts if language == "fr" else meeting_verdicts
    with tempfile.TemporaryDirectory() as scratch:
        projected, ledger = Path(scratch, "out.conllu"), Path(scratch, "out.tsv")
        project_annotations(human, folder / kind, projected, ledger=ledger, language=language)
        right = verdicts(folder, projected, list(read_ledger(ledger)))
        both = zip(signs_by_mention(human, folder / kind, language), right, strict=True)
        return Sample(*map(np.array, zip(*(pair for pair in both if pair[1] is not None), strict=True)))


def fit(*samples: Sample) -> np.ndarray:
    """Each benchmark weighs as much as the smallest."""
    size = min(len(one.right) for one in samples)

    def loss(weights: np.ndarray) -> float:
        losses = (
            np.logaddexp(0, np.where(right, -1, 1) * (signs @ weights)).mean() for signs, right in samples
        )
        return size * sum(losses) + SHRINKAGE / 2 * weights[1:] @ weights[1:]

    return minimize(loss, np.zeros(len(Signs._fields))).x


def reliability(weights: np.ndarray, tested: Sample) -> list[tuple[float, float, int]]:
    """For each tenth of the scale: the mean confidence, the share that is right, and the mentions."""
    chances = expit(tested.signs @ weights)
    bins = np.minimum(chances * BINS, BINS - 1).astype(int)
    return [
        (chances[bins == n].mean(), tested.right[bins == n].mean(), (bins == n).sum())
        for n in np.unique(bins)
    ]


def calibration_error(weights: np.ndarray, tested: Sample) -> float:
    return sum(abs(said - right) * count for said, right, count in reliability(weights, tested)) / len(
        tested.right
    )


def caught(weights: np.ndarray, tested: Sample) -> float:
    doubted = np.argsort(expit(tested.signs @ weights).round(2), kind="stable")[: len(tested.right) // 10]
    return 100 * (~tested.right[doubted]).sum() / (~tested.right).sum()


def plot(curves: dict[str, list[tuple[float, float, int]]], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.5, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="grey", linewidth=0.7)
    for name, points in curves.items():
        said, right, counts = np.array([point for point in points if point[2] >= MIN_PLOTTED]).T
        axes.plot(said, right, label=name)
        axes.scatter(said, right, s=3 * np.sqrt(counts))
    axes.set(xlabel="Confidence", ylabel="Share that is right", xlim=(0.7, 1.01), ylim=(0.7, 1.01))
    axes.legend(loc="lower right")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "asrcoref"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main(shared: Path, picture: Path | None) -> None:
    sys.path.append(str(shared / "tools"))
    interviews = sample(shared / "data" / "parallel", "excerpts", "fr")
    meetings = {kind: sample(shared / "data" / "ami", kind, "en") for kind in ("speakers", "timed", "plain")}
    pooled = Sample(*map(np.concatenate, zip(*meetings.values(), strict=True)))
    on_interviews, on_meetings = fit(interviews), fit(pooled)
    rows = [("interviews", "meetings", on_meetings, interviews)]
    rows += [(f"meetings, {kind}", "interviews", on_interviews, one) for kind, one in meetings.items()]
    rows += [(name, "both, as shipped", np.array(WEIGHTS), tested) for name, _, _, tested in rows]
    print("| Measured on | Fitted on | Right | Calibration error | Caught |\n|---|---|--:|--:|--:|")
    for name, fitted, weights, tested in rows:
        figures = 100 * tested.right.mean(), calibration_error(weights, tested), caught(weights, tested)
        print("| {} | {} | {:.1f} | {:.3f} | {:.0f} |".format(name, fitted, *figures))
    print("\nFitted on both:", Signs(*fit(interviews, pooled).round(2).tolist()))
    if picture:
        curves = {
            "Interviews, fitted on meetings": reliability(on_meetings, interviews),
            "Meetings, fitted on interviews": reliability(on_interviews, pooled),
        }
        plot(curves, picture)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "shared", type=Path, nargs="?", default=Path(__file__).resolve().parents[2] / "shared"
    )
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    main(options.shared, options.plot)
