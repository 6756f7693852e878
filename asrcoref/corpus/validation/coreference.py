"""CorefUD's rules for mentions that could be read. They hold whether or not a sentence has a tree."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from asrcoref.core.document import STANDARD_FIELDS, Document, Mention, Sentence, comment_key
from asrcoref.core.errors import Problem
from asrcoref.corpus.links import links_of
from asrcoref.corpus.strict import ENTITY_TYPES


def check_mentions(document: Document) -> Iterator[Problem]:
    """Faults that lie in one sentence's mentions."""
    first_mentions: dict[str, Mention] = {}
    for sentence in document.sentences:
        yield from _check_spans(sentence)
        for mention in sentence.mentions:
            entity, first = mention.entity, first_mentions.setdefault(mention.entity, mention)
            if not mention.fields and not first.fields:
                continue
            if (etype := mention.fields.get("etype")) and etype not in ENTITY_TYPES:
                yield Problem(
                    mention.line,
                    "spurious-entity-type",
                    f"'{etype}' is not one of {', '.join(sorted(ENTITY_TYPES))}",
                )
            for name, code in (("etype", "entity-type-mismatch"), ("identity", "entity-identity-mismatch")):
                if (own := mention.fields.get(name, "")) != (earlier := first.fields.get(name, "")):
                    message = f"the {name} of {entity} is '{own}' here and '{earlier}' on line {first.line}"
                    yield Problem(mention.line, code, message)


def _check_spans(sentence: Sentence) -> Iterator[Problem]:
    reaching: list[Mention] = []
    for mention in sentence.mentions:
        reaching = [other for other in reaching if other.words[-1] >= mention.words[0]]
        for other in reaching:
            if other.words == mention.words:
                yield _between(other, mention, sentence, "same-span-entity-mentions", "have the same words")
            elif other.entity == mention.entity and other.crosses(mention):
                yield _between(other, mention, sentence, "crossing-mentions-same-entity", "cross")
            elif any(a < c <= b < d or c < a <= d < b for a, b in other.parts for c, d in mention.parts):
                yield replace(
                    _between(other, mention, sentence, "crossing-mentions", "cross"), severity="warning"
                )
        reaching.append(mention)


def _between(first: Mention, second: Mention, sentence: Sentence, code: str, verb: str) -> Problem:
    pair = " and ".join(f"{mention.entity} ({sentence.span_of(mention)})" for mention in (first, second))
    return Problem(second.line, code, f"the mentions of {pair} {verb}")


def check_links(document: Document) -> Iterator[Problem]:
    entities = {mention.entity for _, mention in document.mentions()}
    relations: dict[tuple[str, str], tuple[str, int]] = {}
    splits: dict[str, Mention] = {}
    for _, mention in document.mentions():
        if not (links := links_of(mention)):
            continue
        entity, fault = mention.entity, partial(Problem, mention.line)
        for index, link in enumerate(links):
            kind, antecedent = link.kind.lower(), link.antecedent
            if antecedent == entity:
                yield fault(f"spurious-{kind}-relation", f"{link} links an entity to itself")
            elif antecedent not in entities:
                message = f"{link}: {antecedent} has no mention in this document"
                yield fault(f"unknown-{kind}-antecedent", message)
            elif link in links[:index]:
                yield fault(f"repeated-{kind}-relation", f"{link} stands twice")
        for bridge in mention.bridges:
            relation, earlier = relations.setdefault(
                (bridge.antecedent, entity), (bridge.relation, mention.line)
            )
            if not re.fullmatch("[a-z]*", bridge.relation):
                message = f"the relation '{bridge.relation}' must be lower-case letters"
                yield fault("spurious-bridge-statement", message)
            elif relation != bridge.relation:
                message = f"Bridge={bridge.antecedent}<{entity} is '{relation}' on line {earlier}"
                yield fault("bridge-relation-mismatch", message)
        if mention.split_antecedents:
            first = splits.setdefault(entity, mention)
            if len(mention.split_antecedents) == 1:
                yield fault("only-one-split-antecedent", f"SplitAnte needs two antecedents for {entity}")
            elif set(first.split_antecedents) != set(mention.split_antecedents):
                yield fault(
                    "split-antecedent-mismatch", f"{entity} has other antecedents on line {first.line}"
                )


class FileChecker:
    """Rules that hold across the documents of one file."""

    def __init__(self) -> None:
        self._declaration: tuple[str, int] | None = None
        self._entities: dict[str, int] = {}

    def check(self, document: Document) -> Iterator[Problem]:
        for sentence in document.sentences:
            for offset, comment in enumerate(sentence.comments):
                if comment_key(comment) == "global.Entity":
                    yield from self._check_declaration(
                        comment.partition("=")[2].strip(), sentence.lines.start + offset
                    )
        if "GRP" in document.entity_fields:
            return  # Such ids are local to a document.
        for entity, mentions in document.entities().items():
            line = mentions[0][1].line
            if (earlier := self._entities.setdefault(entity, line)) != line:
                yield Problem(
                    line,
                    "entity-across-newdoc",
                    f"{entity} is already the id of an entity in another document, on line {earlier}",
                )

    def _check_declaration(self, value: str, line: int) -> Iterator[Problem]:
        if self._declaration is not None:
            if value != self._declaration[0]:
                yield Problem(
                    line,
                    "global-entity-mismatch",
                    f"global.Entity differs from that on line {self._declaration[1]}",
                )
            return
        self._declaration = value, line
        fields = tuple(value.split("-"))
        start = STANDARD_FIELDS if "other" in fields else STANDARD_FIELDS[:3]
        if (
            not re.fullmatch("[a-z]+(-[a-z]+)*", value)
            or fields[: len(start)] != start
            or len(set(fields)) < len(fields)
        ):
            yield Problem(
                line,
                "spurious-global-entity",
                f"'{value}' must be distinct lower-case names, from eid-etype-head-other on",
            )
