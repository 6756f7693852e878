"""Open a release, as a folder or as its archive, and check it."""

import re
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

from asrcoref.core.document import Document
from asrcoref.core.errors import InputError, Problem, StrPath, first_line
from asrcoref.corpus.leaks import find_leaks
from asrcoref.corpus.recordings import nfc
from asrcoref.corpus.splits import sides
from asrcoref.corpus.status import is_human
from asrcoref.corpus.validation.validator import validate_files
from asrcoref.files.plain import as_path, file_digest, read_lines
from asrcoref.projection.ledger import ledger_by_document
from asrcoref.release.findings import Findings, examine
from asrcoref.release.record import CARD, CHECKSUMS, LEDGER, RECORD, DocumentRecord, read_record

MAX_UNPACKED_BYTES = 20 * 10**9
_Seen = tuple[str, int, Findings]
"""A document's id and first line, and what was found in it."""


@contextmanager
def open_release(path: StrPath) -> Iterator[Path]:
    """The folder that holds the splits."""
    if not as_path(path).is_file():
        yield _dataset(Path(path), path)
        return
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise InputError(
                        path, "it unpacks to over 20 GB. Unpack it yourself, and name the folder."
                    )
                archive.extractall(scratch)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(path, f"not a whole zip archive ({first_line(error)}). Get it again.") from None
        yield _dataset(Path(scratch), path)


def _dataset(folder: Path, name: StrPath) -> Path:
    if not folder.exists():
        raise InputError(name, "no such folder. Check the path.")
    for depth in ("", "*/", "*/*/"):
        found = sorted(
            {file.parent for marker in (RECORD, CHECKSUMS) for file in folder.glob(depth + marker)}
        )
        if len(found) > 1:
            raise InputError(name, f"it holds several releases. Name one, such as {found[-1]}.")
        if found:
            return found[0]
    raise InputError(
        name, f"not a release, for it has no {RECORD}. Name a folder or an archive that `release` wrote."
    )


def verify_release(path: StrPath) -> list[Problem]:
    """Every fault of a release: in its checksums, in its data, and in what it says of itself."""
    with open_release(path) as folder:
        problems = list(_check_release(folder))
        inside = Path(path, folder.name) if Path(path).is_file() else folder
        return [replace(problem, file=str(inside / Path(problem.file).name)) for problem in problems]


def _check_release(folder: Path) -> Iterator[Problem]:
    damaged = list(check_files(folder))
    yield from damaged
    if not (folder / RECORD).exists():
        return
    reported = {problem.file for problem in damaged}
    try:
        record = read_record(folder / RECORD)
    except InputError as error:
        if RECORD not in reported:
            raise
        yield Problem(error.line or 1, "unreadable-file", error.message, file=RECORD)
        return
    files = {split: folder / record.file_name(split) for split in record.splits()}
    for file in (file for file in files.values() if not file.exists() and file.name not in reported):
        yield Problem(1, "missing-file", f"{RECORD} names it, and it is not here", file=file.name)
    try:
        ledger = ledger_by_document(folder / LEDGER) if (folder / LEDGER).is_file() else None
    except InputError as error:
        ledger = None
        yield Problem(error.line or 1, "unreadable-file", error.message, file=LEDGER)
    seen: dict[Path, list[_Seen]] = {file: [] for file in files.values() if file.is_file()}

    def see(file: Path, document: Document) -> None:
        name = document.id or ""
        rows = ledger.get(nfc(name), ()) if ledger and not is_human(document) else ()
        seen[file].append((name, document.sentences[0].lines.start, examine(document, rows)))

    problems = validate_files({file: str(file) for file in seen}, record.language, on_document=see)
    yield from (errors := [problem for problem in problems if problem.severity == "error"])
    for split, documents in record.splits().items():
        if not errors and (file := files[split]) in seen:
            yield from _check_documents(file.name, seen[file], documents, has_ledger=ledger is not None)
    if not errors:
        found = ((split, own) for split, file in files.items() for own in seen.get(file, ()))
        prints = sides((split, own.fingerprint(name)) for split, (name, _, own) in found)
        for leak in find_leaks(prints, allow_shared_recordings=True):
            yield Problem(1, f"shared-{leak.kind}", str(leak), file=RECORD)
    # Before it took a setting, the data card alone said so.
    severity: Literal["error", "warning"] = "warning" if record.format_version < 3 else "error"
    for recording, splits in record.shared_recordings().items() if not record.allow_shared_recordings else ():
        yield Problem(1, "shared-recording", f"{recording} is in {' and '.join(splits)}", severity, RECORD)


def check_files(folder: Path) -> Iterator[Problem]:
    """Against their checksums."""
    listed: dict[str, str] = {}
    for line, text in read_lines(folder / CHECKSUMS) if (folder / CHECKSUMS).is_file() else ():
        if match := re.fullmatch(r"([0-9a-f]{64}) [ *]([^/\\]+)", text):
            listed[match[2]] = match[1]
        elif text.strip():
            yield Problem(
                line, "malformed-checksum", "not a SHA-256 digest and a file's name", file=CHECKSUMS
            )
    # File managers leave hidden files behind.
    present = {file.name for file in folder.iterdir() if not file.name.startswith(".")}
    for name in sorted({*listed, *present, RECORD, CARD, CHECKSUMS}):
        if name not in present:
            yield Problem(1, "missing-file", "it belongs to the release, and is not here", file=name)
        elif name not in listed:
            if name != CHECKSUMS and CHECKSUMS in present:
                yield Problem(1, "unlisted-file", f"{CHECKSUMS} does not list it", file=name)
        elif not (folder / name).is_file() or file_digest(folder / name) != listed[name]:
            yield Problem(1, "checksum-mismatch", "it has changed since it was released", file=name)


def _check_documents(
    file: str, seen: Sequence[_Seen], documents: Sequence[DocumentRecord], has_ledger: bool
) -> Iterator[Problem]:
    expected = {document.id: document for document in documents}
    for name, line, found in seen:
        if (said := expected.pop(name, None)) is None:
            yield Problem(line, "unlisted-document", f"{RECORD} does not list {name}", file=file)
        elif (said.statistics, said.gold) != (found.statistics, found.gold):
            message = f"the counts or the gold mark of {name} are not those in {RECORD}"
            yield Problem(line, "record-mismatch", message, file=file)
        elif found.ledger_fault:
            message = f"it does not describe {name}: {found.ledger_fault}"
            yield Problem(1, "ledger-mismatch", message, file=LEDGER)
        elif has_ledger and Counter(found.fates) != Counter(said.fates):
            message = f"its fates for {name} are not those in {RECORD}"
            yield Problem(1, "ledger-mismatch", message, file=LEDGER)
    for name in expected:
        yield Problem(1, "missing-document", f"{RECORD} lists {name}, which is not here", file=file)
