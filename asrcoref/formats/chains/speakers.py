"""The speaker layer: each person who speaks is an entity, with their `I` and the `you` said to them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from asrcoref.core.document import Document, Mention, reading_order
from asrcoref.formats.chains.persons import Personal, personals
from asrcoref.formats.chains.wording import Lexis, Place, phrases

_PERSON = {"etype": "person"}
_MAX_UNCAPITALISED_NAME_WORDS = 3


class SpeakerLayer(NamedTuple):
    document: Document
    speakers: dict[str, str]
    """Who each of the new entities is."""
    confidences: dict[Place, float]
    """Of the mentions that the rules have given to a speaker."""
    names: dict[str, Place]
    """Where each speaker first gives their own."""


def with_speaker_entities(
    document: Document, lexis: Lexis, settled: Collection[Place] = (), prefix: str = ""
) -> SpeakerLayer:
    """A form that is not yet a mention becomes one. A `settled` mention keeps its links."""
    found: dict[Place, Personal] = {
        (own.sentence, (own.position,)): own for own in personals(document, lexis)
    }
    entities: defaultdict[str, list[Place]] = defaultdict(list)
    for index, sentence in enumerate(document.sentences):
        for mention in sentence.mentions:
            entities[mention.entity].append((index, mention.words))
    known = {place for places in entities.values() for place in places}
    claimed = {
        place: own
        for place, own in found.items()
        if own.owner and (place in known or not _is_echo(own, lexis))
    }
    names: dict[str, Place] = {}
    for place, own in _introductions(document, lexis, found):
        names.setdefault(str(own.owner), place)
        claimed[place] = own

    owners = {place: str(own.owner) for place, own in claimed.items()}
    for places in entities.values():
        owner = _owner_of(places, claimed, found, lexis)
        for place in places:
            is_bound = place in settled and len(places) > 1
            if owner and (is_bound or not (place in found or place in claimed)):
                owners[place] = owner
            elif is_bound:
                owners.pop(place, None)

    left = {entity for entity, places in entities.items() if not owners.keys() >= set(places)}
    fresh = (name for number in count(1) if (name := f"{prefix}speaker{number}") not in left)
    ids = dict(zip(dict.fromkeys(owners[place] for place in sorted(owners)), fresh, strict=False))
    return SpeakerLayer(
        _relinked(document, {place: ids[owner] for place, owner in owners.items()}, known),
        {entity: speaker for speaker, entity in ids.items()},
        {place: own.confidence for place, own in claimed.items() if place in owners and place not in settled},
        {speaker: place for speaker, place in names.items() if owners.get(place) == speaker},
    )


def _is_echo(own: Personal, lexis: Lexis) -> bool:
    """The second word of `je me` or `vous vous` is no further mention."""
    pair, reference = lexis.forms[own.sentence][max(0, own.position - 1) : own.position + 1], lexis.reference
    is_one_person = reference.first_person.issuperset(pair) or reference.second_person.issuperset(pair)
    return len(pair) == 2 and is_one_person and pair[1] not in reference.possessives


def _introductions(
    document: Document, lexis: Lexis, found: Mapping[Place, Personal]
) -> Iterator[tuple[Place, Personal]]:
    """Each name that a speaker gives as their own, with the first person that introduces it."""
    for index in sorted({index for index, _ in found}):
        forms = lexis.forms[index]
        for phrase in phrases(lexis.reference.introduction, forms):
            own = next(filter(None, (found.get((index, (at,))) for at in phrase)), None)
            start = next(
                (at for at in range(phrase.stop, len(forms)) if forms[at] not in lexis.language.fillers), 0
            )
            if not (own and own.owner and start):
                continue
            words = tuple(lexis.name_from(index, start, len(forms)))
            for mention in () if lexis.has_capitals else document.sentences[index].mentions:
                is_short = (
                    len(lexis.content(index, mention.words))
                    == len(mention.words)
                    <= _MAX_UNCAPITALISED_NAME_WORDS
                )
                words = words or (mention.words if mention.words[0] == start and is_short else ())
            if words and not any(m.crosses(Mention("", words)) for m in document.sentences[index].mentions):
                yield (index, words), own


def _owner_of(
    places: list[Place], claimed: Mapping[Place, Personal], found: Collection[Place], lexis: Lexis
) -> str | None:
    """The speaker who has most of an entity's mentions, or who gives one of them as their name."""
    if named := next((claimed[place] for place in places if place in claimed and place not in found), None):
        return named.owner
    votes = Counter(
        claimed[place].owner if place in claimed else None
        for place in places
        if (place in claimed or place not in found)
        and lexis.forms[place[0]][place[1][0]] not in lexis.reference.relatives
    )
    return next((owner for owner, own in votes.items() if 2 * own > votes.total()), None)


def _relinked(document: Document, entities: Mapping[Place, str], known: Collection[Place]) -> Document:
    added: defaultdict[int, list[Mention]] = defaultdict(list)
    for index, words in entities.keys() - known:
        added[index].append(Mention("", words, words[0]))
    sentences = []
    for index, sentence in enumerate(document.sentences):
        mentions = (
            replace(own, entity=entity, fields={**own.fields, **_PERSON})
            if (entity := entities.get((index, own.words)))
            else own
            for own in sorted((*sentence.mentions, *added[index]), key=reading_order)
        )
        sentences.append(replace(sentence, mentions=tuple(mentions)))
    return replace(document, sentences=tuple(sentences))
