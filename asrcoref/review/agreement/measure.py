"""Measure how far reviewers agree who corrected the same documents apart."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from asrcoref.core.document import Document, abridged
from asrcoref.core.errors import AsrcorefError, InputError, StrPath
from asrcoref.core.memory import without_garbage_collection
from asrcoref.corpus.files import as_file, corpus_name
from asrcoref.files.plain import as_path
from asrcoref.formats.corpora import Corpus
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.languages import get_language
from asrcoref.review.agreement.differences import Disagreement, disagreements, in_words
from asrcoref.review.agreement.folders import reviewer_names
from asrcoref.review.agreement.scores import AgreementScores, Measures, changed_mentions
from asrcoref.review.corrections.apply import SUFFIX, corrections_file
from asrcoref.review.corrections.derive import Annotation
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.file import read_corrections
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.labels import entity_label

FORMAT_VERSION = 1


@dataclass(frozen=True, repr=False)
class Agreement(AgreementScores):
    """The scores on all the mentions, those on the sentences that a reviewer changed, and the differences."""

    changed: AgreementScores
    reviewers: tuple[str, ...]
    documents: tuple[str, ...]
    """Those that were compared."""
    differences: tuple[dict[str, Any], ...]
    unshared: tuple[str, ...]
    """Documents for which fewer than two reviewers have a file, whether or not they were compared."""
    problems: tuple[str, ...]
    """Corrections that no longer fit, or whose document is not there. The scores are without them."""

    def __repr__(self) -> str:
        scores = f"mention F1 {self.mention_f1:.2f}, CoNLL {self.conll:.2f}, alpha {self.alpha:.3f}"
        return f"<Agreement of {len(self.reviewers)} reviewers: {scores}>"

    def as_dict(self) -> dict[str, Any]:
        """What `agreement --json` prints."""
        return {**asdict(self), "format_version": FORMAT_VERSION}

    def for_a_release(self) -> dict[str, Any]:
        """It names nobody, and quotes no text."""
        scores = {name: getattr(self, name) for name in asdict(self.changed)}
        counts = {name: len(getattr(self, name)) for name in ("reviewers", "documents", "differences")}
        return {**counts, **scores, "changed": asdict(self.changed)}


def agreement(
    silver: Corpus, corrections: Iterable[StrPath], *, language: str = "fr", shared: bool = False
) -> Agreement:
    """Compare two or more folders of corrections to one silver corpus, each the work of one reviewer.

    A reviewer who has no file for a document leaves it as it is, as in `apply_corrections`. With `shared`,
    a document is compared only between the reviewers who have a file for it.
    """
    folders = [*map(as_path, [corrections] if isinstance(corrections, str | PathLike) else corrections)]
    if len(folders) < 2:
        raise AsrcorefError("agreement is between reviewers. Give two folders of corrections, or more.")
    if missing := next((folder for folder in folders if not folder.is_dir()), None):
        raise InputError(missing, "no such folder of corrections. Check the path.")
    comparison = _Comparison(folders, language, shared)
    with as_file(silver) as source:
        for name, document in named_documents(source):
            comparison.add(name, document)
    if not comparison.documents:
        fault = "none of its documents has corrections in two of the folders" if shared else "it is empty"
        raise InputError(corpus_name(silver), f"{fault}. Check the paths.")
    comparison.problems += (
        f"{file}: its document is not in {corpus_name(silver)}, so none of it applies."
        for file in sorted(comparison.unused)
    )
    return Agreement(
        **asdict(comparison.overall.scores()),
        changed=comparison.changed.scores(),
        reviewers=tuple(comparison.names),
        documents=tuple(comparison.documents),
        differences=tuple(comparison.differences),
        unshared=tuple(comparison.unshared),
        problems=tuple(dict.fromkeys(comparison.problems)),
    )


@dataclass
class _Comparison:
    folders: Sequence[Path]
    language: str
    is_shared_only: bool
    overall: Measures = field(default_factory=Measures)
    changed: Measures = field(default_factory=Measures)
    documents: list[str] = field(default_factory=list)
    differences: list[dict[str, Any]] = field(default_factory=list)
    unshared: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.names = reviewer_names(self.folders)
        self.unused = {file for folder in self.folders for file in folder.glob(f"*{SUFFIX}")}

    @without_garbage_collection()
    def add(self, name: str, document: Document) -> None:
        files = {who: corrections_file(own, name) for who, own in zip(self.names, self.folders, strict=True)}
        self.unused.difference_update(files.values())
        written = {who: file for who, file in files.items() if file.exists()}
        if len(written) < 2:
            self.unshared.append(name)
        if self.is_shared_only and len(files := written) < 2:
            return
        language, annotations = get_language(self.language), {}
        for who, file in files.items():
            patch = Patch(document, language, read_corrections(file))
            annotations[who] = Annotation.of(patch.editor)
            self.problems += (
                f"{file}:{patch.corrections[index].line}: {patch.corrections[index].action}: {why}."
                for index, why in patch.stale.items()
            )
        silver, theirs = Editor(patch.editor.silver, language), list(annotations.values())
        self.overall.add(theirs)
        self.changed.add(theirs, changed_mentions(silver, theirs))
        self.documents.append(name)
        self.differences += (_described(name, silver, list(files), each) for each in disagreements(theirs))


def _described(name: str, silver: Editor, reviewers: list[str], disagreement: Disagreement) -> dict[str, Any]:
    """Words are counted through the document from 1."""
    index, _, sentence = silver.sentence_at(disagreement.position)

    def readings() -> Iterator[dict[str, Any]]:
        for reviewer, reading in zip(reviewers, disagreement.readings, strict=True):
            mentions = [
                {
                    "words": [word + 1 for word in held.words],
                    "text": silver.text(held.words),
                    "entity": entity_label(held.entity),
                }
                for held in reading.mentions
            ]
            yield {"reviewer": reviewer, "has": in_words(silver, disagreement, reading), "mentions": mentions}

    return {
        "document": name,
        "sentence": sentence.id or str(index + 1),
        "word": disagreement.position + 1,
        "kind": disagreement.kind,
        "text": silver.text(disagreement.spans[0]),
        "context": abridged(sentence.text, 200),
        "readings": list(readings()),
    }
