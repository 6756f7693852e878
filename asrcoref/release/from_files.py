"""Release splits that are files or documents, where a recipe releases what it has built."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError, StrPath
from asrcoref.core.version import __version__
from asrcoref.corpus.files import IN_MEMORY, as_file
from asrcoref.corpus.language import language_of
from asrcoref.corpus.links import DANGLING, warn_of_removed_links, without_dangling_links
from asrcoref.corpus.splits import HUMAN_SUFFIX, SPLIT_NAME, UNASSIGNED, split_in_name
from asrcoref.corpus.status import is_gold, is_human, with_status
from asrcoref.corpus.validation.validator import find_conllu, validate_files
from asrcoref.files.plain import as_path, file_digest, write_whole
from asrcoref.formats.corpora import Corpus, corpus_parts
from asrcoref.formats.corpora.corefud.index import index_corefud
from asrcoref.formats.corpora.corefud.reader import named_documents, survey
from asrcoref.formats.corpora.corefud.writer import CorefudWriter
from asrcoref.languages import get_language
from asrcoref.projection.afterwards import error_rates_afterwards
from asrcoref.projection.ledger import Ledger, LedgerRow, ledger_by_document, write_ledger
from asrcoref.release.findings import NOT_BUILT, examine
from asrcoref.release.record import (
    AGREEMENT,
    NOT_IN_WER,
    DocumentRecord,
    ReleaseError,
    ReleaseRecord,
    describe_release,
)
from asrcoref.release.settings import DEFAULT_FOLDER, ReleaseSettings
from asrcoref.release.writing import Part, write_release
from asrcoref.review.agreement.measure import Agreement


def make_release(
    splits: Corpus | Mapping[str, Corpus],
    output: StrPath = DEFAULT_FOLDER,
    *,
    name: str,
    version: str,
    licence: str = "",
    citation: str = "",
    description: str = "",
    ledger: Ledger | None = None,
    human: Corpus = (),
    gold: str | Collection[str] = (),
    formats: str | Collection[str] = (),
    language: str | None = None,
    authors: str | Sequence[str] = (),
    agreement: Agreement | None = None,
    allow_failures: bool = False,
    allow_shared_recordings: bool = False,
) -> Path:
    """Write a release into the folder `output`, and return its path. A version is never overwritten.

    `splits` is a folder or files, each a split that is named by the `train`, `dev` or `test` in its name;
    or a corpus for each name; or documents, which all go to `train`. With `human`, the data card states
    the word error rate. `formats` names those to add beside CorefUD. An author is `Family, Given`, or
    the name of a group. The data card states the `agreement` of the reviewers, if it is given.
    It needs a `licence`, and without `allow_failures`, every document that the ledger says has failed.
    """
    with ExitStack() as stack:
        corpora = splits if isinstance(splits, Mapping) else _by_split(splits)
        files = {split: stack.enter_context(as_file(corpus)) for split, corpus in corpora.items()}
        code, gold = language_of(list(files.values()), language), _listed(gold)
        about = describe_release(
            code,
            name=name,
            version=version,
            licence=licence,
            citation=citation,
            description=description,
            authors=_listed(authors),
        )
        settings = ReleaseSettings.given(
            **dict(about), folder=as_path(output), formats=_listed(formats), allow_failures=allow_failures
        )
        _check(files, corpora, gold, code)
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        copier = _Copier(scratch, ledger_by_document(ledger), stack.enter_context(as_file(human)), code)
        for split, file in files.items():
            copier.copy(file, split, split in gold)
        if ledger:
            copier.copy_ledger(ledger if isinstance(ledger, str | PathLike) else "the ledger")
        _check_measured(copier.documents, has_human=bool(copier.sources))
        digests = {split: file_digest(file) for split, file in files.items()}
        provenance: dict[str, Any] = {"asrcoref": __version__, "inputs_sha256": digests}
        provenance |= {NOT_IN_WER: copier.words_left_out} if copier.words_left_out else {}
        provenance |= {AGREEMENT: agreement.for_a_release()} if agreement else {}
        record = ReleaseRecord(
            about=about,
            language=code,
            provenance=provenance,
            documents=copier.documents,
            left_out=copier.left_out(),
            allow_shared_recordings=allow_shared_recordings,
        )
        return write_release(settings, record, copier.parts)


def _listed(names: str | Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _by_split(corpus: Corpus) -> dict[str, Corpus]:
    parts = list(corpus_parts(corpus))
    documents = [part for part in parts if isinstance(part, Document)]
    splits: dict[str, Corpus] = {"train": documents} if documents else {}
    for file in find_conllu(part for part in parts if not isinstance(part, Document)):
        suffix = HUMAN_SUFFIX * file.stem.endswith(HUMAN_SUFFIX)
        if (split := (split_in_name(file) or file.stem.removesuffix(HUMAN_SUFFIX)) + suffix) in splits:
            other = splits[split] if isinstance(splits[split], Path) else IN_MEMORY
            raise InputError(file, f"{other} is the split {split} too. Join the files, or rename one.")
        splits[split] = file
    return splits


def _check(
    files: Mapping[str, Path], corpora: Mapping[str, Corpus], gold: Collection[str], language: str
) -> None:
    names = {
        files[split]: str(own) if isinstance(own, str | PathLike) else f"<{split}>"
        for split, own in corpora.items()
    }
    for split, file in files.items():
        if split == UNASSIGNED:
            raise ReleaseError(
                f"{names[file]} holds documents that are in no split. Assign them, or remove the file."
            )
        if not SPLIT_NAME.fullmatch(split):
            raise InputError(names[file], f"'{split}' cannot name a split. Rename it, as in train.conllu.")
    if unknown := set(gold) - set(files):
        raise AsrcorefError(f"--gold: there is no split '{min(unknown)}'. Choose among {', '.join(files)}.")
    problems = validate_files(names, language)
    if errors := [p for p in problems if p.severity == "error" and p.code not in DANGLING]:
        raise ReleaseError(
            f"the data is not valid: {errors[0]}. `asrcoref validate` lists all {len(errors):,} errors."
        )


def _check_measured(documents: Sequence[DocumentRecord], has_human: bool) -> None:
    """The card gives each figure for a whole split, so none may rest on a part of it."""
    projected = [own for own in documents if own.origin != "human"]
    if has_human and not any(own.word_errors for own in projected):
        raise ReleaseError("--human has none of the documents. Give the transcripts that were projected.")
    with_fates = {own.split for own in projected if own.fates}
    with_rates = {own.split for own in projected if own.word_errors}
    for own in projected:
        has_no_rows = own.split in with_fates and own.statistics.mentions and not own.fates
        if has_no_rows or (own.split in with_rates and not own.word_errors):
            raise ReleaseError(
                f"{'the ledger' if has_no_rows else '--human'} lacks {own.id}, so the card's figures for "
                f"{own.split} would leave it out. Add it there, or put it in a split of its own."
            )


class _Copier:
    """Copies documents as they are to be released, and describes each by its ledger and its human text."""

    def __init__(
        self, folder: Path, ledger: Mapping[str, Sequence[LedgerRow]], human: Path, language: str
    ) -> None:
        survey(human)
        self.sources = {text.id: text for text, _ in index_corefud(human)}
        self._folder, self._ledger, self._language = folder, ledger, get_language(language)
        self._released: set[str] = set()
        self.words_left_out = 0
        self.documents: list[DocumentRecord] = []
        self.parts: list[Part] = []

    def copy(self, file: Path, split: str, is_vouched_for: bool) -> None:
        copy, ledger = self._folder / f"{split}.conllu", self._folder / "ledger" if self._ledger else None
        with write_whole(copy) as opened:
            writer = CorefudWriter(opened)
            for name, document in named_documents(file):
                language_of(document, self._language.code)
                document, removed = without_dangling_links(document)
                warn_of_removed_links(name, removed)
                writer.write(document := with_status(document, is_vouched_for or is_gold(document)))
                origin = "human" if is_human(document) else "projected"
                rows = () if origin == "human" else self._ledger.get(name, ())
                found = examine(document, rows)
                record = DocumentRecord.of(
                    found, id=document.id, split=split, origin=origin, removed_links=removed
                )
                if origin != "human":
                    self._released.add(name)
                    self._measure(name, document, rows, record)
                self.documents.append(record)
                self.parts.append(Part(found, copy, ledger))

    def _measure(
        self, name: str, document: Document, rows: Sequence[LedgerRow], record: DocumentRecord
    ) -> None:
        if source := self.sources.get(name):
            human = source.read()
            if rows and len(rows) != (mentions := sum(1 for _ in human.mentions())):
                raise ReleaseError(
                    f"the ledger has {len(rows):,} rows for {name}, whose human transcript has {mentions:,} "
                    "mentions. Give the transcript that was projected, and the whole ledger."
                )
            rates, left_out = error_rates_afterwards(human, document, rows, self._language)
            self.words_left_out += left_out
            record.word_errors, record.normalised_word_errors = ((r.errors, r.words) for r in rates)

    def copy_ledger(self, path: StrPath) -> None:
        """Keep the rows of the released documents."""
        if not (names := [name for name in self._ledger if name in self._released]):
            raise InputError(path, "it names none of the documents. Give the ledger of their projection.")
        write_ledger((row for name in names for row in self._ledger[name]), self._folder / "ledger")

    def left_out(self) -> dict[str, str]:
        """The documents whose projection failed, by the ledger."""
        reasons = {name: rows[0].reason for name, rows in self._ledger.items() if name not in self._released}
        return {name: reason for name, reason in reasons.items() if reason in NOT_BUILT}
