"""Measure how far reviewers agree who corrected the same documents apart."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

from asrcoref.core.document import abridged
from asrcoref.core.errors import AsrcorefError, InputError, StrPath
from asrcoref.core.memory import without_garbage_collection
from asrcoref.corpus.files import as_file, corpus_name
from asrcoref.corpus.language import language_of
from asrcoref.files.plain import as_path
from asrcoref.formats.corpora import Corpus
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.languages import get_language
from asrcoref.review.agreement.differences import (
    Disagreement,
    corrected_words,
    disagreements,
    in_text_order,
    in_words,
    is_disputed,
)
from asrcoref.review.agreement.folders import reviewer_names
from asrcoref.review.agreement.scores import AgreementScores, Measures, changed_mentions
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.file import read_corrections
from asrcoref.review.corrections.folder import SUFFIX, corrections_file
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.corrections.texts import carried, forms, take_words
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
    """Those that were left out, since fewer than two reviewers have worked on them."""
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
    silver: Corpus, corrections: Iterable[StrPath], *, language: str | None = None, shared: bool = True
) -> Agreement:
    """Compare two or more folders of corrections to one silver corpus, each the work of one reviewer.

    A document is compared only between the reviewers who have edited it, accepted a sentence of it, or
    signed it off. So `shared` can only be true.
    """
    if not shared:
        raise AsrcorefError(
            "a document that one reviewer worked on says nothing of agreement. Drop `shared`."
        )
    folders = [*map(as_path, [corrections] if isinstance(corrections, str | PathLike) else corrections)]
    if len(folders) < 2:
        raise AsrcorefError("agreement is between reviewers. Give two folders of corrections, or more.")
    names = reviewer_names(folders)
    unused = {file for folder in folders for file in folder.glob(f"*{SUFFIX}")}
    overall, changed = Measures(), Measures()
    documents, unshared, problems = list[str](), list[str](), list[str]()
    differences: list[dict[str, Any]] = []
    with as_file(silver) as source:
        profile = get_language(language_of(source, language))
        for name, document in named_documents(source):
            files = {who: corrections_file(own, name) for who, own in zip(names, folders, strict=True)}
            unused.difference_update(files.values())
            work = {who: lines for who, file in files.items() if (lines := read_corrections(file))}
            if len(work) < 2:
                unshared.append(name)
                continue
            with without_garbage_collection():
                patches = {files[who]: Patch(document, profile, lines) for who, lines in work.items()}
                editors, before = (
                    [patch.editor for patch in patches.values()],
                    Patch(document, profile).editor,
                )
                text, words = _common_text(before, list(patches.values()))
                theirs = [carried(editor, text) for editor in editors]
                overall.add(theirs)
                changed.add(theirs, changed_mentions(carried(before, text), theirs))
                found = sorted((*disagreements(theirs), *words), key=in_text_order)
                differences += (_described(name, text, list(work), each) for each in found)
            documents.append(name)
            problems += (f"{file}:{why}" for file, patch in patches.items() for why in patch.why_stale())
    if not documents:
        raise InputError(
            corpus_name(silver),
            "none of its documents has corrections in two of the folders. Check the paths. "
            "A reviewer who found nothing to change in a document can sign it off.",
        )
    problems += (
        f"{file}: its document is not in {corpus_name(silver)}, so none of it applies."
        for file in sorted(unused)
    )
    return Agreement(
        **asdict(overall.scores()),
        changed=changed.scores(),
        reviewers=tuple(names),
        documents=tuple(documents),
        differences=tuple(differences),
        unshared=tuple(unshared),
        problems=tuple(problems),
    )


def _common_text(silver: Editor, patches: Sequence[Patch]) -> tuple[Editor, list[Disagreement]]:
    """And the differences of words. At each it has the longest reading, so that no mention is left out."""
    editors = [patch.editor for patch in patches]
    if not any(editor.wording for editor in editors):
        return silver, []
    common = Patch(silver.silver, silver.language, earlier=patches[0])
    for place in reversed(list(corrected_words(silver, editors, common.editor))):
        said = (reading.words for reading in place.readings if reading.words)
        editor, hunk = max(said, key=lambda own: (len(own[1].new), own[0].text(own[1].new)))
        if forms(editor, hunk.new) != forms(silver, hunk.old):
            take_words(common, hunk, editor)
    return common.editor, list(filter(is_disputed, corrected_words(silver, editors, common.editor)))


def _described(name: str, text: Editor, reviewers: list[str], disagreement: Disagreement) -> dict[str, Any]:
    """Words are counted through the document from 1."""
    index, _, sentence = text.sentence_at(disagreement.position)

    def readings() -> Iterator[dict[str, Any]]:
        for reviewer, reading in zip(reviewers, disagreement.readings, strict=True):
            mentions = [
                {
                    "words": [word + 1 for word in held.words],
                    "text": text.text(held.words),
                    "entity": entity_label(held.entity),
                }
                for held in reading.mentions
            ]
            yield {"reviewer": reviewer, "has": in_words(text, disagreement, reading), "mentions": mentions}

    return {
        "document": name,
        "sentence": sentence.id or str(index + 1),
        "word": disagreement.position + 1,
        "kind": disagreement.kind,
        "text": text.text(disagreement.spans[0]),
        "context": abridged(sentence.text, 200),
        "readings": list(readings()),
    }
