"""Examples from an annotated document, and the same ones on another transcript of it."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from asrcoref.core.annotated import unannotated
from asrcoref.core.defaults import MIN_MATCH
from asrcoref.core.document import Document, Word
from asrcoref.core.errors import AsrcorefError
from asrcoref.evaluation.aligned import carry
from asrcoref.evaluation.spans import Span, spans_of
from asrcoref.gtm.examples import GtmExample
from asrcoref.gtm.passages import Passages
from asrcoref.gtm.scores import bare
from asrcoref.languages import get_language
from asrcoref.languages.profile import Language

# The share of their words that two mentions have in common, if one is the other with moved edges.
_MIN_OVERLAP = 0.5


@dataclass(repr=False)
class Extraction:
    """The examples that `extract_gtm` made. They add across documents."""

    examples: list[GtmExample] = field(default_factory=list)
    projected: list[GtmExample] = field(default_factory=list)
    """The same ones in the same order, on the projection's text, if there is one."""
    left_out: Counter[str] = field(default_factory=Counter)
    """The pronouns that gave no example, by reason."""

    def __repr__(self) -> str:
        return f"<Extraction of {len(self.examples):,} examples: {self.left_out.total():,} left out>"

    def __add__(self, other: "Extraction") -> "Extraction":
        return Extraction(*(value + vars(other)[name] for name, value in vars(self).items()))


class _Question(NamedTuple):
    id: str
    mentions: tuple[Span, Span, Span]
    answers: tuple[bool, bool]


def extract_examples(
    document: Document, projection: Document | None, language: str, reach: int, pool: int
) -> Extraction:
    """An example for each third-person pronoun that is one of the last `pool` entities named before it.

    They must be named within `reach` words. The wrong candidate is drawn from the same pool, so that
    nothing but recency tells which of the two is right. Raises `MismatchError` if the projection has
    another text.
    """
    if reach < 1 or pool < 2:
        raise AsrcorefError("the reach must be 1 word or more, and the pool 2 entities or more.")
    found, spans, name = Extraction(), spans_of(document), document.id or ""
    ours, theirs = Passages(document), projection and Passages(projection)
    questions = list(_questions(document, spans, ours, get_language(language), reach, pool, found.left_out))
    places = _counterparts(document, spans, projection, language) if projection and questions else {}
    for question in questions:
        example = ours.example(question.id, [own.nodes for own in question.mentions], question.answers, name)
        twin = None
        if theirs and all(own in places for own in question.mentions):
            twin = theirs.example(
                question.id, [places[own] for own in question.mentions], question.answers, name
            )
        if not example:
            found.left_out["with mentions that have no words of their own"] += 1
        elif theirs and not twin:
            lost = "candidate" if question.mentions[0] in places else "pronoun"
            found.left_out[f"whose {lost} the projection lacks"] += 1
        else:
            found.examples.append(example)
            found.projected += [twin] if twin else []
    return found


def _questions(
    document: Document,
    spans: Sequence[Span],
    passages: Passages,
    language: Language,
    reach: int,
    pool: int,
    left_out: Counter[str],
) -> Iterator[_Question]:
    sizes = Counter(span.mention.entity for span in spans)
    named: list[Span] = []
    asked: set[int] = set()
    # Of mentions that end together, the longest comes last, and so counts as the nearest.
    for span in sorted(spans, key=lambda own: (own.nodes[-1], -own.nodes[0])):
        words = [document.sentences[span.sentence].words[position] for position in span.mention.words]
        if _is_unannotated(document, span):
            is_asked = len(words) == 1 and _is_anaphor(words[0], language)
            left_out.update(["on which the annotation is silent"] * is_asked)
            continue
        if span.is_zero:
            left_out.update(["that are zeros"] * _is_anaphor(words[0], language))
        if span.is_zero or span.mention.is_discontinuous:
            continue
        if len(words) > 1 or not _is_pronoun(words[0], language):
            named.append(span)
        elif _is_anaphor(words[0], language) and span.head not in asked:
            asked.add(span.head)
            entities = _last_named(named, span, passages, reach, pool)
            right = entities.pop(span.mention.entity, None)
            others = [own for own in entities.values() if right and set(own.nodes).isdisjoint(right.nodes)]
            if right and others:
                name = f"{document.id}:{span.sentence + 1}:{words[0].id}"
                a, b = sorted((right, random.Random(name).choice(others)), key=lambda own: own.nodes)
                yield _Question(name, (span, a, b), (a is right, b is right))
            elif right:
                left_out["with no second candidate"] += 1
            elif sizes[span.mention.entity] == 1:
                left_out["that corefer with nothing"] += 1
            else:
                left_out["with no named antecedent in reach"] += 1


def _is_unannotated(document: Document, span: Span) -> bool:
    """By its head, since a mention that is known may have such a word inside it."""
    head = span.mention.words[0] if span.mention.head is None else span.mention.head
    return head in unannotated(document.sentences[span.sentence])


def _last_named(
    named: Sequence[Span], pronoun: Span, passages: Passages, reach: int, pool: int
) -> dict[str, Span]:
    """The last mention of each of the last entities."""
    entities: dict[str, Span] = {}
    for span in reversed(named):
        distance = passages.position(pronoun.head) - passages.position(span.nodes[-1])
        if len(entities) == pool or distance > reach:
            break
        if span.nodes[-1] < pronoun.head:
            entities.setdefault(span.mention.entity, span)
    return entities


def _is_pronoun(word: Word, language: Language) -> bool:
    """For a mention of one word. Taggers take many a pronoun of speech for an article or a conjunction."""
    form = bare(word.form)
    is_listed = form in language.pronouns or form in language.anaphors or form in language.determiners
    return is_listed or word.upos in ("PRON", "DET", "SCONJ", "ADP")


def _is_anaphor(word: Word, language: Language) -> bool:
    """By the profile if it knows the word, and otherwise by the word's features."""
    if (form := bare(word.form)) in language.anaphors or form in language.pronouns:
        return form in language.anaphors
    features = set(word.feats.split("|"))
    return "PronType=Prs" in features and features.isdisjoint({"Person=1", "Person=2", "Reflex=Yes"})


def _counterparts(
    document: Document, spans: Sequence[Span], projection: Document, language: str
) -> dict[Span, tuple[int, ...]]:
    """The projection's own mention is taken, for a reviewer may have moved its edges."""
    at: dict[int, list[tuple[int, ...]]] = {}
    for span in spans_of(projection):
        for node in () if _is_unannotated(projection, span) else span.nodes:
            at.setdefault(node, []).append(span.nodes)
    found: dict[Span, tuple[int, ...]] = {}
    for span, (place, _) in zip(spans, carry(document, projection, language, MIN_MATCH), strict=True):
        if place and (overlaps := {nodes: _overlap(nodes, place.nodes) for nodes in at.get(place.head, ())}):
            best = max(overlaps, key=overlaps.__getitem__)
            found |= {span: best} if overlaps[best] >= _MIN_OVERLAP else {}
    return found


def _overlap(a: Sequence[int], b: Sequence[int]) -> float:
    return len({*a} & {*b}) / len({*a} | {*b})
