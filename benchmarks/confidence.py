"""Fit the confidence of a mention, and measure it on the interview or meeting that it was not fitted on.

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
from asrcoref.projection.ledger import DOUBTFUL
from asrcoref.projection.repair import place_all

BANDS = (0.5, 0.8, 0.9, 0.95, 0.97, 0.99)
# The weight of the prior that pulls each coefficient towards 0.
SHRINKAGE = 1.0
MIN_PLOTTED = 10


class Sample(NamedTuple):
    """For each kept mention that the benchmark judges: its signs, whether it is right, and its recording."""

    signs: np.ndarray
    right: np.ndarray
    recording: np.ndarray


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
    golds = {}
    for recording, gold in grader.read(folder / "gold.conllu").items():
        gold.judged = gold.judged or {recording: set(range(len(gold.letters)))}
        golds.update(dict.fromkeys(gold.judged, gold))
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
        rows = list(read_ledger(ledger))
        # An excerpt is named after its document, with `-p` and a number.
        recordings = (row.document.partition("-p")[0] for row in rows)
        signs, right = signs_by_mention(human, folder / kind, language), verdicts(folder, projected, rows)
        judged = (one for one in zip(signs, right, recordings, strict=True) if one[1] is not None)
        return Sample(*map(np.array, zip(*judged, strict=True)))


def fit(signs: np.ndarray, right: np.ndarray) -> np.ndarray:
    def loss(weights: np.ndarray) -> float:
        misfit = np.logaddexp(0, np.where(right, -1, 1) * (signs @ weights)).sum()
        return misfit + SHRINKAGE / 2 * weights[1:] @ weights[1:]

    return minimize(loss, np.zeros(len(Signs._fields))).x


def cross_fitted(training: Sample, tested: Sample) -> np.ndarray:
    """The confidence of each mention, as the ledger rounds it, by a fit that lacks its recording."""
    chances = np.zeros(len(tested.right))
    for name in np.unique(tested.recording):
        others, own = training.recording != name, tested.recording == name
        chances[own] = expit(tested.signs[own] @ fit(training.signs[others], training.right[others]))
    return chances.round(2)


def reliability(chances: np.ndarray, right: np.ndarray) -> list[tuple[float, float, int]]:
    """For each band: the mean confidence, the share that is right, and the mentions."""
    bands = np.digitize(chances, BANDS)
    return [
        (chances[bands == n].mean(), right[bands == n].mean(), (bands == n).sum()) for n in np.unique(bands)
    ]


def caught(chances: np.ndarray, right: np.ndarray) -> float:
    doubted = np.argsort(chances, kind="stable")[: len(right) // 10]
    return 100 * (~right[doubted]).sum() / (~right).sum()


def figures(chances: np.ndarray, right: np.ndarray) -> str:
    error = sum(abs(said - share) * count for said, share, count in reliability(chances, right)) / len(right)
    is_doubtful = chances < DOUBTFUL
    cells = f"{(~right).sum()} of {len(right):,} | {error:.3f} | {caught(chances, right):.0f}"
    return f"{cells} | {100 * is_doubtful.mean():.1f} | {100 * is_doubtful[~right].mean():.0f}"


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
    axes.set(xlabel="Confidence", ylabel="Share that is right", xlim=(0.4, 1.02), ylim=(0.4, 1.02))
    axes.legend(loc="lower right")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "asrcoref"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main(shared: Path, picture: Path | None) -> None:
    sys.path.append(str(shared / "tools"))
    data = shared / "data"
    samples = {"interviews": sample(data / "ancor-paired", "whisper", "fr")}
    samples |= {
        f"meetings, {kind}": sample(data / "ami", kind, "en") for kind in ("speakers", "timed", "plain")
    }
    training = Sample(*map(np.concatenate, zip(*samples.values(), strict=True)))
    samples["excerpts"] = sample(data / "parallel", "excerpts", "fr")
    chances = {name: cross_fitted(training, tested) for name, tested in samples.items()}
    print(
        "| Case | Wrong | Calibration error | Caught | Doubtful | Of the wrong |\n|---|--:|--:|--:|--:|--:|"
    )
    for name, tested in samples.items():
        print(f"| {name} | {figures(chances[name], tested.right)} |")
    print("\nFitted on all:", Signs(*fit(training.signs, training.right).round(2).tolist()))
    print("Shipped:      ", WEIGHTS)
    if picture:
        names = "interviews", "meetings, speakers"
        plot({name: reliability(chances[name], samples[name].right) for name in names}, picture)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "shared", type=Path, nargs="?", default=Path(__file__).resolve().parents[2] / "shared"
    )
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    main(options.shared, options.plot)
