"""The error classes of Kummerfeld and Klein (2013), and the Head Error of Milintsevich (2025)."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from asrcoref.core.document import Document, Word
from asrcoref.evaluation.matching import ZeroMatch, pair_zeros
from asrcoref.evaluation.spans import Identity, Span, entities_of
from asrcoref.languages.profile import Language

_UNTAGGED = ("_", "X")


class ErrorKind(StrEnum):
    """In the order of the paper's Table 3, which is also an order in which they can be repaired."""

    HEAD_ERROR = "head_error"
    SPAN_ERROR = "span_error"
    CONFLATED_ENTITIES = "conflated_entities"
    EXTRA_MENTION = "extra_mention"
    EXTRA_ENTITY = "extra_entity"
    DIVIDED_ENTITY = "divided_entity"
    MISSING_MENTION = "missing_mention"
    MISSING_ENTITY = "missing_entity"

    @property
    def label(self) -> str:
        return self.replace("_", " ").title()


class Fault(NamedTuple):
    """The mentions at fault on each side, and the anchor of their entity as each side has it, if it does."""

    kind: ErrorKind
    key: tuple[Span, ...]
    response: tuple[Span, ...]
    key_anchor: Span | None = None
    response_anchor: Span | None = None


class Clustering:
    """The entities that are not singletons. A span that stands in several of them stays in the first."""

    def __init__(self, document: Document, spans: list[Span], language: Language) -> None:
        self.document, self.spans, self._language = document, spans, language
        self.entities: list[list[Span]] = []
        self.mentions: dict[Identity, Span] = {}
        for entity in entities_of(spans, by_head=False, keep_singletons=False):
            if len(own := {nodes: span for nodes, span in entity.items() if nodes not in self.mentions}) > 1:
                self.entities.append(list(own.values()))
                self.mentions |= own

    def words(self, span: Span) -> list[Word]:
        return [self.document.sentences[span.sentence].words[position] for position in span.mention.words]

    def is_pronoun(self, span: Span) -> bool:
        """A lone determiner is one too: a possessive, or a clitic such as `la`."""
        word, *others = self.words(span)
        if others or word.is_empty:
            return not others
        if word.upos not in _UNTAGGED:
            return word.upos in ("PRON", "DET")
        return self._is_among(word, self._language.pronouns | self._language.determiners)

    def trimmed(self, span: Span) -> Identity:
        """Its nodes without the punctuation and articles at its edges, unless nothing else is left."""
        kept = [n for n, w in zip(span.nodes, self.words(span), strict=True) if not self._is_trimmed(w)]
        return tuple(node for node in span.nodes if kept[0] <= node <= kept[-1]) if kept else span.nodes

    def _is_trimmed(self, word: Word) -> bool:
        if word.is_empty:
            return False
        if word.upos in _UNTAGGED and not any(map(str.isalnum, word.form)):
            return True
        if word.upos in (*_UNTAGGED, "DET") and word.feats == "_":
            return self._is_among(word, self._language.determiners)
        return word.upos == "PUNCT" or "PronType=Art" in word.feats

    def _is_among(self, word: Word, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self._language.keys(word.form)[-1:])


def find_faults(key: Clustering, response: Clustering, zero_match: ZeroMatch) -> Iterator[Fault]:
    in_response = _pair_mentions(key, response, zero_match)
    in_key = {theirs: ours for ours, theirs in in_response.items()}
    for ours, theirs in in_response.items():
        is_moved_zero = zero_match == "dependent" and all(
            s.is_zero and len(s.nodes) == 1 for s in (ours, theirs)
        )
        if ours.nodes != theirs.nodes and not is_moved_zero:
            yield Fault(ErrorKind.SPAN_ERROR, (ours,), (theirs,))
        elif ours.nodes == theirs.nodes and ours.head != theirs.head and _have_heads(ours, theirs):
            yield Fault(ErrorKind.HEAD_ERROR, (ours,), (theirs,))

    # Spans are mended by now, so a paired mention of the response is judged as the key has it.
    def is_pronoun(span: Span) -> bool:
        return key.is_pronoun(in_key[span]) if span in in_key else response.is_pronoun(span)

    extra = ErrorKind.EXTRA_ENTITY, ErrorKind.EXTRA_MENTION, ErrorKind.CONFLATED_ENTITIES
    for entity in response.entities:
        mended = sorted(entity, key=lambda span: _reading_order(in_key.get(span) or span))
        for kind, spans, anchor in _entity_faults(mended, in_key, is_pronoun, *extra):
            partners = tuple(in_key[span] for span in spans if span in in_key)
            yield Fault(kind, partners, spans, in_key.get(anchor), anchor)
    missing = ErrorKind.MISSING_ENTITY, ErrorKind.MISSING_MENTION, ErrorKind.DIVIDED_ENTITY
    for entity in key.entities:
        for kind, spans, anchor in _entity_faults(entity, in_response, key.is_pronoun, *missing):
            partners = tuple(in_response[span] for span in spans if span in in_response)
            yield Fault(kind, spans, partners, anchor, in_response.get(anchor))


def _have_heads(*spans: Span) -> bool:
    return all(span.mention.head is not None for span in spans)


def _reading_order(span: Span) -> tuple[int, int, int]:
    return span.nodes[0], -len(span.nodes), span.nodes[-1]


def _pair_mentions(key: Clustering, response: Clustering, zero_match: ZeroMatch) -> dict[Span, Span]:
    """Zeros by their parents, then equal spans, equal trimmed spans, and mentions that alone share a head."""
    ours, theirs = dict(key.mentions), dict(response.mentions)
    pairs: dict[Span, Span] = {}

    def take(found: Iterable[tuple[Identity, Identity]]) -> None:
        pairs.update((ours.pop(a), theirs.pop(b)) for a, b in list(found))

    if zero_match == "dependent":
        take(pair_zeros(ours, theirs).items())
    take((nodes, nodes) for nodes in ours if nodes in theirs)
    left, right = _grouped(ours, key.trimmed), _grouped(theirs, response.trimmed)
    take(pair for core in left for pair in zip(left[core], right[core], strict=False))
    left, right = (_grouped(side, lambda span: span.head) for side in (ours, theirs))
    take((left[head][0], right[head][0]) for head in left if len(left[head]) == len(right[head]) == 1)
    return pairs


def _grouped(spans: dict[Identity, Span], by: Callable[[Span], Hashable]) -> dict[Hashable, list[Identity]]:
    groups = defaultdict(list)
    for span in sorted(spans.values(), key=_reading_order):
        groups[by(span)].append(span.nodes)
    return groups


def _entity_faults(
    entity: list[Span],
    partners: dict[Span, Span],
    is_pronoun: Callable[[Span], bool],
    lone_entity: ErrorKind,
    lone_mention: ErrorKind,
    mixed: ErrorKind,
) -> Iterator[tuple[ErrorKind, tuple[Span, ...], Span]]:
    """What one entity has that the other side lacks, or keeps apart from its anchor."""
    anchor = next((span for span in entity if not is_pronoun(span)), entity[0])
    alone = tuple(span for span in entity if span not in partners)
    shares: dict[str, list[Span]] = defaultdict(list)
    for span in entity:
        if span in partners:
            shares[partners[span].mention.entity].append(span)
    if len(alone) > 1 and all(is_pronoun(span) for share in shares.values() for span in share):
        yield lone_entity, alone, anchor
    else:
        yield from ((lone_mention, (span,), anchor) for span in alone if span is not anchor)
    yield from ((mixed, tuple(share), anchor) for share in shares.values() if anchor not in share)
