"""Write a release: a folder and an archive whose bytes depend on nothing but their content."""

import shutil
import zipfile
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from asrcoref.core.errors import InputError
from asrcoref.core.version import __version__
from asrcoref.corpus.status import WORD_ERRORS_KEY, with_language
from asrcoref.corpus.validation.validator import validate_files
from asrcoref.files.plain import concatenate, file_digest, write_whole
from asrcoref.formats.corpora import eaf, format_named
from asrcoref.formats.corpora.corefud.reader import read_corefud
from asrcoref.formats.corpora.exports import export
from asrcoref.formats.registry import CorpusFormat
from asrcoref.projection.ledger import LedgerRow, read_ledger
from asrcoref.release.card import data_card
from asrcoref.release.findings import Findings
from asrcoref.release.metadata import citation_file, front_matter
from asrcoref.release.objections import objections
from asrcoref.release.reading import check_files, open_release
from asrcoref.release.record import (
    CARD,
    CHECKSUMS,
    CITATION,
    FORMATS,
    LEDGER,
    LICENCE,
    RECORD,
    ReleaseError,
    ReleaseRecord,
    VersionTakenError,
    archive_of,
    read_record,
)
from asrcoref.release.settings import ReleaseSettings


class Part(NamedTuple):
    """A valid document. Its files may be its own, or hold its neighbours too."""

    found: Findings
    text: Path
    ledger: Path | None


def write_release(
    settings: ReleaseSettings, record: ReleaseRecord, parts: Sequence[Part], *, may_exist: bool = False
) -> Path:
    """`parts` go with the record's documents. With `may_exist`, a version of the same corpus is done."""
    objection = next(objections(settings, record, [part.found for part in parts]), None)
    exists = settings.is_released(record.language)
    # A version that is there already may have been made before one of today's rules.
    if objection and not (exists and may_exist and record.documents):
        raise ReleaseError(objection)
    target = settings.path(record.language)
    archive, draft = archive_of(target), settings.folder / f".{target.name}.part"
    settings.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(settings.folder / ".lock"):
        if target.exists() and not may_exist:
            raise _taken(target, settings, record, objection)
        shutil.rmtree(draft, ignore_errors=True)
        try:
            dataset = draft / target.name / record.about.dataset(record.language)
            _fill(dataset, record, parts, settings.formats)
            for earlier in (path for path in (target, archive) if path.exists()):
                if not _take_over(earlier, dataset, record):
                    raise _taken(earlier, settings, record, objection)
            if not archive.exists():
                _pack(dataset, draft / archive.name)
                (draft / archive.name).rename(archive)
            if not target.exists():
                dataset.parent.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return target


def _join_texts(parts: Mapping[str, Part], path: Path, language: str) -> None:
    """The record has every document's word errors, so the note that some of them carry is left behind."""
    note = f"# {WORD_ERRORS_KEY} = ".encode()
    with write_whole(path) as file:
        for text in dict.fromkeys(part.text for part in parts.values()):
            with text.open("rb") as source:
                file.buffer.writelines(line for line in source if not line.startswith(note))
    _check_joins({name: part.found for name, part in parts.items()}, path, language)


def _check_joins(documents: Mapping[str, Findings], path: Path, language: str) -> None:
    """Each document is valid alone, so their file is read only if they could spoil one another."""
    owners: dict[tuple[str, str], str] = {}
    for document, found in documents.items():
        for kind, name in ((kind, name) for kind, names in found.ids.items() for name in names):
            if (owner := owners.setdefault((kind, name), document)) != document:
                raise ReleaseError(
                    f"the {kind} id {name} is in both {owner} and {document}. Rename one in its source."
                )
    are_alike = len({found.conventions for found in documents.values()}) == 1
    if are_alike and not any(found.sways_others for found in documents.values()):
        return
    if errors := [p for p in validate_files({path: path.name}, language) if p.severity == "error"]:
        raise ReleaseError(
            f"no release is written, for it fails `verify`: {errors[0]}. "
            "Mend that in the files that it is made from."
        )


def _take_over(earlier: Path, dataset: Path, record: ReleaseRecord) -> bool:
    """Whether an existing folder or archive holds the same corpus, on the same terms.

    Its card and its record then stand, whichever asrcoref wrote them, so they replace those of the draft.
    """
    try:
        with open_release(earlier) as found:
            if any(check_files(found)) or _terms(read_record(found / RECORD)) != _terms(record):
                return False
            if _corpus_files(found) != _corpus_files(dataset) or _fates(found) != _fates(dataset):
                return False
            for file in dataset.iterdir():
                file.unlink()
            shutil.copytree(found, dataset, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
    except InputError:
        return False
    return True


def _terms(record: ReleaseRecord) -> object:
    """What it says of itself, and what it admits to lacking."""
    return record.about, set(record.left_out), {own.id for own in record.documents if own.stale_corrections}


def _corpus_files(dataset: Path) -> dict[str, str | None]:
    """Of a further format only the names count, for its files follow from the CorefUD ones."""
    digests = _digests(dataset)
    digests.pop(CITATION, None)  # The first format has none.
    return {name: own if name.endswith(".conllu") else None for name, own in digests.items()}


def _fates(dataset: Path) -> list[LedgerRow]:
    """The ledger without its confidences, which a later asrcoref may estimate otherwise."""
    rows = read_ledger(dataset / LEDGER) if (dataset / LEDGER).exists() else ()
    return [replace(row, confidence=0.0) for row in rows]


def _taken(
    path: Path, settings: ReleaseSettings, record: ReleaseRecord, objection: str | None
) -> ReleaseError:
    cause = ""
    with suppress(InputError), open_release(path) as found:
        theirs = read_record(found / RECORD)
        if (maker := theirs.provenance.get("asrcoref", __version__)) != __version__:
            cause = f" It was made by asrcoref {maker}, which projected otherwise." * (
                theirs.about == record.about
            )
    taken = f"{path} exists, and a version is never overwritten.{cause}"
    if objection:
        return ReleaseError(f"{taken} Nor can a new one be made yet: {objection}")
    free = settings.latest(record.language).raised().version
    return VersionTakenError(f'{taken} Choose a new version: set release.version, or --version, to "{free}".')


def _fill(dataset: Path, record: ReleaseRecord, parts: Sequence[Part], formats: Sequence[str]) -> None:
    dataset.mkdir(parents=True)
    splits: dict[str, dict[str, Part]] = {}
    for document, part in zip(record.documents, parts, strict=True):
        splits.setdefault(document.split, {})[document.id] = part
    for split, own in splits.items():
        _join_texts(own, dataset / record.file_name(split), record.language)
    if ledgers := dict.fromkeys(part.ledger for part in parts if part.ledger):
        concatenate(ledgers, dataset / LEDGER, has_header=True)
    if formats:
        exported = {name: _export(dataset, record, format_named(name, "write")) for name in formats}
        record = record.model_copy(update={"provenance": record.provenance | {FORMATS: exported}})
    _write(dataset / RECORD, record.model_dump_json(indent=1))
    _write(dataset / CARD, front_matter(record) + data_card(record))
    _write(dataset / CITATION, citation_file(record))
    if record.about.licence:
        _write(dataset / LICENCE, record.about.licence)
    _write(dataset / CHECKSUMS, "\n".join(f"{digest}  {name}" for name, digest in _digests(dataset).items()))


def _export(dataset: Path, record: ReleaseRecord, chosen: CorpusFormat) -> dict[str, Any]:
    """Each split in a further format, beside its CorefUD file."""
    files, losses = list[Path](), Counter[str]()
    for split in record.splits():
        source, stem = dataset / record.file_name(split), record.file_stem(split)
        output = dataset if chosen is eaf.FORMAT else dataset / (stem + chosen.suffixes[0])
        written, lost = export(
            (with_language(own, record.language) for own in read_corefud(source)), output, chosen, f"{stem}-"
        )
        files, losses = files + written, losses + Counter(lost)
    return {"files": [file.name for file in files], "not_held": dict(losses)}


def _write(path: Path, text: str) -> None:
    with write_whole(path) as file:
        file.write(text.strip() + "\n")


def _digests(dataset: Path) -> dict[str, str]:
    return {file.name: file_digest(file) for file in sorted(dataset.glob("[!.]*")) if file.is_file()}


def _pack(dataset: Path, path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(dataset.iterdir()):
            # A bare ZipInfo is dated 1980. The system and the mode would otherwise be this machine's.
            member = zipfile.ZipInfo(f"{dataset.name}/{file.name}")
            member.compress_type, member.create_system = zipfile.ZIP_DEFLATED, 3
            member.external_attr, member.file_size = 0o100644 << 16, file.stat().st_size
            with file.open("rb") as source, archive.open(member, "w") as packed:
                shutil.copyfileobj(source, packed)
