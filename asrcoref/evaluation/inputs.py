"""The documents of a key and of a response, side by side. Texts that differ are never scored."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from itertools import zip_longest
from os import PathLike, fspath

from asrcoref.core.document import Document, Sentence, abridged
from asrcoref.core.errors import AsrcorefError, MismatchError
from asrcoref.formats.corpora import Corpus, as_documents
from asrcoref.formats.corpora.corefud.reader import read_despite
from asrcoref.formats.corpora.jsonlines import Side

# Faults in what no metric reads. A system that rewrites Entity often leaves the key's links behind.
_UNSCORED = frozenset(
    {"too-many-entity-attributes"}
    | {f"{fault}-{link}-statement" for fault in ("spurious", "misplaced") for link in ("bridge", "splitante")}
    | {"multiple-bridge-statements", "multiple-splitante-statements"}
)
_OTHER_TEXT = "Both must hold the same text. For two transcripts of one recording, use `score --align`."
_OTHER_DOCUMENTS = "Both must hold the same documents, in the same order."

log = logging.getLogger(__name__)


class Input:
    """The key or the response."""

    def __init__(self, corpus: Corpus, role: str, *, needs_heads: bool = False) -> None:
        self._corpus, self._needs_heads = corpus, needs_heads
        self._path = fspath(corpus) if isinstance(corpus, str | PathLike) else None
        self._side: Side = "gold" if role == "key" else "predicted"
        self._has_warned = False
        self.name = self._path or f"the {role}"

    def __iter__(self) -> Iterator[Document]:
        is_empty = True
        for document in as_documents(self._corpus, lambda path: read_despite(path, _UNSCORED), self._side):
            is_empty = False
            self._inspect(document)
            yield document
        if is_empty:
            raise AsrcorefError(f"{self.name} holds no sentence. Give a corpus in CorefUD.")

    def at(self, sentence: Sentence | None) -> str:
        return (
            f"{self.name}:{sentence.lines.start}" if self._path and sentence and sentence.lines else self.name
        )

    def _inspect(self, document: Document) -> None:
        for sentence in document.sentences:
            mentions = sentence.mentions
            if self._needs_heads and any(m.head is None and len(m.words) > 1 for m in mentions):
                raise AsrcorefError(
                    f"{self.at(sentence)}: a mention has no head, and mentions are matched by their heads. "
                    "Give --match exact, or --match head to take its first word as the official scorer does."
                )
            if not self._has_warned and len({m.words for m in mentions}) < len(mentions):
                self._has_warned = True
                log.warning(
                    "%s: several mentions share one span. `asrcoref validate` lists them.", self.at(sentence)
                )


def _name(document: Document, number: int) -> str:
    return nfc(document.id or f"document {number}")


def same_texts(key: Input, response: Input) -> Iterator[tuple[str, Document, Document]]:
    """Each document's name and its two versions. The first difference raises `MismatchError`."""
    for number, (ours, theirs) in enumerate(zip_longest(key, response), 1):
        if ours is None or theirs is None:
            longer, shorter, document = (key, response, ours) if theirs is None else (response, key, theirs)
            raise MismatchError(
                f"{longer.at(_first_sentence(document))} goes on with '{_name(document, number)}', "
                f"and {shorter.name} has no document {number}. {_OTHER_DOCUMENTS}"
            )
        is_renamed = _ids_differ(ours.id, theirs.id)
        if is_renamed and _parts(ours.id).isdisjoint(_parts(theirs.id)):
            raise MismatchError(
                f"document {number} is '{ours.id}' in {key.at(_first_sentence(ours))}, and '{theirs.id}' in "
                f"{response.at(_first_sentence(theirs))}. {_OTHER_DOCUMENTS}"
            )
        name = _name(ours, number)
        for place, (a, b) in enumerate(zip_longest(ours.sentences, theirs.sentences), 1):
            if difference := _difference(a, b, with_ids=not is_renamed):
                what, in_key, in_response = difference
                raise MismatchError(
                    f"{name}, sentence {place}: {what} is {in_key} in {key.at(a)}, and {in_response} in "
                    f"{response.at(b)}. {_OTHER_TEXT}"
                )
        yield name, ours, theirs


def same_recordings(key: Input, response: Input) -> Iterator[tuple[str, Document, Document]]:
    """Documents pair by their ids, or in their order if the two sides share no id."""
    ours, theirs = _by_name(key), _by_name(response)
    if len(ours) == len(theirs) and ours.keys().isdisjoint(theirs):
        theirs = dict(zip(ours, theirs.values(), strict=True))
    for holder, own, lacker, other in ((key, ours, response, theirs), (response, theirs, key, ours)):
        if name := next((name for name in own if name not in other), None):
            raise MismatchError(
                f"{holder.at(_first_sentence(own[name]))} has the document '{name}', and {lacker.name} "
                "does not. Both must hold the same documents."
            )
    return ((name, document, theirs[name]) for name, document in ours.items())


def _by_name(side: Input) -> dict[str, Document]:
    documents: dict[str, Document] = {}
    for number, document in enumerate(side, 1):
        if (name := _name(document, number)) in documents:
            raise AsrcorefError(f"{side.at(_first_sentence(document))} has a second '{name}'. Rename one.")
        documents[name] = document
    return documents


def _first_sentence(document: Document) -> Sentence | None:
    return next(iter(document.sentences), None)


def forms(sentence: Sentence) -> list[str]:
    """Empty nodes are the resolver's to add, so they are no part of the text."""
    return [word.form for word in sentence.words if "." not in word.id]


def _difference(
    ours: Sentence | None, theirs: Sentence | None, with_ids: bool
) -> tuple[str, str, str] | None:
    """What differs, and how it stands on each side."""
    if ours is None or theirs is None:
        return "the text", _quoted(ours.text if ours else None), _quoted(theirs.text if theirs else None)
    if (our_forms := forms(ours)) != (their_forms := forms(theirs)):
        for number, (a, b) in enumerate(zip_longest(our_forms, their_forms), 1):
            if a is None or b is None or nfc(a) != nfc(b):
                return f"word {number}", _quoted(a), _quoted(b)
    if with_ids and ours.comments != theirs.comments and _ids_differ(ours.id, theirs.id):
        return "sent_id", _quoted(ours.id), _quoted(theirs.id)
    return None


def _parts(name: str | None) -> set[tuple[str, int]]:
    """What it may be in CoNLL-2012. A `doc_key` such as `news:talk_0` is part 000 of `news/talk`."""
    whole = nfc(name or "").replace(":", "/")
    match = re.fullmatch(r"(.+)_(\d{1,9})", whole)
    return {(whole, 0), (match[1], int(match[2]))} if match else {(whole, 0)}


def _ids_differ(ours: str | None, theirs: str | None) -> bool:
    return bool(ours and theirs and nfc(ours) != nfc(theirs))


def _quoted(text: str | None) -> str:
    return "missing" if text is None else f"'{abridged(text)}'"


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)
