"""The baseline: noun phrases from the trees, linked where their heads have the same lemma."""

from collections.abc import Iterator

from asrcoref.core.document import Document, Word
from asrcoref.resolvers.examples import WordSpan, with_spans

_INSIDE = frozenset(("det", "amod", "nummod", "nmod", "flat", "fixed", "compound"))


def link_same_lemmas(document: Document) -> Document:
    spans, offset = [], 0
    entities: dict[str, int] = {}
    for sentence in document.sentences:
        words = [word for word in sentence.words if not word.is_empty]
        for head, word in enumerate(words):
            if word.upos in ("NOUN", "PROPN") and _relation(word) not in ("flat", "fixed", "compound"):
                phrase = list(_phrase(words, head))
                entity = entities.setdefault(word.lemma.lower(), len(entities))
                spans.append(WordSpan(offset + min(phrase), offset + max(phrase), offset + head, entity))
        offset += len(words)
    return with_spans(document, spans)


def _phrase(words: list[Word], head: int) -> Iterator[int]:
    queue = [head]
    for parent in queue:
        yield parent
        children = (i for i, word in enumerate(words) if word.head == words[parent].id and i not in queue)
        queue += [child for child in children if _relation(words[child]) in _INSIDE]


def _relation(word: Word) -> str:
    return word.deprel.partition(":")[0]
