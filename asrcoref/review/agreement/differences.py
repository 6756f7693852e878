"""The places where reviewers differ, and what each of them has there.

All the annotations are on one text, so a position names the same word in each.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from asrcoref.core.document import Mention
from asrcoref.corpus.syntax.fixed import has_fixed_head
from asrcoref.review.agreement.chains import ChainBlocks
from asrcoref.review.corrections.anchors import Positions
from asrcoref.review.corrections.derive import Annotation, type_of
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.moves import Hunk
from asrcoref.review.corrections.texts import changes, forms, tokens_of
from asrcoref.review.corrections.wording import as_text
from asrcoref.review.labels import entity_label


@dataclass(frozen=True)
class HeldMention:
    """A mention as one reviewer has it."""

    words: Positions
    entity: str
    """The id in that reviewer's annotation. Another reviewer may have the same id for another entity."""
    partners: tuple[Positions, ...]
    """Mentions elsewhere that show which entity that is, the surest first. None for an entity of its own."""
    head: int | None = None
    """If the reviewer set it, or if the head is what is in dispute."""
    is_sure: bool = False
    """Whether every reviewer has its first partner, so that this partner alone tells the entity."""
    type: str = ""


@dataclass(frozen=True)
class Reading:
    """What one reviewer has at a place."""

    mentions: tuple[HeldMention, ...] = ()
    starts_sentence: bool = False
    value: str = ""
    """The words, the speaker or the type."""
    elsewhere: Mapping[Positions, Mention] = field(default_factory=dict, compare=False, repr=False)
    """All that reviewer's mentions."""
    disputed: Set[Positions] = field(default=frozenset(), compare=False, repr=False)
    """Those of them whose entity is settled at another place."""
    words: tuple[Editor, Hunk] | None = field(default=None, compare=False, repr=False)
    """The reviewer's text, and the words of it that stand for some of the common text."""


@dataclass(frozen=True)
class Disagreement:
    kind: Literal["mention", "entity", "head", "type", "break", "speaker", "words"]
    """Whether there is a mention and on which words; its entity, head or type; or something of the text."""
    spans: tuple[Positions, ...]
    """The mentions in dispute, in the order of the text. Or else the words, or the first of a sentence."""
    readings: tuple[Reading, ...]
    """One for each reviewer, in their order."""

    @property
    def position(self) -> int:
        return self.spans[0][0]


def in_text_order(disagreement: Disagreement) -> tuple[object, ...]:
    """Words come first, since the rest lies on them."""
    return disagreement.position, disagreement.kind != "words", disagreement.kind, disagreement.spans


class Readings:
    """The annotations of several reviewers, side by side."""

    def __init__(self, annotations: Sequence[Annotation]) -> None:
        self.annotations, self.chains = annotations, ChainBlocks(annotations)
        self._disputed = {span for block in self.chains.disputed() for span in block.spans}

    def disagreements(self) -> Iterator[Disagreement]:
        chains, annotations = self.chains, self.annotations
        loose = {span for own in annotations for span in own.mentions} - chains.shared
        yield from map(self.on_mentions, _overlapping(sorted(loose)))
        disputed = list(chains.disputed())
        yield from (self.on_entity(block.spans) for block in disputed)
        for span in chains.shared:
            mentions = [own.mentions[span] for own in annotations]
            if len({mention.head for mention in mentions}) > 1 and any(map(has_fixed_head, mentions)):
                yield self.on_head(span)
        starts = [own.starts for own in annotations]
        shared = set.intersection(*starts)
        yield from map(self.on_break, set.union(*starts) - shared)
        types = (self.on_type(block.spans[0]) for block in set(chains.blocks).difference(disputed))
        yield from (own for own in (*types, *map(self.on_speaker, shared)) if len(set(own.readings)) > 1)

    def on_mentions(self, spans: tuple[Positions, ...]) -> Disagreement:
        """A link that is in dispute too is left out of it, so that one may be taken from each reviewer."""
        readings = (replace(own, disputed=self._disputed) for own in self.on_entity(spans).readings)
        return Disagreement("mention", spans, tuple(readings))

    def on_entity(self, spans: tuple[Positions, ...]) -> Disagreement:
        each = enumerate(self.annotations)
        return Disagreement(
            "entity", spans, tuple(Reading(self._held(n, spans), elsewhere=a.mentions) for n, a in each)
        )

    def on_head(self, span: Positions) -> Disagreement:
        heads = (HeldMention(span, "", (), own.mentions[span].head) for own in self.annotations)
        return Disagreement("head", (span,), tuple(Reading((head,)) for head in heads))

    def on_type(self, span: Positions) -> Disagreement:
        readings = (Reading(value=type_of(own.mentions[span])) for own in self.annotations)
        return Disagreement("type", (span,), tuple(readings))

    def on_break(self, start: int) -> Disagreement:
        readings = (Reading((), start in own.starts, own.speakers.get(start, "")) for own in self.annotations)
        return Disagreement("break", ((start,),), tuple(readings))

    def on_speaker(self, start: int) -> Disagreement:
        readings = (Reading(value=own.speakers[start]) for own in self.annotations)
        return Disagreement("speaker", ((start,),), tuple(readings))

    def _held(self, reviewer: int, spans: Sequence[Positions]) -> tuple[HeldMention, ...]:
        annotation, held = self.annotations[reviewer], []
        for mention in filter(None, map(annotation.mentions.get, spans)):
            core = self.chains.cores[reviewer].get(mention.entity)
            sure = set(core.spans if core else ()).difference(spans)
            kin = sure or set(annotation.members[mention.entity]).difference(spans)
            partners = sorted(kin, key=lambda span: (abs(span[0] - mention.words[0]), span))
            head = mention.head if has_fixed_head(mention) else None
            # Any mention of a core will do. Without a core, each may be in dispute itself.
            shown = tuple(partners[:1] if sure else partners)
            held.append(HeldMention(mention.words, mention.entity, shown, head, bool(sure), type_of(mention)))
        return tuple(held)


def disagreements(annotations: Sequence[Annotation]) -> list[Disagreement]:
    """In the order of the text. There is none only if the annotations are the same."""
    return sorted(Readings(annotations).disagreements(), key=in_text_order)


def corrected_words(silver: Editor, reviewers: Sequence[Editor], text: Editor) -> Iterator[Disagreement]:
    """Each stretch in which a reviewer has corrected the silver's words, whether they agree on it or not."""
    if not any(own.wording for own in reviewers):
        return
    versions = [_kept(silver, own) for own in (silver, text, *reviewers)]
    for first, last in pairwise(sorted(set(versions[0]).intersection(*versions))):
        before, present, *theirs = (range(own[first] + 1, own[last]) for own in versions)
        pairs = list(zip(reviewers, theirs, strict=True))
        if any(forms(own, span) != forms(silver, before) for own, span in pairs if span or before):
            readings = (
                Reading(value=as_text(tokens_of(own, span)), words=(own, Hunk(present, span)))
                for own, span in pairs
            )
            shown = tuple(present) or (min(present.start, len(text.words) - 1),)
            yield Disagreement("words", (shown,), tuple(readings))


def is_disputed(words: Disagreement) -> bool:
    said = (reading.words for reading in words.readings if reading.words)
    return len({tuple(forms(editor, hunk.new)) for editor, hunk in said}) > 1


def _kept(silver: Editor, version: Editor) -> dict[int, int]:
    """The place of each silver word that is unchanged, and of one more at each end of the text."""
    kept, old, new = dict[int, int](), -1, -1
    for hunk in (*changes(silver, version), Hunk(range(len(silver.words) + 1, 0), range(0))):
        kept |= {position: position + new - old for position in range(old, hunk.old.start)}
        old, new = hunk.old.stop, hunk.new.stop
    return kept


def _overlapping(spans: Sequence[Positions]) -> Iterator[tuple[Positions, ...]]:
    """Spans that lie on the same stretch are versions of one mention, and make one place."""
    first, end = 0, -1
    for index, span in enumerate(spans):
        if index and span[0] > end:
            yield tuple(spans[first:index])
            first = index
        end = max(end, span[-1])
    if spans:
        yield tuple(spans[first:])


def in_words(editor: Editor, disagreement: Disagreement, reading: Reading) -> str:
    """What a reviewer has there, such as `“il”, with “le voisin” (e1)`. The editor has the common text."""
    first = editor.text(disagreement.spans[0])
    match disagreement.kind:
        case "words":
            return f"“{reading.value}”" if reading.value else "no words"
        case "speaker":
            return f"said by {reading.value}" if reading.value else "no speaker"
        case "break" if reading.starts_sentence:
            return "a sentence starts here" + f", said by {reading.value}" * bool(reading.value)
        case "break":
            return "no sentence starts here"
        case "type":
            return f"“{first}” has the type {reading.value}" if reading.value else f"“{first}” has no type"
        case "head":
            head = reading.mentions[0].head
            return "no head" if head is None else f"the head is “{editor.text([head])}”"
        case "entity":
            others = len(disagreement.spans) - 1
            return f"“{first}”{f' and {others} more' * bool(others)}, {_whose(editor, reading.mentions[0])}"
    phrases = (
        f"“{editor.text(held.words)}”, {_whose(editor, held, reading.mentions)}" for held in reading.mentions
    )
    return "; ".join(phrases) or "no mention"


def _whose(editor: Editor, held: HeldMention, nearby: Sequence[HeldMention] = ()) -> str:
    kin = (other.words for other in nearby if other.entity == held.entity and other is not held)
    partner = next(iter((*held.partners, *kin)), None)
    company = f"with “{editor.text(partner)}”" if partner else "an entity of its own"
    return f"{company} ({entity_label(held.entity)})"
