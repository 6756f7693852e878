"""Write a versioned release of a corpus's splits."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import Field, field_validator

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError, StrPath
from asrcoref.core.version import __version__
from asrcoref.corpus.files import IN_MEMORY, as_file
from asrcoref.corpus.links import DANGLING, warn_of_removed_links, without_dangling_links
from asrcoref.corpus.recordings import nfc
from asrcoref.corpus.splits import UNASSIGNED, split_in_name
from asrcoref.corpus.status import is_gold, is_human, with_status
from asrcoref.corpus.validation.validator import find_conllu, validate_files
from asrcoref.files.plain import as_path, file_digest, write_whole
from asrcoref.files.settings import Folder
from asrcoref.formats.corpora import Corpus, corefud, corpus_parts, format_named
from asrcoref.formats.corpora.corefud.index import index_corefud
from asrcoref.formats.corpora.corefud.reader import named_documents, survey
from asrcoref.formats.corpora.corefud.writer import CorefudWriter
from asrcoref.languages import get_language, language_code
from asrcoref.projection.afterwards import error_rates_afterwards
from asrcoref.projection.alignment.wer import ErrorRates
from asrcoref.projection.ledger import Ledger, LedgerRow, ledger_by_document, write_ledger
from asrcoref.release.accounts import ledger_fault, unaccounted
from asrcoref.release.record import (
    AGREEMENT,
    HUMAN_SUFFIX,
    About,
    DocumentRecord,
    ReleaseError,
    ReleaseRecord,
    describe_document,
    describe_release,
)
from asrcoref.release.writing import write_release
from asrcoref.review.agreement.measure import Agreement

log = logging.getLogger(__name__)

DEFAULT_FOLDER = "releases"


def _further_formats(names: str | Collection[str]) -> list[str]:
    """CorefUD is always there."""
    chosen = (format_named(name, "write").name for name in ([names] if isinstance(names, str) else names))
    return [name for name in dict.fromkeys(chosen) if name != corefud.FORMAT.name]


class ReleaseSettings(About):
    folder: Folder = Field(DEFAULT_FOLDER, validate_default=True)
    allow_failures: bool = False
    formats: list[str] = Field(default_factory=list)

    @property
    def about(self) -> About:
        return About(**self.model_dump(include=set(About.model_fields)))

    def path(self, language: str) -> Path:
        return self.folder / self.about.title(language)

    @field_validator("formats")
    @classmethod
    def _can_be_written(cls, names: list[str]) -> list[str]:
        try:
            return _further_formats(names)
        except AsrcorefError as error:
            raise ValueError(str(error).removesuffix(".")) from None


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
    language: str = "fr",
    authors: str | Sequence[str] = (),
    agreement: Agreement | None = None,
) -> Path:
    """Write a release into the folder `output`, and return its path. A version is never overwritten.

    `splits` is a folder or files, each a split that is named by the `train`, `dev` or `test` in its name;
    or a corpus for each name; or documents, which all go to `train`. With `human`, the data card states
    the word error rate. `formats` names those to add beside CorefUD. An author is `Family, Given`, or
    the name of a group. The data card states the `agreement` of the reviewers, if it is given.
    """
    code, gold = language_code(language), [gold] if isinstance(gold, str) else gold
    about = describe_release(
        code,
        name=name,
        version=version,
        licence=licence,
        citation=citation,
        description=description,
        authors=[authors] if isinstance(authors, str) else list(authors),
    )
    further = _further_formats(formats)
    with ExitStack() as stack:
        corpora = splits if isinstance(splits, Mapping) else _by_split(splits)
        files = {split: stack.enter_context(as_file(corpus)) for split, corpus in corpora.items()}
        _check(files, corpora, gold, code)
        rows, source = ledger_by_document(ledger), stack.enter_context(as_file(human))
        meter, scratch = (
            _WordErrors(source, rows, code),
            Path(stack.enter_context(TemporaryDirectory())),
        )
        copies = {split: scratch / f"{split}.conllu" for split in files}
        documents = [
            record
            for split, file in files.items()
            for record in _copy(file, copies[split], split, split in gold, meter)
        ]
        if ledger:
            _check_ledger(ledger, rows, copies.values())
        ledgers = [_copy_ledger(ledger, rows, documents, scratch / "ledger")] if ledger else []
        digests = {split: file_digest(file) for split, file in files.items()}
        provenance = {"asrcoref": __version__, "inputs_sha256": digests, **meter.provenance()}
        provenance |= {AGREEMENT: agreement.for_a_release()} if agreement else {}
        record = ReleaseRecord(about=about, language=code, provenance=provenance, documents=documents)
        return write_release(
            as_path(output),
            record,
            {split: [copy] for split, copy in copies.items()},
            ledgers,
            formats=further,
        )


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
        if not split.replace("-", "").replace("_", "").replace(".", "").isalnum() or not split[0].isalnum():
            raise InputError(names[file], f"'{split}' cannot name a split. Rename it, as in train.conllu.")
    if unknown := set(gold) - set(files):
        raise AsrcorefError(f"--gold: there is no split '{min(unknown)}'. Choose among {', '.join(files)}.")
    problems = validate_files(names, language)
    if errors := [p for p in problems if p.severity == "error" and p.code not in DANGLING]:
        raise ReleaseError(
            f"the data is not valid: {errors[0]}. `asrcoref validate` lists all {len(errors):,} errors."
        )


class _WordErrors:
    """Measures each released document against its human transcript."""

    def __init__(self, human: Path, ledger: Mapping[str, Sequence[LedgerRow]], language: str) -> None:
        survey(human)
        self._sources = {text.id: text for text, _ in index_corefud(human)}
        self._ledger, self._language = ledger, get_language(language)
        self._left_out = 0

    def of(self, name: str, document: Document) -> ErrorRates | None:
        if name not in self._sources or is_human(document):
            return None
        source, rows = self._sources[name].read(), self._ledger.get(name, ())
        rates, left_out = error_rates_afterwards(source, document, rows, self._language)
        self._left_out += left_out
        return rates

    def provenance(self) -> dict[str, int]:
        if not self._left_out:
            return {}
        log.warning(
            "Sentences were dropped, so the word error rate leaves out the %d human words opposite them. "
            "It is that of the released sentences, and may be lower than the whole transcript's.",
            self._left_out,
        )
        return {"human_words_left_out_of_wer": self._left_out}


def _copy(
    file: Path, copy: Path, split: str, is_vouched_for: bool, meter: _WordErrors
) -> list[DocumentRecord]:
    records = []
    with write_whole(copy) as opened:
        writer = CorefudWriter(opened)
        for name, document in named_documents(file):
            document, removed = without_dangling_links(document)
            warn_of_removed_links(name, removed)
            writer.write(document := with_status(document, is_vouched_for or is_gold(document)))
            origin = "human" if is_human(document) else "projected"
            record = DocumentRecord(
                id=document.id or "",
                split=split,
                origin=origin,
                removed_links=removed,
                **describe_document(document),
            )
            if rates := meter.of(name, document):
                record.word_errors, record.normalised_word_errors = ((r.errors, r.words) for r in rates)
            records.append(record)
    return records


def _name_of(ledger: Ledger) -> StrPath:
    return ledger if isinstance(ledger, str | PathLike) else "the ledger"


def _check_ledger(ledger: Ledger, rows: Mapping[str, Sequence[LedgerRow]], files: Iterable[Path]) -> None:
    lacking, added = [], 0
    for name, document in (named for file in files for named in named_documents(file)):
        if is_human(document):
            continue
        if name not in rows:
            lacking += [name] * any(sentence.mentions for sentence in document.sentences)
        elif fault := ledger_fault(rows[name], document):
            raise ReleaseError(
                f"{_name_of(ledger)} does not describe {name}: {fault}. Give the ledger that was written "
                "with this corpus, by the last of project-annotations, filter and apply-corrections."
            )
        else:
            added += unaccounted(rows[name], document)
    if lacking:
        log.warning(
            "The ledger has no row for %d of the documents, such as %s. The card's fates leave them out.",
            len(lacking),
            lacking[0],
        )
    if added:
        log.warning(
            "The ledger has no row for %d of the mentions. That is right only if reviewers added them.", added
        )


def _copy_ledger(
    ledger: Ledger, rows: Mapping[str, Sequence[LedgerRow]], documents: Sequence[DocumentRecord], path: Path
) -> Path:
    """Keep the rows of the released documents, and add up their fates."""
    released = {nfc(document.id): document for document in documents if document.origin != "human"}
    if not (names := [name for name in rows if name in released]):
        raise InputError(
            _name_of(ledger), "it names none of the documents. Give the ledger of their projection."
        )
    for name in names:
        released[name].fates = dict(Counter(row.fate for row in rows[name]))
    write_ledger((row for name in names for row in rows[name]), path)
    return path
