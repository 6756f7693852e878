"""Release split files that were made with the separate commands."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import astuple
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from asrcoref.alignment.aligner import align_document
from asrcoref.alignment.recording import Recording
from asrcoref.alignment.wer import error_rates
from asrcoref.corpus.splits import UNASSIGNED, named_documents, split_in_name
from asrcoref.corpus.statistics import statistics
from asrcoref.corpus.status import is_gold, is_human, with_status
from asrcoref.document import Document
from asrcoref.errors import AsrcorefError, InputError
from asrcoref.formats.corefud_index import index_corefud
from asrcoref.formats.corefud_reader import survey
from asrcoref.formats.corefud_writer import CorefudWriter
from asrcoref.formats.files import file_digest, write_whole
from asrcoref.projection.ledger import ledger_writer, read_ledger
from asrcoref.release.record import HUMAN_SUFFIX, About, DocumentRecord, ReleaseError, ReleaseRecord
from asrcoref.release.writing import write_release
from asrcoref.transcript import Transcript
from asrcoref.validation.validator import find_conllu, validate
from asrcoref.version import __version__


def release_files(
    paths: Sequence[Path],
    folder: Path,
    about: About,
    language: str,
    ledger: Path | None,
    human: Sequence[Path],
    gold: Collection[str],
) -> Path:
    """Each file is a split, named by the `train`, `dev` or `test` in its name. `human` gives the WER."""
    files = _by_split(find_conllu(paths))
    if unknown := set(gold) - set(files):
        raise AsrcorefError(f"--gold: there is no split '{min(unknown)}'. Choose among {', '.join(files)}.")
    if errors := [p for p in validate(files.values(), language=language) if p.severity == "error"]:
        raise ReleaseError(
            f"the data is not valid: {errors[0]}. `asrcoref validate` lists all {len(errors):,} errors."
        )
    for file in human:
        survey(file)
    sources = {text.id: text for file in human for text, _ in index_corefud(file)}
    documents = []
    with TemporaryDirectory() as scratch:
        for split, file in files.items():
            with write_whole(Path(scratch, split + ".conllu")) as copy:
                writer = CorefudWriter(copy)
                for name, document in named_documents(file):
                    writer.write(document := with_status(document, split in gold or is_gold(document)))
                    source = sources[name].read() if name in sources and not is_human(document) else None
                    documents.append(_describe(document, split, source, language))
        ledgers = [_copy_ledger(ledger, documents, Path(scratch, "ledger"))] if ledger else []
        provenance = {"asrcoref": __version__, "inputs_sha256": {s: file_digest(f) for s, f in files.items()}}
        record = ReleaseRecord(about=about, language=language, provenance=provenance, documents=documents)
        return write_release(folder, record, {s: [Path(scratch, s + ".conllu")] for s in files}, ledgers)


def _by_split(files: Sequence[Path]) -> dict[str, Path]:
    splits: dict[str, Path] = {}
    for file in files:
        split = (
            split_in_name(file) or file.stem.removesuffix(HUMAN_SUFFIX)
        ) + HUMAN_SUFFIX * file.stem.endswith(HUMAN_SUFFIX)
        if split == UNASSIGNED:
            raise ReleaseError(
                f"{file} holds documents that are in no split. Assign them, or remove the file."
            )
        if not split.replace("-", "").replace("_", "").replace(".", "").isalnum() or not split[0].isalnum():
            raise InputError(file, f"'{split}' cannot name a split. Rename the file, as in train.conllu.")
        if (other := splits.setdefault(split, file)) != file:
            raise InputError(file, f"{other} is the split {split} too. Join the files, or rename one.")
    return splits


def _describe(document: Document, split: str, source: Document | None, language: str) -> DocumentRecord:
    rates: dict[str, Any] = {}
    if source:
        heard = Recording(Transcript.from_text("\n".join(s.text for s in document.sentences)), language)
        found = error_rates(source, align_document(source, heard), heard.language)
        rates = dict(zip(("word_errors", "normalised_word_errors"), map(astuple, found), strict=True))
    return DocumentRecord(
        id=document.id or "",
        split=split,
        origin="human" if is_human(document) else "projected",
        recording=document.sentences[0].get("recording"),
        gold=is_gold(document),
        statistics=statistics([document]),
        **rates,
    )


def _copy_ledger(ledger: Path, documents: Sequence[DocumentRecord], path: Path) -> Path:
    """Keep the rows of the released documents, and add up their fates."""
    released = {document.id: document for document in documents if document.origin != "human"}
    fates: dict[str, Counter[str]] = defaultdict(Counter)
    with write_whole(path) as file:
        record = ledger_writer(file)
        for row in (row for row in read_ledger(ledger) if row.document in released):
            record(row)
            fates[row.document][row.fate] += 1
    if not fates:
        raise InputError(ledger, "it names none of the documents. Give the ledger of their projection.")
    for name, counts in fates.items():
        released[name].fates = dict(counts)
    return path
