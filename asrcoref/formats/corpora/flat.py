"""A document as the formats see it in which a mention is one unbroken stretch of spoken words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from asrcoref.core.document import Document, Mention, Sentence, reading_order


def count_links(sentence: Sentence, losses: Counter[str]) -> None:
    """For a format that has no place for the links between entities."""
    losses["bridging and split-antecedent links left out"] += sum(
        len(mention.bridges) + len(mention.split_antecedents) for mention in sentence.mentions
    )


def without_zeros(document: Document, losses: Counter[str]) -> Iterator[Sentence]:
    """Its sentences without empty nodes, and without the links between entities."""
    for sentence in document.sentences:
        count_links(sentence, losses)
        overt = {
            old: new for new, old in enumerate(n for n, w in enumerate(sentence.words) if not w.is_empty)
        }
        mentions = []
        for mention in sentence.mentions:
            if words := tuple(overt[word] for word in mention.words if word in overt):
                head = None if mention.head is None else overt.get(mention.head)
                mentions.append(Mention(mention.entity, words, head, mention.fields))
            else:
                losses["zero mentions left out"] += 1
        yield replace(sentence, words=tuple(sentence.words[old] for old in overt), mentions=tuple(mentions))


def part_with_head(mention: Mention) -> tuple[int, ...]:
    head = mention.words[0] if mention.head is None else mention.head
    return next(tuple(range(first, last + 1)) for first, last in mention.parts if first <= head <= last)


def unbroken(document: Document, losses: Counter[str]) -> Iterator[Sentence]:
    """The same, with each discontinuous mention cut to the part that has its head."""
    for sentence in without_zeros(document, losses):
        spans: dict[tuple[int, ...], Mention] = {}
        for mention in sorted(sentence.mentions, key=lambda own: own.is_discontinuous):
            if (words := part_with_head(mention)) in spans:
                losses["mentions left out, because what remains of them is another mention"] += 1
                continue
            losses["discontinuous mentions cut to the part with their head"] += mention.is_discontinuous
            spans[words] = replace(mention, words=words)
        yield replace(sentence, mentions=tuple(sorted(spans.values(), key=reading_order)))
