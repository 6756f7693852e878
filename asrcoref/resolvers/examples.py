"""A document as the resolvers see it: a row of overt words, and mentions as unbroken spans of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple, TypeVar

from asrcoref.core.annotated import unannotated
from asrcoref.core.document import STANDARD_FIELDS, Document, Mention, Sentence, reading_order
from asrcoref.core.trees import is_parsed
from asrcoref.corpus.syntax.heads import with_tree_heads
from asrcoref.formats.clock import word_items
from asrcoref.languages.profile import Language, fold

T = TypeVar("T")


class WordSpan(NamedTuple):
    """`last` is inclusive. `entity` is any number that the spans of one entity share."""

    first: int
    last: int
    head: int
    entity: int
    anchor: int | None = None
    """The word that stands for it in WL-Coref, unless a shorter mention has taken that word."""


def span_order(span: WordSpan) -> tuple[int, int]:
    return span.first, -span.last


@dataclass(frozen=True)
class Example:
    forms: list[str]
    sentences: list[range]
    spans: list[WordSpan]
    speakers: list[int] = field(default_factory=list)
    """A number from 1 for each word's speaker, or 0 where the text names none."""
    unannotated: frozenset[int] = frozenset()
    """The words on which the annotation says nothing."""
    types: list[str] = field(default_factory=list)
    """Of each entity, unless the document gives none a type."""


def to_example(document: Document, language: Language, left_out: Counter[str]) -> Example:
    """`left_out` counts the mentions that a span cannot be, by cause."""
    example = without_mentions(document)
    entities: dict[str, int] = {}
    spans: dict[tuple[int, int], WordSpan] = {}
    for sentence, overt in _numbered(document):
        if any(mention.head is None for mention in sentence.mentions) and is_parsed(sentence):
            sentence = with_tree_heads(sentence)
        taken: set[int] = set()
        for mention in sorted(sentence.mentions, key=lambda mention: len(mention.words)):
            own = [overt[position] for position in mention.words if position in overt]
            if not own:
                left_out["zero"] += 1
            elif own[-1] - own[0] >= len(own):
                left_out["discontinuous"] += 1
            elif (own[0], own[-1]) in spans:
                left_out["repeated"] += 1
            else:
                head = mention.head if mention.head in overt else next(p for p in mention.words if p in overt)
                anchor = _anchor(sentence, mention, head, head in taken, language)
                spans[own[0], own[-1]] = WordSpan(
                    own[0],
                    own[-1],
                    overt[head],
                    entities.setdefault(mention.entity, len(entities)),
                    None if anchor in taken else overt[anchor],
                )
                taken.add(anchor)
    types = {m.entity: m.fields["etype"] for _, m in document.mentions() if m.fields.get("etype")}
    return replace(
        example,
        spans=sorted(spans.values(), key=span_order),
        types=[types.get(entity, "") for entity in entities] if types else [],
    )


def without_mentions(document: Document) -> Example:
    forms = [[word.form for word in s.words if not word.is_empty] for s in document.sentences]
    ends = accumulate(map(len, forms))
    sentences = [range(end - len(own), end) for own, end in zip(forms, ends, strict=True)]
    numbers: dict[str | None, int] = {None: 0}
    names = (name for sentence in document.sentences for name in _speakers(sentence))
    speakers = [numbers.setdefault(name, len(numbers)) for name in names]
    silent = frozenset(overt[p] for s, overt in _numbered(document) for p in unannotated(s) if p in overt)
    return Example([form for own in forms for form in own], sentences, [], speakers, silent)


def _speakers(sentence: Sentence) -> list[str | None]:
    """Of each overt word."""
    items, whole = word_items(sentence), sentence.get("speaker")
    return [items[position].get("Speaker") or whole or None for position in _overt(sentence)]


def _anchor(sentence: Sentence, mention: Mention, head: int, is_taken: bool, language: Language) -> int:
    """A coordination stands on its conjunction, so that it differs from its first conjunct."""
    words = sentence.words
    later = [position for position in mention.words if position > head and not words[position].is_empty]
    conjuncts = {words[p].id for p in later if words[p].head == words[head].id and words[p].deprel == "conj"}
    by_tree = (p for p in later if words[p].head in conjuncts and words[p].deprel == "cc")
    by_form = (p for p in later if is_taken and fold(words[p].form) in language.coordinators)
    return next(by_tree, next(by_form, head))


def with_spans(
    document: Document, spans: Iterable[WordSpan], types: Mapping[int, str] | None = None
) -> Document:
    """The document with these mentions in place of its own. Where there are trees, they give the heads."""
    places = [(number, p) for number, sentence in enumerate(document.sentences) for p in _overt(sentence)]
    mentions: list[list[Mention]] = [[] for _ in document.sentences]
    names: dict[object, str] = {}
    reaching: list[tuple[WordSpan, str]] = []
    for span in sorted(spans, key=span_order):
        reaching = [(other, name) for other, name in reaching if other.last >= span.first]
        if any(other[:2] == span[:2] for other, _ in reaching):
            continue
        # CorefUD cannot write two mentions of one entity that cross.
        crosses = any(name == names.get(span.entity) and other.last < span.last for other, name in reaching)
        name = names.setdefault(span if crosses else span.entity, f"e{len(names) + 1}")
        (number, first), (_, last), (_, head) = places[span.first], places[span.last], places[span.head]
        fields = {"etype": types[span.entity]} if types and types[span.entity] else {}
        mentions[number].append(Mention(name, tuple(range(first, last + 1)), head, fields))
        reaching.append((span, name))
    sentences = (
        replace(sentence, mentions=tuple(sorted(own, key=reading_order)))
        for sentence, own in zip(document.sentences, mentions, strict=True)
    )
    return Document(
        document.id, tuple(with_tree_heads(s) if is_parsed(s) else s for s in sentences), STANDARD_FIELDS
    )


def from_articles(document: Document, found: Mapping[WordSpan, T], language: Language) -> dict[WordSpan, T]:
    """The same spans, less the preposition of a contraction that they start with: `de [le pain]`."""
    prepositions = set[int]()
    for sentence, overt in _numbered(document):
        for _, positions in sentence.tokens():
            last = sentence.words[positions[-1]]
            if len(positions) == 2 and (last.upos == "DET" or fold(last.form) in language.determiners):
                prepositions.add(overt[positions[0]])
    moved: dict[WordSpan, T] = {}
    for span, value in found.items():
        first = span.first + (span.first in prepositions and span.first < span.last)
        moved.setdefault(span._replace(first=first, head=max(span.head, first)), value)
    return moved


def bounds_of(document: Document) -> Iterator[tuple[int, int]]:
    """The first and the last overt word of each of its `mentions()`. A zero has -1 for both."""
    for sentence, overt in _numbered(document):
        for mention in sentence.mentions:
            words = [overt[position] for position in mention.words if position in overt] or [-1]
            yield words[0], words[-1]


def _numbered(document: Document) -> Iterator[tuple[Sentence, dict[int, int]]]:
    """Each sentence, with the number in the document of the overt word at each of its positions."""
    before = 0
    for sentence in document.sentences:
        overt = {position: index for index, position in enumerate(_overt(sentence), before)}
        yield sentence, overt
        before += len(overt)


def _overt(sentence: Sentence) -> list[int]:
    return [position for position, word in enumerate(sentence.words) if not word.is_empty]
