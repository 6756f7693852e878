"""Release splits that are files or documents, where a recipe releases what it has built."""

import logging
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from asrcoref.core.defaults import DEFAULT_LANGUAGE
from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError, StrPath
from asrcoref.core.version import __version__
from asrcoref.corpus.files import IN_MEMORY, as_file
from asrcoref.corpus.links import DANGLING, warn_of_removed_links, without_dangling_links
from asrcoref.corpus.splits import HUMAN_SUFFIX, SPLIT_NAME, UNASSIGNED, split_in_name
from asrcoref.corpus.status import is_gold, is_human, with_status
from asrcoref.corpus.validation.validator import find_conllu, validate_files
from asrcoref.files.plain import as_path, file_digest, write_whole
from asrcoref.formats.corpora import Corpus, corpus_parts
from asrcoref.formats.corpora.corefud.index import index_corefud
from asrcoref.formats.corpora.corefud.reader import named_documents, survey
from asrcoref.formats.corpora.corefud.writer import CorefudWriter
from asrcoref.languages import get_language, language_code
from asrcoref.projection.afterwards import error_rates_afterwards
from asrcoref.projection.ledger import Ledger, LedgerRow, ledger_by_document, write_ledger
from asrcoref.release.findings import examine
from asrcoref.release.record import AGREEMENT, DocumentRecord, ReleaseError, ReleaseRecord, describe_release
from asrcoref.release.settings import DEFAULT_FOLDER, ReleaseSettings
from asrcoref.release.writing import Part, write_release
from asrcoref.review.agreement.measure import Agreement

log = logging.getLogger(__name__)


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
    language: str = DEFAULT_LANGUAGE,
    authors: str | Sequence[str] = (),
    agreement: Agreement | None = None,
) -> Path:
    """Write a release into the folder `output`, and return its path. A version is never overwritten.

    `splits` is a folder or files, each a split that is named by the `train`, `dev` or `test` in its name;
    or a corpus for each name; or documents, which all go to `train`. With `human`, the data card states
    the word error rate. `formats` names those to add beside CorefUD. An author is `Family, Given`, or
    the name of a group. The data card states the `agreement` of the reviewers, if it is given.
    """
    code, gold = language_code(language), _listed(gold)
    about = describe_release(
        code,
        name=name,
        version=version,
        licence=licence,
        citation=citation,
        description=description,
        authors=_listed(authors),
    )
    settings = ReleaseSettings.given(**dict(about), folder=as_path(output), formats=_listed(formats))
    with ExitStack() as stack:
        corpora = splits if isinstance(splits, Mapping) else _by_split(splits)
        files = {split: stack.enter_context(as_file(corpus)) for split, corpus in corpora.items()}
        _check(files, corpora, gold, code)
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        copier = _Copier(scratch, ledger_by_document(ledger), stack.enter_context(as_file(human)), code)
        for split, file in files.items():
            copier.copy(file, split, split in gold)
        if ledger:
            copier.copy_ledger(ledger if isinstance(ledger, str | PathLike) else "the ledger")
        digests = {split: file_digest(file) for split, file in files.items()}
        provenance = {"asrcoref": __version__, "inputs_sha256": digests, **copier.provenance()}
        provenance |= {AGREEMENT: agreement.for_a_release()} if agreement else {}
        record = ReleaseRecord(about=about, language=code, provenance=provenance, documents=copier.documents)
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


class _Copier:
    """Copies documents as they are to be released, and describes each by its ledger and its human text."""

    def __init__(
        self, folder: Path, ledger: Mapping[str, Sequence[LedgerRow]], human: Path, language: str
    ) -> None:
        survey(human)
        self._sources = {text.id: text for text, _ in index_corefud(human)}
        self._folder, self._ledger, self._language = folder, ledger, get_language(language)
        self._released: set[str] = set()
        self._words_left_out = 0
        self.documents: list[DocumentRecord] = []
        self.parts: list[Part] = []

    def copy(self, file: Path, split: str, is_vouched_for: bool) -> None:
        copy, ledger = self._folder / f"{split}.conllu", self._folder / "ledger" if self._ledger else None
        with write_whole(copy) as opened:
            writer = CorefudWriter(opened)
            for name, document in named_documents(file):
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
        if source := self._sources.get(name):
            rates, left_out = error_rates_afterwards(source.read(), document, rows, self._language)
            self._words_left_out += left_out
            record.word_errors, record.normalised_word_errors = ((r.errors, r.words) for r in rates)

    def copy_ledger(self, path: StrPath) -> None:
        """Keep the rows of the released documents."""
        if not (names := [name for name in self._ledger if name in self._released]):
            raise InputError(path, "it names none of the documents. Give the ledger of their projection.")
        write_ledger((row for name in names for row in self._ledger[name]), self._folder / "ledger")
        pairs = zip(self.documents, self.parts, strict=True)
        lacking = [
            own.id
            for own, part in pairs
            if own.origin != "human" and part.found.unaccounted and not own.fates
        ]
        if lacking:
            log.warning(
                "The ledger has no row for %d of the documents, such as %s. The card's fates leave them out.",
                len(lacking),
                lacking[0],
            )
        if added := sum(part.found.unaccounted for part in self.parts if part.found.fates):
            log.warning(
                "The ledger has no row for %d of the mentions. That is right only if reviewers added them.",
                added,
            )

    def provenance(self) -> dict[str, int]:
        if not self._words_left_out:
            return {}
        log.warning(
            "Sentences were dropped, so the word error rate leaves out the %d human words opposite them. "
            "It is that of the released sentences, and may be lower than the whole transcript's.",
            self._words_left_out,
        )
        return {"human_words_left_out_of_wer": self._words_left_out}
