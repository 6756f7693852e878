"""Whether an annotation has a reviewer's reading of a place, and the corrections that bring it about."""

from collections.abc import Iterator
from dataclasses import replace

from asrcoref.core.document import Mention
from asrcoref.corpus.recordings import nfc
from asrcoref.review.agreement.differences import Disagreement, HeldMention, Reading
from asrcoref.review.corrections.anchors import EditError, Positions
from asrcoref.review.corrections.derive import Annotation, derive, derive_speaker, derive_type, type_of
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.corrections.texts import forms, take_words


def holds(annotation: Annotation, disagreement: Disagreement, reading: Reading) -> bool:
    """Whether the annotation has at that place what this reviewer has."""
    mentions, position = annotation.mentions, disagreement.position
    if reading.words:
        theirs, (old, new) = reading.words
        return [nfc(word.form) for word in annotation.words[old.start : old.stop]] == forms(theirs, new)
    match disagreement.kind:
        case "break":
            return annotation.speakers.get(position) == (reading.value if reading.starts_sentence else None)
        case "speaker":
            return annotation.speaker_at(position) == reading.value
        case "type":
            return (mention := mentions.get(disagreement.spans[0])) is not None and type_of(
                mention
            ) == reading.value
    if [span for span in disagreement.spans if span in mentions] != [held.words for held in reading.mentions]:
        return False
    if any(held.head not in (None, mentions[held.words].head) for held in reading.mentions):
        return False
    if disagreement.kind == "head":
        return True
    pairs = {(held.entity, mentions[held.words].entity) for held in reading.mentions}
    if not len(pairs) == len(dict(pairs)) == len({entity for _, entity in pairs}):
        return False
    return all(_is_placed(annotation, held, reading) for held in reading.mentions)


def _is_placed(annotation: Annotation, held: HeldMention, reading: Reading) -> bool:
    """It must be with the partner that the page names, or if that is gone, with the next."""
    mention = annotation.mentions[held.words]
    partner = next(_partners(annotation, held, reading), None)
    if partner and annotation.mentions[partner].entity != mention.entity:
        return False
    if held.is_sure:
        return partner is not None
    return type_of(mention) == held.type and _is_unmixed(annotation, mention.entity, held, reading)


def _partners(annotation: Annotation, held: HeldMention, reading: Reading) -> Iterator[Positions]:
    """As the annotation has them, which may be with another reviewer's edges."""
    own = {other.words for other in reading.mentions}
    for span in held.partners:
        if (found := _counterpart(annotation, span, reading)) and found not in own:
            yield found


def _counterpart(annotation: Annotation, span: Positions, reading: Reading) -> Positions | None:
    if span in annotation.mentions:
        return span
    near = (own for own in annotation.mentions if own[0] <= span[-1] and span[0] <= own[-1])
    versions = (own for own in near if own not in reading.elsewhere)
    return min(versions, key=lambda own: (len({*own} ^ {*span}), own), default=None)


def _is_unmixed(annotation: Annotation, entity: str, held: HeldMention, reading: Reading) -> bool:
    """Whether the reviewer has no mention of this entity in another."""
    known = (
        reading.elsewhere.get(span) for span in annotation.members[entity] if span not in reading.disputed
    )
    return all(mention.entity == held.entity for mention in known if mention)


def _entity_for(annotation: Annotation, held: HeldMention, reading: Reading, taken: set[str]) -> str | None:
    """The annotation's entity that stands for the one in which the reviewer has this mention."""
    own = _counterpart(annotation, held.words, reading)
    for span in filter(None, (*_partners(annotation, held, reading), own)):
        entity = annotation.mentions[span].entity
        is_fit = (held.is_sure and span != own) or _is_unmixed(annotation, entity, held, reading)
        if is_fit and entity not in taken:
            return entity
    return None


def settle(patch: Patch, disagreement: Disagreement, reading: Reading) -> None:
    """Add the corrections that give the patch this reviewer's reading, or raise `EditError`."""
    present, wanted = Annotation.of(patch.editor), Annotation.of(patch.editor)
    if holds(present, disagreement, reading):
        return
    if reading.words:
        take_words(patch, reading.words[1], reading.words[0])
    elif disagreement.kind == "speaker":
        derive_speaker(patch, disagreement.position, reading.value)
    elif disagreement.kind == "type":
        derive_type(patch, disagreement.spans[0], reading.value)
    elif disagreement.kind == "break":
        (wanted.starts.add if reading.starts_sentence else wanted.starts.discard)(disagreement.position)
        _derive(patch, wanted)
        if reading.starts_sentence:
            derive_speaker(patch, disagreement.position, reading.value)
    elif disagreement.kind == "head":
        (held,) = reading.mentions
        wanted.mentions[held.words] = replace(patch.editor.mention(held.words), head=held.head)
        _derive(patch, wanted)
    else:
        _place_mentions(present, wanted, disagreement, reading)
        _derive(patch, wanted)
        for held in (held for held in reading.mentions if not held.is_sure):
            derive_type(patch, held.words, held.type)


def _place_mentions(
    present: Annotation, wanted: Annotation, disagreement: Disagreement, reading: Reading
) -> None:
    for span in disagreement.spans:
        wanted.mentions.pop(span, None)
    entities: dict[str, str] = {}
    for held in reading.mentions:
        if held.entity not in entities:
            # No id has a `#`, so that is an entity of its own.
            entities[held.entity] = (
                _entity_for(present, held, reading, {*entities.values()}) or f"#{held.entity}"
            )
        entity = entities[held.entity]
        # Links that it has now, and that the reviewer has too, are not in dispute here.
        for span in present.members[old.entity] if (old := present.mentions.get(held.words)) else ():
            kin = reading.elsewhere.get(span)
            if (
                kin
                and kin.entity == held.entity
                and span not in disagreement.spans
                and span not in reading.disputed
            ):
                wanted.mentions[span] = replace(present.mentions[span], entity=entity)
        wanted.mentions[held.words] = Mention(entity, held.words, held.head)


def _derive(patch: Patch, wanted: Annotation) -> None:
    for span in wanted.mentions:
        if not wanted.starts.isdisjoint(range(span[0] + 1, span[-1] + 1)):
            text = patch.editor.text(span)
            raise EditError(f"“{text}” would lie in two sentences. Settle the other difference there first")
    derive(patch, wanted, keep_ids=True)
