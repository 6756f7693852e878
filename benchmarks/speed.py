"""Speed beside spacy-alignments or another release in the same run, and how CPU time and memory grow.

uv run python benchmarks/speed.py [SHARED] [--against CHECKOUT]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import spacy_alignments

from asrcoref import Document, Transcript, align, project, read_corefud, write_corefud
from asrcoref.corpus.strict import UniqueIds
from asrcoref.languages.profile import Language

EDIT_RATE = 0.05
SIZES = (10_000, 100_000)
ROUNDS = 7
HERE = Path(__file__).resolve().parent
TIMED_ALONE = "import sys, speed; print(speed.projection_seconds(speed.Path(sys.argv[1]), int(sys.argv[2])))"
# The peak of a fresh process, in kB. Linux resets VmHWM at exec, where ru_maxrss is inherited.
PEAK_MEMORY = """
import re, sys, asrcoref
asrcoref.project_annotations(*sys.argv[1:4], ledger=sys.argv[4])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def french_document(data: Path, words: int) -> Document:
    """The human transcripts of ANCOR, then the paper's Whisper text, as one document."""
    files = [*sorted((data / "ancor-human").glob("*.conllu")), *(data / "ancor-asr").glob("*.conllu")]
    unique, sentences = UniqueIds(), []
    for sentence in (
        s for file in files for document in read_corefud(file) for s in unique(document).sentences
    ):
        sentences.append(sentence)
        if (words := words - len(sentence.words)) <= 0:
            break
    return Document("long", tuple(sentences))


def edited(document: Document, seed: int = 0) -> list[list[str]]:
    """Each sentence's tokens, with 5% each deleted, replaced and followed by another."""
    chance = random.Random(seed)
    lines = [[form for form, _ in sentence.tokens()] for sentence in document.sentences]
    vocabulary = [form for line in lines for form in line]

    def edit(form: str) -> list[str]:
        other = chance.choice(vocabulary)
        return {0: [], 1: [other], 2: [form, other]}.get(int(chance.random() / EDIT_RATE), [form])

    return [[new for form in line for new in edit(form)] for line in lines]


def seconds(work: Callable[[], object], runs: int) -> float:
    def once() -> float:
        # Each run starts knowing no word, as a command does.
        modules = [module for name, module in sys.modules.items() if name.startswith("asrcoref.")]
        for holder in (*modules, Language):
            for function in vars(holder).values():
                getattr(function, "cache_clear", lambda: None)()
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(runs))


def timings(data: Path, words: int) -> list[float]:
    """Ours include tokenising the transcript; spacy-alignments is handed its tokens."""
    document = french_document(data, words)
    lines = edited(document)
    transcript = Transcript.from_text("\n".join(map(" ".join, lines)))
    source = [form for sentence in document.sentences for form, _ in sentence.tokens()]
    target = [form for line in lines for form in line]
    return [
        seconds(lambda: align(document, transcript), 3),
        seconds(lambda: spacy_alignments.get_alignments(source, target), 1),
        seconds(lambda: project(document, transcript), 3),
        seconds(lambda: project(document, transcript, policy="published"), 1),
    ]


def projection_seconds(data: Path, words: int) -> float:
    document = french_document(data, words)
    transcript = Transcript.from_text("\n".join(map(" ".join, edited(document))))
    return seconds(lambda: project(document, transcript), 1 + max(SIZES) // 2 // words)


def compare(data: Path, checkout: Path) -> None:
    """The two take turns, each in a process of its own, and the best time of each counts."""

    def timed(source: Path, words: int) -> float:
        command = [sys.executable, "-c", TIMED_ALONE, data.resolve(), str(words)]
        return float(subprocess.check_output(command, cwd=HERE, env=os.environ | {"PYTHONPATH": str(source)}))

    print("| Words | The other release | This one | Ratio |\n|--:|--:|--:|--:|")
    for words in SIZES:
        rounds = [(timed(checkout.resolve(), words), timed(HERE.parent, words)) for _ in range(ROUNDS)]
        theirs, ours = map(min, zip(*rounds, strict=True))
        print(f"| {words:,} | {theirs:.2f} s | {ours:.2f} s | {theirs / ours:.2f}× |")


def peak_megabytes(document: Document, copies: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)

        def documents() -> Iterator[Document]:
            unique = UniqueIds()
            for number in range(copies):
                text = "\n".join(map(" ".join, edited(document, number)))
                (work / f"d{number}.txt").write_text(text, encoding="utf-8")
                yield unique(replace(document, id=f"d{number}"))

        write_corefud(documents(), work / "human.conllu")
        paths = (work / "human.conllu", work, work / "out.conllu", work / "ledger.tsv")
        return int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, *paths])) / 1024


def main(data: Path) -> None:
    print("| Words | `align` | spacy-alignments | Ratio | Whole `repair` | Whole `published` |")
    print("|--:|--:|--:|--:|--:|--:|")
    rows = {words: timings(data, words) for words in SIZES}
    for words, (ours, peer, repair, published) in rows.items():
        cells = f"{ours:.2f} s | {peer:.2f} s | {peer / ours:.1f}× | {repair:.2f} s | {published:.2f} s"
        print(f"| {words:,} | {cells} |")
    growth = [f"{large / small:.1f}×" for small, large in zip(*rows.values(), strict=True)]
    print(f"| Growth | {growth[0]} | {growth[1]} | | {growth[2]} | {growth[3]} |")
    few, many = (peak_megabytes(french_document(data, 3000), copies) for copies in (20, 200))
    print(f"\nPeak memory, for documents of 3,000 words: {few:.0f} MB for 20, {many:.0f} MB for 200.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, nargs="?", default=HERE.parents[1] / "shared")
    parser.add_argument("--against", type=Path, help="a checkout of another release")
    options = parser.parse_args()
    compare(options.shared / "data", options.against) if options.against else main(options.shared / "data")
