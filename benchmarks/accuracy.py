"""Accuracy of the two policies on interviews and on meetings, by the shared folder's graders and data.

uv run python benchmarks/accuracy.py [SHARED]
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from asrcoref import Document, Transcript, project_annotations, read_corefud, write_corefud
from asrcoref.core.defaults import MIN_MATCH
from asrcoref.projection.alignment.aligner import align_document
from asrcoref.projection.alignment.recording import Recording

POLICIES = ("repair", "published")
INTERVIEWS = {"corpus_ESLO-012_C-3": "ESLO1_ENT_012_C", "corpus_ESLO-006_C-1": "ESLO1_ENT_006_C"}
MEASURES = ("mention_recall", "mention_precision", "mention_f1", "conll_f1", "text_ratio")
MEETING_MEASURES = ("found", "astray", "kept", "caught")

Case = tuple[str, Path, Path, Path, str]
"""Name, source, transcripts, gold and language."""


def grade(shared: Path, gold: Path, system: Path) -> dict[str, float]:
    command = [sys.executable, shared / "tools" / "grade_projection.py", gold, system, "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def grade_meetings(shared: Path, transcripts: Path, work: Path, policy: str = "repair") -> dict[str, float]:
    ami, out, ledger = shared / "data" / "ami", work / "out.conllu", work / "ledger.tsv"
    project_annotations(ami / "human.conllu", transcripts, out, ledger=ledger, policy=policy, language="en")
    command = [
        sys.executable,
        shared / "tools" / "grade_meetings.py",
        ami / "truth.json",
        out,
        ledger,
        "--json",
    ]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def with_shuffled_labels(transcripts: Path, folder: Path, seed: int) -> Path:
    """A fifth of the segments exchange their speakers."""
    folder.mkdir()
    chance = random.Random(seed)
    for file in sorted(transcripts.glob("*.json")):
        segments = (content := json.loads(file.read_bytes()))["segments"]
        chosen = chance.sample(segments, len(segments) // 5)
        labels = chance.sample([segment["speaker"] for segment in chosen], len(chosen))
        for segment, label in zip(chosen, labels, strict=True):
            segment["speaker"] = label
        (folder / file.name).write_text(json.dumps(content), encoding="utf-8")
    return folder


def largest_intake(parallel: Path, work: Path, seed: int) -> float:
    """The most text that an excerpt takes, over its own, once marks and a tenth of the words are gone."""
    (folder := work / f"thinned-{seed}").mkdir()
    chance = random.Random(seed)
    for file in sorted((parallel / "recordings").glob("*.txt")):
        words = re.findall(r"\w[\w'-]*", file.read_text(encoding="utf-8"))
        (folder / file.name).write_text(
            " ".join(w for w in words if chance.random() >= 0.1), encoding="utf-8"
        )
    project_annotations(parallel / "human.conllu", folder, work / "out.conllu")
    own, taken = (
        {document.id: sum(map(str.isalnum, document.text)) for document in read_corefud(file)}
        for file in (parallel / "human.conllu", work / "out.conllu")
    )
    return max(letters / own[name] for name, letters in taken.items())


def with_inventions(text: str) -> str:
    """With a line of credits and twelve copies of one sentence in its middle."""
    lines = re.split(r"(?<=[.?!])\s+", text.strip())
    middle = len(lines) // 2
    invented = ["Sous-titrage Société Radio-Canada", *["Je ne sais pas ce que je vais faire."] * 12]
    return "\n".join([*lines[:middle], *invented, *lines[middle:]])


def pairings(parallel: Path) -> dict[str, tuple[int, int]]:
    """For each way of pairing the excerpts with a text, how many are accepted, and of how many."""

    def prepared(text: str) -> Recording:
        return Recording(Transcript.from_text(text), "fr")

    files = sorted((parallel / "recordings").glob("*.txt"))
    recordings = {file.stem: prepared(file.read_text(encoding="utf-8")) for file in files}
    verdicts = defaultdict(list)
    for document in read_corefud(parallel / "human.conllu"):
        own = (parallel / "excerpts" / f"{document.id}.txt").read_text(encoding="utf-8")
        texts = [("own text", prepared(own)), ("own text, with inventions", prepared(with_inventions(own)))]
        texts += [
            ("own recording" if document.id.startswith(name) else "wrong recording", recording)
            for name, recording in recordings.items()
        ]
        for kind, recording in texts:
            verdicts[kind].append(not align_document(document, recording).fit.fault(MIN_MATCH))
    return {kind: (sum(own), len(own)) for kind, own in verdicts.items()}


def plain_texts(corpus: Path, folder: Path) -> Path:
    folder.mkdir()
    for document in read_corefud(corpus):
        text = "".join(f"{sentence.text}\n" for sentence in document.sentences)
        (folder / f"{document.id}.txt").write_text(text, encoding="utf-8")
    return folder


def stripped(corpus: Path, target: Path) -> Path:
    """The corpus with no coreference and no empty nodes."""

    def bare(document: Document) -> Document:
        sentences = (
            replace(s, mentions=(), words=tuple(replace(w, deps="_") for w in s.words if not w.is_empty))
            for s in document.sentences
        )
        return replace(document, sentences=tuple(sentences))

    write_corefud(map(bare, read_corefud(corpus)), target)
    return target


def own_text_cases(data: Path, work: Path) -> Iterator[Case]:
    ancor, czech = next((data / "ancor-asr").glob("*.conllu")), data / "czech" / "pdtc-sample.conllu"
    gum = work / "gum.conllu"
    write_corefud((d for file in sorted((data / "gum").glob("*.conllu")) for d in read_corefud(file)), gum)
    yield "ancor-asr onto its plain text", ancor, plain_texts(ancor, work / "ancor"), ancor, "fr"
    yield "gum onto its plain text", gum, plain_texts(gum, work / "gum"), gum, "en"
    yield "czech onto its bare tokens", czech, stripped(czech, work / "bare.conllu"), czech, "cs"


def there_and_back(data: Path, work: Path, policy: str) -> Case:
    """Two documents are projected onto their whole ESLO interviews; the case takes them back."""
    work.mkdir()
    gold, manifest, there = work / "gold.conllu", work / "manifest.csv", work / "there.conllu"
    ancor = next((data / "ancor-asr").glob("*.conllu"))
    write_corefud((document for document in read_corefud(ancor) if document.id in INTERVIEWS), gold)
    manifest.write_text("document,recording\n" + "".join(f"{d},{r}\n" for d, r in INTERVIEWS.items()))
    project_annotations(gold, data / "eslo", there, manifest=manifest, policy=policy)
    return "ancor-asr onto ESLO and back", there, plain_texts(gold, work / "texts"), gold, "fr"


def main(shared: Path) -> None:
    data, parallel = shared / "data", shared / "data" / "parallel"
    print("| Case | Policy | Recall | Precision | Mention F1 | CoNLL F1 | Text ratio |")
    print("|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        paired = data / "ancor-paired"
        cases: list[Case] = [
            ("ancor-paired", paired / "human.conllu", paired / "whisper", paired / "gold.conllu", "fr")
        ]
        cases += [
            (f"parallel, {name}", parallel / "human.conllu", parallel / name, parallel / "gold.conllu", "fr")
            for name in ("excerpts", "recordings")
        ]
        runs = [(case, policy) for case in (*cases, *own_text_cases(data, work)) for policy in POLICIES]
        runs += [(there_and_back(data, work / policy, policy), policy) for policy in POLICIES]
        for (name, source, transcripts, gold, language), policy in runs:
            project_annotations(source, transcripts, work / "out.conllu", policy=policy, language=language)
            figures = grade(shared, gold, work / "out.conllu")
            print(f"| {name} | {policy} | {' | '.join(f'{figures[m]:.2f}' for m in MEASURES)} |")
        intake = max(largest_intake(parallel, work, seed) for seed in range(10))
        print(f"\nOn thinned text, over ten seeds, an excerpt takes in at most {intake:.2f} times its own.\n")
        for kind, (accepted, tried) in pairings(parallel).items():
            print(f"{kind}: {accepted} of {tried} accepted\n")

        print("| Meetings | Policy | Found | Astray | Kept | Caught |\n|---|---|--:|--:|--:|--:|")
        speakers = data / "ami" / "speakers"
        meetings = [(kind, data / "ami" / kind, "repair") for kind in ("speakers", "timed", "plain")]
        meetings += [
            (f"shuffled {n}", with_shuffled_labels(speakers, work / str(n), n), "repair") for n in range(5)
        ]
        for name, transcripts, policy in [*meetings, ("speakers", speakers, "published")]:
            figures = grade_meetings(shared, transcripts, work, policy)
            print(f"| {name} | {policy} | {' | '.join(f'{figures[m]:.2f}' for m in MEETING_MEASURES)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2] / "shared")
