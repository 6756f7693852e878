"""What a worker does. Each stage writes its files into a folder of the store, and returns its facts."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any, TypeVar

from asrcoref.alignment.recording import Recording
from asrcoref.alignment.wer import error_rates
from asrcoref.asr.transcriber import Transcriber
from asrcoref.corpus.statistics import statistics
from asrcoref.corpus.status import HUMAN, TRANSCRIPT_KEY, is_gold, with_status
from asrcoref.corpus.strict import standardise, with_prefix
from asrcoref.document import Document
from asrcoref.errors import InputError, MismatchError
from asrcoref.formats.chains import write_chains
from asrcoref.formats.corefud_index import Slice
from asrcoref.formats.corefud_reader import read_corefud
from asrcoref.formats.corefud_writer import write_corefud
from asrcoref.formats.files import write_whole
from asrcoref.formats.transcripts import read_transcript
from asrcoref.formats.transcripts.whisper_json import write_transcript
from asrcoref.languages import get_language
from asrcoref.memory import without_garbage_collection
from asrcoref.pipeline.filtering import filter_corpus
from asrcoref.pipeline.pairing import Pairing
from asrcoref.pipeline.projecting import checked_alignment, refusal
from asrcoref.pipeline.store import CHAINS, IDS, LEDGER, SECTION, TEXT, TRANSCRIPT, Facts, Stored, key_of
from asrcoref.projection.ledger import Fate, LedgerRow, dropped, ledger_writer, read_ledger
from asrcoref.projection.plain import plain_document
from asrcoref.projection.project import Policy, project_aligned, refused
from asrcoref.resolvers.resolver import Resolver
from asrcoref.review import corrections as reviewed
from asrcoref.review.report import report_section
from asrcoref.runtime import claim_device
from asrcoref.syntax.heads import move_heads
from asrcoref.syntax.parser import Parser
from asrcoref.syntax.trees import with_deps
from asrcoref.validation import validator
from asrcoref.validation.coreference import check_links, check_mentions

log = logging.getLogger(__name__)

Conventions = dict[str, Any]
M = TypeVar("M")
# torch's sums depend on its threads, and a release must not depend on the number of jobs.
ONE_THREAD = {"threads": 1}

models: dict[Callable[..., Any], tuple[dict[str, Any], Any]] = {}
"""This process's one model of each kind, with the options that it was made with."""


def _model(kind: Callable[..., M], **options: Any) -> M:
    if models.get(kind, (None,))[0] != options:
        models.pop(kind, None)
        device = claim_device(options["device"])
        log.info("Loading %s on %s, with %d threads.", options["model"], device, options["threads"])
        models[kind] = options, kind(**options | {"device": device})
    model: M = models[kind][1]
    return model


def transcribe(
    folder: Path, audio: Stored, model: str, align_model: str | None, paths: dict[str, Any], **options: Any
) -> Facts:
    """`model` and `align_model` are in the key by name or content; `paths` says where they are."""
    transcript = _model(Transcriber, reproducible=True, **options, **paths).transcribe(audio.path)
    # The same audio may come under another name.
    made = {name: value for name, value in transcript.provenance.items() if name != "audio"}
    write_transcript(replace(transcript, provenance=made), folder / TRANSCRIPT)
    return made


@without_garbage_collection()
def project(
    folder: Path,
    document: Slice,
    name: str,
    conventions: Conventions,
    transcript: Stored | None,
    suffix: str | None,
    recording: str | None,
    times: tuple[float | None, float | None],
    language: str,
    policy: str,
    min_match: float,
    drop_unmatched: bool,
) -> Facts:
    """Project and filter. A document that is refused still gets its ledger, and a `reason`."""
    source = with_prefix(document.read(), conventions["prefix"])
    if transcript is None or recording is None:
        return _refuse(folder, source, "no-transcript", "")
    try:
        heard = Recording(replace(read_transcript(transcript.path), name=recording), language)
        alignment = checked_alignment(source, Pairing(heard, *times), min_match)
    except (InputError, MismatchError) as error:
        return _refuse(folder, source, refusal(error), str(error))
    profile = get_language(language)
    projection = project_aligned(source, alignment, profile, recording, Policy(policy), drop_unmatched)
    fates, kept = _write_ledger(projection.ledger, folder), len(projection.document.sentences)
    write_corefud([projected := _conformed(projection.document, conventions)], folder / TEXT)
    if any(problem.severity == "error" for problem in (*check_mentions(projected), *check_links(projected))):
        unfiltered = (folder / TEXT).rename(folder / "unfiltered")
        kept = filter_corpus(unfiltered, folder / TEXT, ledger=folder / LEDGER).sentences
        fates = Counter(row.fate for row in read_ledger(folder / LEDGER))
    facts = {"fates": fates}
    if not kept:
        return facts | {
            "reason": "no-sentence-left",
            "failure": "all its sentences were dropped. The ledger says why.",
        }
    raw, normalised = map(astuple, error_rates(source, alignment, profile))
    return facts | {"word_errors": raw, "normalised_word_errors": normalised}


def _refuse(folder: Path, source: Document, reason: str, failure: str) -> Facts:
    return {"fates": _write_ledger(refused(source, reason), folder), "reason": reason, "failure": failure}


def correct(folder: Path, document: Stored, ledger: Stored, corrections: Stored, language: str) -> Facts:
    result = reviewed.correct(_read(document), corrections.path, language, list(read_ledger(ledger.path)))
    write_corefud([result.document], folder / TEXT)
    for link in result.removed_links:
        log.warning("%s: %s is removed, for it lost an end.", result.document.id, link)
    return {"fates": _write_ledger(result.ledger, folder), "applied": result.applied, "stale": result.stale}


def reparse(folder: Path, document: Stored, model: object, path: str, **options: Any) -> Facts:
    """Parse, and move the heads."""
    parser = _model(Parser, model=path, **options | ONE_THREAD)
    write_corefud([move_heads(parser.parse(_read(document)))], folder / TEXT)
    return {}


def tokenise(folder: Path, transcript: Stored, suffix: str, recording: str, language: str) -> Facts:
    document = plain_document(replace(read_transcript(transcript.path), name=recording), language)
    write_corefud([document], folder / TEXT)
    return {} if document.sentences else {"reason": "no-speech"}


def predict(folder: Path, document: Stored, model: object, path: str, **options: Any) -> Facts:
    resolved = _model(Resolver, model=path, **options | ONE_THREAD).resolve(_read(document))
    # Unique in any file that it joins, whatever else is there.
    resolved = with_prefix(resolved, f"d{key_of(resolved.id)[:10]}.")
    write_corefud([resolved], folder / TEXT)
    write_chains([resolved], folder / CHAINS)
    return {}


def adopt(
    folder: Path, document: Slice, name: str, conventions: Conventions, gold: bool, human: bool
) -> Facts:
    """Bring in a document that needs no projection: a ready one, or one of the human subset."""
    adopted = _conformed(standardise(with_prefix(document.read(), conventions["prefix"])), conventions)
    if human:
        first, *rest = adopted.sentences
        adopted = replace(adopted, sentences=(first.with_comment(TRANSCRIPT_KEY, HUMAN), *rest))
    write_corefud([with_status(adopted, gold or is_gold(adopted))], folder / TEXT)
    return {}


@without_garbage_collection()
def validate(folder: Path, document: Stored, language: str) -> Facts:
    checked = _read(document)
    problems = validator.validate(document.path, language=language)
    ids = {"entity": list(checked.entities()), "sentence": [sentence.id for sentence in checked.sentences]}
    _write_json(ids, folder / IDS)
    return {
        "errors": [(p.line, f"{p.code}: {p.message}") for p in problems if p.severity == "error"],
        "statistics": asdict(statistics([checked])),
        "gold": is_gold(checked),
        "recording": checked.sentences[0].get("recording"),
    }


def withdraw(folder: Path, ledger: Stored) -> Facts:
    """The ledger of a document that was projected, and then failed."""
    rows = (
        row if row.fate == Fate.DROPPED else dropped(row, "document-failed")
        for row in read_ledger(ledger.path)
    )
    return {"fates": _write_ledger(rows, folder)}


@without_garbage_collection()
def report(
    folder: Path, human: Slice, name: str, prefix: str, document: Stored | None, ledger: Stored, language: str
) -> Facts:
    source, rows = with_prefix(human.read(), prefix), list(read_ledger(ledger.path))
    _write_json(
        report_section(source, _read(document) if document else None, rows, language), folder / SECTION
    )
    return {}


def _conformed(document: Document, conventions: Conventions) -> Document:
    sentences = tuple(map(with_deps, document.sentences)) if conventions["fill_deps"] else document.sentences
    return Document(document.id, sentences, tuple(conventions["fields"]))


def _read(document: Stored) -> Document:
    return next(read_corefud(document.path))


def _write_ledger(rows: Iterable[LedgerRow], folder: Path) -> Counter[str]:
    fates: Counter[str] = Counter()
    with write_whole(folder / LEDGER) as file:
        record = ledger_writer(file)
        for row in rows:
            record(row)
            fates[row.fate] += 1
    return fates


def _write_json(value: object, path: Path) -> None:
    with write_whole(path) as file:
        file.write(json.dumps(value))
