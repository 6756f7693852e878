"""From the files of a run to its report, and to the documents that a reviewer works on."""

import logging
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from asrcoref.corpus.splits import named_documents
from asrcoref.document import Document
from asrcoref.errors import InputError, StrPath
from asrcoref.formats.files import refuse_overwriting
from asrcoref.formats.suffixes import AUDIO_SUFFIXES
from asrcoref.memory import without_garbage_collection
from asrcoref.pipeline.catalogue import Catalogue
from asrcoref.projection.ledger import LedgerRow, read_ledger
from asrcoref.review.desk import Desk
from asrcoref.review.habits import Habits
from asrcoref.review.ledger import Entry, entries_of
from asrcoref.review.report import report_section, write_report

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunFiles:
    """A projected corpus, and what else is known of it."""

    corpus: Path
    human: Sequence[Path] = ()
    ledger: Path | None = None
    corrections: Path | None = None
    audio: Path | None = None
    language: str = "fr"
    manifest: Path | None = None
    patterns: Path | None = None
    """With the manifest, a recipe's way to tell which recording is whose."""

    @classmethod
    def of_recipe(cls, path: Path, work: Path | None, is_corrected: bool) -> "RunFiles":
        """The files that a run has left: those after every stage, or those that corrections start from."""
        from asrcoref.pipeline.recipe import read_recipe, work_folder

        recipe = read_recipe(path)
        folder = work_folder(recipe, path, work)
        names = ("corpus.conllu", "ledger.tsv") if is_corrected else ("silver.conllu", "silver-ledger.tsv")
        corpus, ledger = (folder / name for name in names)
        if not corpus.is_file():
            raise InputError(corpus, f"no such file. Run `asrcoref run {path}` first, or give --work.")
        corrections = recipe.corrections.folder if recipe.corrections else None
        source = recipe.source
        pairing = (source.manifest, source.patterns) if source.audio else (None, None)
        return cls(corpus, source.human, ledger, corrections, source.audio, recipe.language, *pairing)

    def alone(self) -> "RunFiles":
        """Only the corpus and its corrections, for work that needs no queue."""
        return RunFiles(self.corpus, corrections=self.corrections, language=self.language)

    @property
    def inputs(self) -> list[Path | None]:
        return [self.corpus, *self.human, self.ledger]


def ledger_by_document(
    path: StrPath | None, wanted: Callable[[str], bool] = bool
) -> dict[str, list[LedgerRow]]:
    rows: dict[str, list[LedgerRow]] = {}
    for row in read_ledger(path) if path else ():
        if wanted(name := unicodedata.normalize("NFC", row.document)):
            rows.setdefault(name, []).append(row)
    return rows


def report(
    corpus: StrPath,
    human: StrPath | Sequence[StrPath],
    ledger: StrPath,
    output: StrPath,
    *,
    title: str | None = None,
    language: str = "fr",
) -> None:
    """Write the report of a projected corpus, from its human source and its ledger."""
    sources = [human] if isinstance(human, str | PathLike) else human
    refuse_overwriting([output], [corpus, *sources, ledger])
    rows = ledger_by_document(ledger)

    def sections() -> Iterator[dict[str, Any]]:
        # The two files are usually in one order, and then only one document waits here.
        projected, waiting = named_documents(corpus), dict[str, Document]()
        for name, source in (pair for path in sources for pair in named_documents(path, nfc=True)):
            own = rows.pop(name, [])
            while name not in waiting and (pair := next(projected, None)):
                waiting[pair[0]] = pair[1]
                if own and not any(row.target_sentence for row in own):
                    break
            document = waiting.pop(name, None)
            if document or own:
                _checked(ledger, own, source, document)
                yield report_section(source, document, own, language)
        if stray := next(chain(waiting, (name for name, _ in projected)), None):
            raise InputError(corpus, f"its document {stray} has no human source. Check --human.")

    write_report(sections(), output, title or Path(corpus).stem)


def _checked(
    path: StrPath, rows: Sequence[LedgerRow], human: Document | None, projected: Document | None
) -> list[Entry]:
    """A ledger of another run, or of another stage, would put every doubt and fate on the wrong words."""
    entries = entries_of(rows, human, projected)
    if human and (len(rows) != len(list(human.mentions())) or not all(entry.source for entry in entries)):
        raise InputError(path, f"its rows for {human.id} are not that document's mentions. Check --human.")
    if row := next((row for row, _, target in entries if row.target_span and not target), None):
        raise InputError(
            path,
            f"it has “{row.target_text}” in {row.target_sentence}, and the corpus has no such mention. "
            "Give the ledger that was written with that file.",
        )
    return entries


@without_garbage_collection()
def open_desks(files: RunFiles, patterns: Sequence[str] = ()) -> list[Desk]:
    """The documents whose ids match any of the patterns, or all of them."""
    if files.corrections is None:
        remedy = "Give --corrections a folder, or give the recipe a [corrections] section"
        raise InputError(files.corpus, f"its corrections have nowhere to go. {remedy}.")
    if files.corrections.exists() and not files.corrections.is_dir():
        raise InputError(files.corrections, "is not a folder. Name a folder for the corrections.")
    patterns = [unicodedata.normalize("NFC", pattern) for pattern in patterns]

    def matches(name: str, pattern: str) -> bool:
        return name == pattern or fnmatchcase(name, pattern)

    def is_wanted(name: str) -> bool:
        return not patterns or any(matches(name, pattern) for pattern in patterns)

    silver = {name: document for name, document in named_documents(files.corpus) if is_wanted(name)}
    if unknown := next((p for p in patterns if not any(matches(name, p) for name in silver)), None):
        raise InputError(files.corpus, f"it has no document '{unknown}'. Check the id.")
    if not silver:
        raise InputError(files.corpus, "it holds no sentence. Give a CorefUD file.")
    human = {n: d for path in files.human for n, d in named_documents(path, nfc=True) if n in silver}
    rows = ledger_by_document(files.ledger, silver.__contains__)
    desks, habits = [], Habits(human.values())
    for name, document in silver.items():
        if files.human and name not in human:
            raise InputError(files.corpus, f"its document {name} has no human source. Check --human.")
        source = human.get(name)
        entries = _checked(files.ledger, rows.get(name, ()), source, document) if files.ledger else []
        desks.append(Desk(document, files.corrections, files.language, source, entries, habits))
    _find_audio(desks, files)
    return desks


def _find_audio(desks: Sequence[Desk], files: RunFiles) -> None:
    """A document with no recording can still be reviewed, so that is only a warning."""
    if not files.audio:
        return
    if not files.audio.exists():
        raise InputError(files.audio, "no such file or folder. Check the path.")
    catalogue = Catalogue(files.audio, AUDIO_SUFFIXES, manifest=files.manifest, patterns=files.patterns)
    silent = []
    for desk in desks:
        recording = None if files.manifest or files.patterns else desk.silver.sentences[0].get("recording")
        try:
            desk.audio = catalogue.find(recording or desk.name).file
        except InputError:
            silent.append(desk.name)
    if silent:
        log.warning(
            "%s has no recording for %d of the documents: %s.",
            files.audio,
            len(silent),
            ", ".join(silent[:5]),
        )
