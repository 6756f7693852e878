"""Documents as lines. What brackets cannot express is refused, never garbled."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TextIO

from asrcoref.core.annotation import BareDocument, Sentence, comment_key
from asrcoref.core.conllu.brackets import encode, reads_back
from asrcoref.core.conllu.reading import NEWDOC_KEYS
from asrcoref.core.errors import AsrcorefError

_ENTITY_ID = re.compile(r"[^ \t\r\n()\[\]|]+")


class CorefudWriter:
    """Adds the `newdoc` and `global.Entity` comments that a document needs at its place in a file."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._is_first = True
        self._declared: str | None = None

    def write(self, document: BareDocument) -> None:
        if not document.sentences:
            return
        first = self._with_header(document)
        for sentence in (first, *document.sentences[1:]):
            self._file.write("\n".join(format_sentence(sentence, document.entity_fields)) + "\n\n")
        self._is_first = False

    def _with_header(self, document: BareDocument) -> Sentence:
        first, declaration = document.sentences[0], "-".join(document.entity_fields)
        missing = []
        keys = {comment_key(comment) for comment in first.comments}
        if document.id and first.get("newdoc id") != document.id:
            first = first.with_comment("newdoc id", None).with_comment("newdoc", None)
            missing.append(f"# newdoc id = {document.id}")
        elif not self._is_first and not keys & set(NEWDOC_KEYS):
            missing.append("# newdoc")
        if "global.Entity" in keys:
            if first.get("global.Entity") != declaration:
                first = first.with_comment("global.Entity", declaration)
            self._declared = declaration
        elif self._declared != declaration and any(sentence.mentions for sentence in document.sentences):
            missing.append(f"# global.Entity = {declaration}")
            self._declared = declaration
        at = next((i + 1 for i, c in enumerate(first.comments) if comment_key(c) in NEWDOC_KEYS), 0)
        return replace(first, comments=(*first.comments[:at], *missing, *first.comments[at:]))


def format_sentence(sentence: Sentence, fields: Sequence[str]) -> Iterator[str]:
    mentions = sentence.mentions
    for mention in mentions:
        if not _ENTITY_ID.fullmatch(mention.entity) or ("-" in mention.entity and len(fields) > 1):
            raise AsrcorefError(
                f"sentence {sentence.id}: CorefUD cannot write the entity id '{mention.entity}'. "
                "Choose one without spaces, hyphens, brackets or '|'."
            )
    reaches = sorted((mention.entity, mention.words[0], mention.words[-1]) for mention in mentions)
    if any(a[0] == b[0] and b[1] <= a[2] for a, b in pairwise(reaches)) and not reads_back(mentions):
        raise AsrcorefError(
            f"sentence {sentence.id}: two mentions of one entity cross, which CorefUD cannot write. "
            "Shorten or remove one of them."
        )
    annotation = encode(mentions, fields)
    ranges = {str(token.first): token for token in sentence.multiword_tokens}
    yield from sentence.comments
    for position, w in enumerate(sentence.words):
        if token := ranges.get(w.id):
            yield "\t".join((f"{token.first}-{token.last}", token.form, *token.columns, _misc(token.misc)))
        misc = _misc(w.misc, annotation.get(position, ()))
        yield "\t".join((w.id, w.form, w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel, w.deps, misc))


def _misc(items: Iterable[str], added: Iterable[str] = ()) -> str:
    """Slot the added items in alphabetically, as UD's tools do, and leave the others in their order."""
    merged = list(items)
    for new in added:
        merged.insert(
            next((i for i, old in enumerate(merged) if old.lower() > new.lower()), len(merged)), new
        )
    return "|".join(merged) or "_"
