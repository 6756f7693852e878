"""The review queue's order, corrections on damaged and changed text, and how fast the pages open.

uv run python benchmarks/review.py [queue|corrections|pages]... [--shared DIR] [--plot FILE.svg]
"""

import argparse
import importlib.util
import random
import sys
import tempfile
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, zip_longest
from pathlib import Path
from typing import Any

from accuracy import there_and_back
from review_pages import measure_pages

from asrcoref import (
    Document,
    Word,
    apply_corrections,
    derive_corrections,
    project_annotations,
    read_corefud,
    write_corefud,
)
from asrcoref.languages import get_language
from asrcoref.review.corrections.anchors import EditError, Locator
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.file import Correction, read_corrections
from asrcoref.review.corrections.folder import corrections_file
from asrcoref.review.queue.document import queue
from asrcoref.review.queue.files import RunFiles, open_reviews

FRENCH = get_language("fr")
SHARES = (0.1, 0.2, 0.3, 0.5)
DAMAGE_RATE = 0.15

Curve = list[tuple[float, float]]
"""After each sentence: the share of the words that has been read, and the share of the errors in them."""


def load_grader(shared: Path) -> Any:
    spec = importlib.util.spec_from_file_location("grader", shared / "tools" / "grade_projection.py")
    sys.modules["grader"] = grader = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(grader)
    return grader


def errors_by_sentence(shared: Path, gold: Path, silver: Path) -> Counter[tuple[str, int] | None]:
    """The grader's missed and extra mentions, by where they start. `None` counts those in no sentence."""
    grader, errors = load_grader(shared), Counter()
    systems, documents = grader.read(silver), {document.id: document for document in read_corefud(silver)}
    for whole, recording in grader.read(gold).items():
        for name, region in (recording.judged or {whole: set(range(len(recording.letters)))}).items():
            at = grader.locate(systems[name].letters, recording.letters, region)
            moved = [[frozenset(at[i] for i in m) for m in e] for e in systems[name].entities.values()]
            key, response = (
                set().union(*grader.chains_within(side, region, recording.masked))
                for side in (recording.entities.values(), moved)
            )
            sentences = documents[name].sentences
            ends = list(
                accumulate(len(grader.letters_of("".join(f for f, _ in s.tokens()))) for s in sentences)
            )
            for first in map(min, key ^ response):
                errors[
                    (name, bisect_right(ends, bisect_right(at, first) - 1))
                    if at[0] <= first <= at[-1]
                    else None
                ] += 1
    return errors


def curves(
    shared: Path, work: Path, human: Path, transcripts: Path, gold: Path
) -> tuple[dict[str, Curve], int]:
    """The curve of each order, and the number of errors."""
    files = RunFiles(work / "silver.conllu", [human], work / "ledger.tsv", work / "none")
    project_annotations(human, transcripts, files.corpus, ledger=files.ledger)
    reviews, errors = open_reviews(files), errors_by_sentence(shared, gold, files.corpus)
    sizes = {
        (review.name, index): sum(any(map(str.isalnum, word.form)) for word in sentence.words)
        for review in reviews
        for index, sentence in enumerate(review.silver.sentences)
    }
    orders = {
        "The queue": [(review.name, place.index) for review, place in queue(reviews)],
        "Text order": list(sizes),
        "Longest sentence first": sorted(sizes, key=lambda sentence: -sizes[sentence]),
    }
    words = sum(sizes.values())
    return {
        name: [
            (read / words, found / errors.total())
            for read, found in zip(
                accumulate(map(sizes.get, order)), accumulate(errors[s] for s in order), strict=True
            )
        ]
        for name, order in orders.items()
    }, errors.total()


def reached(curve: Curve, share: float) -> float:
    """Only sentences that fit whole into the share count."""
    return max((found for read, found in curve if read <= share), default=0.0)


def plot(lines: dict[str, Curve]) -> str:
    def point(read: float, found: float) -> str:
        return f"{60 + 400 * read:.0f},{270 - 250 * found:.0f}"

    parts = ['<rect width="490" height="320" fill="#fff"/>']
    for tick in range(0, 101, 20):
        x, y = 60 + 4 * tick, 270 - 2.5 * tick
        parts.append(f'<path d="M{x} 20V270M60 {y}H460" stroke="#e4e4e4"/>')
        parts.append(f'<text x="{x}" y="288">{tick}%</text><text x="40" y="{y + 4}">{tick}%</text>')
    styles = ("#1f5fbf", "none"), ("#5f6672", "7 4"), ("#b04a00", "2 3")
    for row, ((name, curve), (colour, dashes)) in enumerate(zip(lines.items(), styles, strict=True)):
        stroke, y = (
            f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"',
            216 + 19 * row,
        )
        points = " ".join(dict.fromkeys(point(*pair) for pair in [(0, 0), *curve]))
        parts.append(f'<polyline points="{points}" {stroke}/><path d="M274 {y}h30" {stroke}/>')
        parts.append(f'<text x="310" y="{y + 4}" text-anchor="start">{name}</text>')
    parts.append('<text x="260" y="309">Words read</text>')
    parts.append('<text transform="translate(14 145) rotate(-90)">Errors reached</text>')
    font = 'font-family="sans-serif" font-size="12" text-anchor="middle"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" width="490" height="320" {font}>', *parts, "</svg>\n"]
    )


def measure_queue(shared: Path, work: Path, image: Path | None) -> None:
    parallel = shared / "data" / "parallel"
    cases = [
        (f"parallel, {name}", parallel / "human.conllu", parallel / name, parallel / "gold.conllu")
        for name in ("excerpts", "recordings")
    ]
    cases.append(there_and_back(shared / "data", work / "eslo", "repair")[:4])
    print(f"| Case | Errors | Order | {' | '.join(f'{share:.0%} read' for share in SHARES)} |")
    print("|---|--:|---|" + "--:|" * len(SHARES))
    for case, *paths in cases:
        lines, errors = curves(shared, work, *paths)
        for name, curve in lines.items():
            print(
                f"| {case} | {errors} | {name} | {' | '.join(f'{reached(curve, s):.1%}' for s in SHARES)} |"
            )
        if image and case == cases[0][0]:
            image.write_text(plot(lines), encoding="utf-8")


def damaged(document: Document, seed: int) -> Document:
    """Of every kind that a correction mends: mentions, boundaries, heads, chains and sentence breaks."""
    chance, editor = random.Random(seed), Editor(document, FRENCH)
    spans = [mention.words for mention in editor.mentions()]
    for span in chance.sample(spans, round(DAMAGE_RATE * len(spans))):
        other, anywhere = chance.choice(spans), chance.randrange(len(editor.words) - 2)
        damage, *arguments = chance.choice(
            [
                (editor.delete, span),
                (editor.add, tuple(range(anywhere, anywhere + chance.randint(1, 3)))),
                (editor.move, span, span[1:] or tuple(range(max(0, span[0] - 1), span[0] + 1))),
                (editor.move, span, (*span, span[-1] + 1) if span[-1] + 1 < len(editor.words) else span),
                (editor.set_head, span, chance.choice(span)),
                (editor.link, span, other),
                (editor.link, span, None),
                (editor.merge, span, other),
                (editor.split, anywhere),
                (editor.join, anywhere),
            ]
        )
        with suppress(EditError):
            damage(*arguments)
    return editor.result()[0]


def retranscribed(document: Document, rate: float, seed: int) -> tuple[list[Word], list[int | None]]:
    """Its words with that share deleted, replaced or followed by another, and where each comes from."""
    chance, words = random.Random(seed), [word for sentence in document.sentences for word in sentence.words]
    spoken = [word for word in words if FRENCH.keys(word.form)]
    result: list[tuple[Word, int | None]] = []
    for position, word in enumerate(words):
        other = chance.choice(spoken)
        # A word that is replaced by itself is still the same word.
        replaced = [(other, position if FRENCH.keys(other.form) == FRENCH.keys(word.form) else None)]
        changes = [], replaced, [(word, position), (other, None)]
        result += chance.choice(changes) if chance.random() < rate else [(word, position)]
    return [word for word, _ in result], [origin for _, origin in result]


def landings(document: Document, corrections: Sequence[Correction], rate: float, seed: int) -> Counter[str]:
    """A correction is `wrong` if a word that it lands on is not the very word on which it was made."""
    words, origins = retranscribed(document, rate, seed)
    before = [word for sentence in document.sentences for word in sentence.words]
    old, new = Locator(before, FRENCH), Locator(words, FRENCH)
    counts, survivors = Counter(), set(origins)

    def spoken(span: Sequence[int], text: Sequence[Word]) -> list[int]:
        return [position for position in span if FRENCH.keys(text[position].form)]

    def stands_in(then: int, now: int) -> bool:
        """The noise may delete a word and put an equal one between the same neighbours. No one could tell."""
        low = next((origin for origin in reversed(origins[:now]) if origin is not None), -1)
        high = next((origin for origin in origins[now + 1 :] if origin is not None), len(before))
        is_equal = FRENCH.keys(before[then].form) == FRENCH.keys(words[now].form)
        return is_equal and origins[now] in (then, None) and low < then < high

    for correction in corrections:
        anchors = [anchor for anchor in (correction.words, correction.target) if anchor]
        made = [old.locate(anchor) for anchor in anchors]
        try:
            landed = [new.locate(anchor) for anchor in anchors]
        except EditError:
            is_intact = all(survivors.issuperset(span) for span in made)
            counts["listed, its words intact" if is_intact else "listed, its words changed"] += 1
            continue
        pairs = [
            pair
            for then, now in zip(made, landed, strict=True)
            for pair in zip_longest(spoken(then, before), spoken(now, words))
        ]
        if all(now is not None and origins[now] == then is not None for then, now in pairs):
            counts["right"] += 1
        else:
            is_twin = all(None not in pair and stands_in(*pair) for pair in pairs)
            counts["on an equal word in its place" if is_twin else "wrong"] += 1
    return counts


def round_trip(
    shared: Path, gold: Document, work: Path, seed: int
) -> tuple[Document, list[Correction], list[dict]]:
    """The damaged copy, the corrections that were derived, and the grades before and after their replay."""
    key, silver, replayed = (work / f"{name}.conllu" for name in ("gold", "silver", "replayed"))
    folder, copy = Path(tempfile.mkdtemp(dir=work)), damaged(gold, seed)
    write_corefud([gold], key)
    write_corefud([copy], silver)
    summaries = derive_corrections(silver, key, folder), apply_corrections(silver, folder, replayed)
    if problems := [problem for summary in summaries for problem in summary.problems]:
        raise RuntimeError(problems)
    grades = [load_grader(shared).grade(key, file) for file in (silver, replayed)]
    return copy, read_corrections(corrections_file(folder, gold.id)), grades


def measure_corrections(shared: Path, work: Path) -> None:
    totals = {0.05: Counter(), 0.2: Counter()}
    print("| Document | Corrections | Mention F1, damaged | replayed | CoNLL F1, damaged | replayed |")
    print("|---|--:|--:|--:|--:|--:|")
    for seed, gold in enumerate(read_corefud(next((shared / "data" / "ancor-asr").glob("*.conllu")))):
        copy, corrections, grades = round_trip(shared, gold, work, seed)
        figures = (f"{grade[measure]:.2f}" for measure in ("mention_f1", "conll_f1") for grade in grades)
        print(f"| {gold.id} | {len(corrections)} | {' | '.join(figures)} |")
        for rate, total in totals.items():
            for again in range(10):
                total += landings(copy, corrections, rate, 100 * seed + again)
    outcomes = (
        "right",
        "listed, its words changed",
        "listed, its words intact",
        "on an equal word in its place",
        "wrong",
    )
    print(f"\n| Words changed | Replays | {' | '.join(outcomes)} |\n|--:|--:|" + "--:|" * len(outcomes))
    for rate, total in totals.items():
        print(f"| {rate:.0%} | {total.total():,} | {' | '.join(f'{total[o]:,}' for o in outcomes)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["queue", "corrections", "pages"])
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--plot", type=Path, help="an SVG file for the queue's curve")
    options = parser.parse_args()
    measures = {
        "queue": lambda shared, work: measure_queue(shared, work, options.plot),
        "corrections": measure_corrections,
        "pages": measure_pages,
    }
    for part in options.parts:
        with tempfile.TemporaryDirectory() as scratch:
            measures[part](options.shared, Path(scratch))
        print()


if __name__ == "__main__":
    main()
