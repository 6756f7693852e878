"""Accuracy of the two policies, by the grader and on the data of the shared folder.

uv run python benchmarks/accuracy.py [SHARED]
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from asrcoref import Document, project_annotations, read_corefud, write_corefud

POLICIES = ("repair", "published")
INTERVIEWS = {"corpus_ESLO-012_C-3": "ESLO1_ENT_012_C", "corpus_ESLO-006_C-1": "ESLO1_ENT_006_C"}
MEASURES = ("mention_recall", "mention_precision", "mention_f1", "conll_f1", "text_ratio")

Case = tuple[str, Path, Path, Path, str]
"""Name, source, transcripts, gold and language."""


def grade(shared: Path, gold: Path, system: Path) -> dict[str, float]:
    command = [sys.executable, shared / "tools" / "grade_projection.py", gold, system, "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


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
        cases: list[Case] = [
            (f"parallel, {name}", parallel / "human.conllu", parallel / name, parallel / "gold.conllu", "fr")
            for name in ("excerpts", "recordings")
        ]
        runs = [(case, policy) for case in (*cases, *own_text_cases(data, work)) for policy in POLICIES]
        runs += [(there_and_back(data, work / policy, policy), policy) for policy in POLICIES]
        for (name, source, transcripts, gold, language), policy in runs:
            project_annotations(source, transcripts, work / "out.conllu", policy=policy, language=language)
            figures = grade(shared, gold, work / "out.conllu")
            print(f"| {name} | {policy} | {' | '.join(f'{figures[m]:.2f}' for m in MEASURES)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2] / "shared")
