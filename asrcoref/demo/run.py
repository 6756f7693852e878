"""Run each stage that the installed extras allow, through the same code as the commands."""

import logging
import shutil
from dataclasses import dataclass
from pathlib import Path

from asrcoref.asr.transcriber import Transcriber
from asrcoref.corpus.splits import splits_from_manifest, write_splits
from asrcoref.corpus.statistics import statistics
from asrcoref.document import Document
from asrcoref.errors import AsrcorefError, InputError, MissingExtraError, ModelError, Problem
from asrcoref.formats.corefud_reader import read_corefud
from asrcoref.formats.corefud_writer import write_corefud
from asrcoref.pipeline.filtering import filter_corpus
from asrcoref.pipeline.projecting import ProjectionSummary, project_annotations
from asrcoref.pipeline.transcribing import transcribe_files
from asrcoref.projection.ledger import LedgerRow, read_ledger
from asrcoref.syntax.heads import move_heads
from asrcoref.syntax.parser import Parser
from asrcoref.validation.validator import validate

log = logging.getLogger(__name__)

SAMPLE = Path(__file__).parent
MODEL = "openai/whisper-base"
_INPUTS = ("human.conllu", "interview.ogg", "manifest.csv")


@dataclass(frozen=True)
class DemoResult:
    human: list[Document]
    projected: list[Document]
    ledger: list[LedgerRow]
    summary: ProjectionSummary
    problems: list[Problem]
    corpus: Path


def run_demo(folder: Path, backend: str, threads: int | None) -> DemoResult:
    _claim(folder)
    human, audio, manifest = (Path(shutil.copyfile(SAMPLE / name, folder / name)) for name in _INPUTS)
    transcripts, ledger, corpus = folder / "transcripts", folder / "ledger.tsv", folder / "corpus.conllu"
    _transcribe(audio, transcripts, backend, threads)

    summary = project_annotations(
        human, transcripts, folder / "projected.conllu", ledger=ledger, manifest=manifest
    )
    if summary.failures:
        raise AsrcorefError("; ".join(f"{name}: {why}" for name, why in summary.failures.items()))
    _done("project-annotations", f"{summary.documents} documents found in the recording")
    filtered = filter_corpus(folder / "projected.conllu", corpus, ledger=ledger)
    _done("filter", f"{filtered.sentences} sentences kept, {len(filtered.dropped)} dropped")

    projected = list(read_corefud(corpus))
    try:
        parser = Parser("small", threads=threads)
    except MissingExtraError as error:
        _done("reparse, move-heads", f"skipped, so the trees are placeholders. {error}")
    else:
        projected = [parser.parse(document) for document in projected]
        _done("reparse", "with the small Stanza model")
        projected = [move_heads(document) for document in projected]
        _done("move-heads", "with udapi")
        write_corefud(projected, corpus)

    splits = write_splits(corpus, splits_from_manifest(manifest), folder / "splits")
    _done("split", ", ".join(f"{len(documents)} in {split}" for split, documents in splits.items()))
    problems = validate(folder / "splits")
    _done("validate", f"{len(problems)} problems")
    counts = statistics(projected)
    _done("stats", f"{counts.words} words, {counts.entities} entities, {counts.mentions} mentions")
    return DemoResult(
        list(read_corefud(human)), projected, list(read_ledger(ledger)), summary, problems, corpus
    )


def _claim(folder: Path) -> None:
    """The demo's files have common names, so it replaces them only in a folder that it has used before."""
    marker = folder / "CREDITS.md"
    credits = (SAMPLE / marker.name).read_bytes()
    is_ours = marker.is_file() and marker.read_bytes().splitlines()[:1] == credits.splitlines()[:1]
    names = (
        *_INPUTS,
        marker.name,
        "transcripts",
        "splits",
        "ledger.tsv",
        "projected.conllu",
        "corpus.conllu",
    )
    if not is_ours and (taken := next((name for name in names if (folder / name).exists()), None)):
        raise InputError(folder / taken, "the demo would replace it. Give -o a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    marker.write_bytes(credits)


def _transcribe(audio: Path, folder: Path, backend: str, threads: int | None) -> None:
    try:
        transcriber = Transcriber(MODEL, backend=backend, threads=threads)
        log.info("Running %s. The first run downloads 290 MB.", MODEL)
        (result,) = transcribe_files([audio], folder, transcriber, force=True)
    except (MissingExtraError, ModelError) as error:
        _done("transcribe", f"skipped, so the transcript is the one that ships with asrcoref. {error}")
        folder.mkdir(exist_ok=True)
        shutil.copyfile(SAMPLE / "interview.json", folder / "interview.json")
        return
    if result.status == "failed":
        raise AsrcorefError(result.message)
    _done("transcribe", f"{audio.name} with {MODEL}, through {backend}")


def _done(stage: str, outcome: str) -> None:
    log.info("%-20s %s", stage, outcome)
