"""The places where reviewers differ, and how a third person takes one side.

Annotations are of one silver document, so a position names the same word in all of them:

    annotations = [Annotation.of(patch.editor) for patch in reviewers]
    for disagreement in disagreements(annotations):
        if not any(holds(Annotation.of(third.editor), disagreement, r) for r in disagreement.readings):
            settle(third, disagreement, disagreement.readings[chosen_reviewer])
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from asrcoref.core.document import Mention
from asrcoref.corpus.syntax.fixed import has_fixed_head
from asrcoref.review.agreement.chains import Chains, members_of
from asrcoref.review.corrections.anchors import EditError, Positions
from asrcoref.review.corrections.derive import Annotation, derive
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.patch import Patch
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


@dataclass(frozen=True)
class Reading:
    """What one reviewer has at a place."""

    mentions: tuple[HeldMention, ...] = ()
    starts_sentence: bool = False
    elsewhere: Mapping[Positions, Mention] = field(default_factory=dict, compare=False, repr=False)
    """All that reviewer's mentions."""


@dataclass(frozen=True)
class Disagreement:
    kind: Literal["mention", "entity", "head", "break"]
    """Whether there is a mention and on which words; its entity; its head; or a sentence break."""
    spans: tuple[Positions, ...]
    """The mentions in dispute, in the order of the text. For a break, the word that may start a sentence."""
    readings: tuple[Reading, ...]
    """One for each reviewer, in their order."""

    @property
    def position(self) -> int:
        return self.spans[0][0]


def disagreements(annotations: Sequence[Annotation]) -> list[Disagreement]:
    """In the order of the text. There is none only if the annotations are the same."""
    chains, members = Chains(annotations), list(map(members_of, annotations))

    def reading(reviewer: int, spans: Sequence[Positions]) -> Reading:
        held = []
        for mention in filter(None, map(annotations[reviewer].mentions.get, spans)):
            core = chains.cores[reviewer].get(mention.entity)
            kin = set(core.spans if core else members[reviewer][mention.entity]).difference(spans)
            partners = sorted(kin, key=lambda span: (abs(span[0] - mention.words[0]), span))
            head = mention.head if has_fixed_head(mention) else None
            # Any mention of a core will do. Without a core, each may be in dispute itself.
            shown = tuple(partners[:1] if core else partners)
            held.append(HeldMention(mention.words, mention.entity, shown, head, bool(core)))
        return Reading(tuple(held), elsewhere=annotations[reviewer].mentions)

    def readings(spans: Sequence[Positions]) -> tuple[Reading, ...]:
        return tuple(reading(reviewer, spans) for reviewer in range(len(annotations)))

    loose = {span for annotation in annotations for span in annotation.mentions} - chains.shared
    found = [Disagreement("mention", spans, readings(spans)) for spans in _overlapping(sorted(loose))]
    found += (Disagreement("entity", block.spans, readings(block.spans)) for block in chains.disputed())
    for span in chains.shared:
        mentions = [annotation.mentions[span] for annotation in annotations]
        if len({mention.head for mention in mentions}) > 1 and any(map(has_fixed_head, mentions)):
            heads = (Reading((HeldMention(span, m.entity, (), m.head),)) for m in mentions)
            found.append(Disagreement("head", (span,), tuple(heads)))
    starts = [annotation.starts for annotation in annotations]
    for start in set.union(*starts) - set.intersection(*starts):
        found.append(Disagreement("break", ((start,),), tuple(Reading((), start in own) for own in starts)))
    return sorted(found, key=lambda d: (d.position, d.kind, d.spans))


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


def holds(annotation: Annotation, disagreement: Disagreement, reading: Reading) -> bool:
    """Whether the annotation has at that place what this reviewer has."""
    mentions = annotation.mentions
    if disagreement.kind == "break":
        return (disagreement.position in annotation.starts) == reading.starts_sentence
    if [span for span in disagreement.spans if span in mentions] != [held.words for held in reading.mentions]:
        return False
    if any(held.head not in (None, mentions[held.words].head) for held in reading.mentions):
        return False
    if disagreement.kind == "head":
        return True
    pairs = {(held.entity, mentions[held.words].entity) for held in reading.mentions}
    if not len(pairs) == len(dict(pairs)) == len({entity for _, entity in pairs}):
        return False
    members = members_of(annotation)
    return all(
        mentions[held.words].entity == entity
        if (entity := _entity_of(annotation, held, reading))
        else _is_unmixed(members[mentions[held.words].entity], held, reading)
        for held in reading.mentions
    )


def _is_unmixed(chain: Sequence[Positions], held: HeldMention, reading: Reading) -> bool:
    """Whether the reviewer has no mention of this chain in another entity."""
    return all(reading.elsewhere[span].entity == held.entity for span in chain if span in reading.elsewhere)


def _entity_of(annotation: Annotation, held: HeldMention, reading: Reading) -> str | None:
    """The annotation's entity that stands for the one in which the reviewer has this mention."""
    members = {} if held.is_sure else members_of(annotation)
    entities = (annotation.mentions[span].entity for span in held.partners if span in annotation.mentions)
    return next((entity for entity in entities if _is_unmixed(members.get(entity, ()), held, reading)), None)


def settle(patch: Patch, disagreement: Disagreement, reading: Reading) -> None:
    """Add the corrections that give the patch this reviewer's reading, or raise `EditError`."""
    present, wanted = Annotation.of(patch.editor), Annotation.of(patch.editor)
    if holds(present, disagreement, reading):
        return
    if disagreement.kind == "break":
        wanted.starts ^= {disagreement.position}
    elif disagreement.kind == "head":
        (held,) = reading.mentions
        wanted.mentions[held.words] = replace(patch.editor.mention(held.words), head=held.head)
    else:
        for span in disagreement.spans:
            wanted.mentions.pop(span, None)
        for held in reading.mentions:
            # No id has a `#`, so this is an entity of its own.
            entity = _entity_of(present, held, reading) or f"#{held.entity}"
            # Links that it has now, and that the reviewer has too, are not in dispute here.
            for span in members_of(present)[old.entity] if (old := present.mentions.get(held.words)) else ():
                kin = reading.elsewhere.get(span)
                if kin and kin.entity == held.entity and span not in disagreement.spans:
                    wanted.mentions[span] = replace(present.mentions[span], entity=entity)
            wanted.mentions[held.words] = Mention(entity, held.words, held.head)
    for span in wanted.mentions:
        if not wanted.starts.isdisjoint(range(span[0] + 1, span[-1] + 1)):
            text = patch.editor.text(span)
            raise EditError(f"“{text}” would lie in two sentences. Settle the other difference there first")
    derive(patch, wanted, keep_ids=True)


def in_words(editor: Editor, disagreement: Disagreement, reading: Reading) -> str:
    """What a reviewer has there, such as `“il” with “le voisin” (e1)`. Any editor of the document will do."""
    if disagreement.kind == "break":
        return "a sentence starts here" if reading.starts_sentence else "no sentence starts here"
    if disagreement.kind == "head":
        head = reading.mentions[0].head
        return "no head" if head is None else f"the head is “{editor.text([head])}”"
    if disagreement.kind == "entity":
        return _whose(editor, reading.mentions[0])
    phrases = (f"“{editor.text(held.words)}”, {_whose(editor, held)}" for held in reading.mentions)
    return "; ".join(phrases) or "no mention"


def _whose(editor: Editor, held: HeldMention) -> str:
    company = f"with “{editor.text(held.partners[0])}”" if held.partners else "an entity of its own"
    return f"{company} ({entity_label(held.entity)})"
