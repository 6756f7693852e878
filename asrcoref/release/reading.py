"""Open a release, as a folder or as its archive, and check it."""

import re
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from asrcoref.core.errors import InputError, Problem, StrPath, first_line
from asrcoref.corpus.recordings import nfc
from asrcoref.corpus.statistics import statistics
from asrcoref.corpus.status import is_gold
from asrcoref.corpus.validation.validator import validate_files
from asrcoref.files.plain import as_path, file_digest, read_lines
from asrcoref.formats.corpora.corefud.reader import read_corefud
from asrcoref.projection.ledger import LedgerRow, ledger_by_document
from asrcoref.release.accounts import ledger_fault
from asrcoref.release.record import CARD, CHECKSUMS, LEDGER, RECORD, ReleaseRecord, read_record

MAX_UNPACKED_BYTES = 20 * 10**9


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
        problems = list(check_release(folder))
        inside = Path(path, folder.name) if Path(path).is_file() else folder
        return [replace(problem, file=str(inside / Path(problem.file).name)) for problem in problems]


def check_release(folder: Path, *, are_valid_apart: bool = False) -> Iterator[Problem]:
    """`are_valid_apart` says that each document has just passed validation alone."""
    damaged = list(check_files(folder))
    yield from damaged
    if not (folder / RECORD).exists():
        return
    try:
        record = read_record(folder / RECORD)
    except InputError as error:
        if not any(problem.file == RECORD for problem in damaged):
            raise
        yield Problem(error.line or 1, "unreadable-file", error.message, file=RECORD)
        return
    files = {split: folder / record.file_name(split) for split in record.splits()}
    reported = {problem.file for problem in damaged}
    for file in (file for file in files.values() if not file.exists() and file.name not in reported):
        yield Problem(1, "missing-file", f"{RECORD} names it, and it is not here", file=file.name)
    files = {split: file for split, file in files.items() if file.is_file()}
    names = {file: str(file) for file in files.values()}
    problems = validate_files(names, record.language, are_valid_apart=are_valid_apart)
    errors = [problem for problem in problems if problem.severity == "error"]
    yield from errors
    try:
        ledger = ledger_by_document(folder / LEDGER) if (folder / LEDGER).is_file() else None
    except InputError as error:
        ledger = None
        yield Problem(error.line or 1, "unreadable-file", error.message, file=LEDGER)
    if not errors:
        for split, file in files.items():
            yield from _check_documents(file, split, record, ledger)
    for recording, splits in record.shared_recordings().items():
        yield Problem(1, "shared-recording", f"{recording} is in {' and '.join(splits)}", "warning", RECORD)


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
    file: Path, split: str, record: ReleaseRecord, ledger: Mapping[str, Sequence[LedgerRow]] | None
) -> Iterator[Problem]:
    expected = {document.id: document for document in record.splits()[split]}
    for document in read_corefud(file):
        line, said = document.sentences[0].lines.start, expected.pop(document.id or "", None)
        if said is None:
            yield Problem(line, "unlisted-document", f"{RECORD} does not list {document.id}", file=file.name)
        elif (said.statistics, said.gold) != (statistics([document]), is_gold(document)):
            message = f"the counts or the gold mark of {document.id} are not those in {RECORD}"
            yield Problem(line, "record-mismatch", message, file=file.name)
        elif ledger is not None and said.origin != "human":
            rows = ledger.get(nfc(said.id), ())
            if rows and (fault := ledger_fault(rows, document)):
                yield Problem(1, "ledger-mismatch", f"it does not describe {said.id}: {fault}", file=LEDGER)
            elif Counter(row.fate.value for row in rows) != Counter(said.fates):
                message = f"its fates for {said.id} are not those in {RECORD}"
                yield Problem(1, "ledger-mismatch", message, file=LEDGER)
    for name in expected:
        yield Problem(1, "missing-document", f"{RECORD} lists {name}, which is not here", file=file.name)
