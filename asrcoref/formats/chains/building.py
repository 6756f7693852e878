"""A document's chains: its mentions with their times and speakers, in entities that are fit for an index."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby

from asrcoref.core.chains import ChainEntity, ChainMention, Chains, ChainSentence, MentionKind
from asrcoref.core.defaults import DEFAULT_LANGUAGE
from asrcoref.core.document import LANGUAGE_KEY, Document, Mention, Sentence
from asrcoref.formats.chains.joining import Member, joined, main_name
from asrcoref.formats.chains.placing import Offsets, placed
from asrcoref.formats.chains.ranking import best_label, speaker_name, weight_of
from asrcoref.formats.chains.speakers import with_speaker_entities
from asrcoref.formats.chains.wording import Lexis, Place
from asrcoref.formats.clock import covering, turn_time, word_speakers, word_times
from asrcoref.languages import get_language


def places_of(document: Document) -> list[Place]:
    """Those of its `mentions()`, in their order."""
    return [
        (index, own.words) for index, sentence in enumerate(document.sentences) for own in sentence.mentions
    ]


def chains_of(
    document: Document,
    confidences: Sequence[float | None] | None = None,
    language: str | None = None,
    *,
    settled: Collection[Place] = (),
    text: str | None = None,
) -> Chains:
    """`confidences` has one for each mention. `text` is what the document was tokenised from.

    No rule overturns a link that a person has `settled`, as all are in a document with no confidences.
    """
    profile = get_language(language or document.get(LANGUAGE_KEY) or DEFAULT_LANGUAGE)
    lexis, places = Lexis(document, profile), places_of(document)
    settled = set(places if confidences is None else settled)
    layer = with_speaker_entities(document, lexis, settled)
    scores = {} if confidences is None else dict(zip(places, confidences, strict=True)) | layer.confidences
    text, offsets = placed(document, text)

    members, sentences = list[Member](), []
    for index, (sentence, own) in enumerate(zip(layer.document.sentences, offsets, strict=True)):
        members += _members(sentence, index, text, own, lexis, scores, settled)
        if own:
            start, end = turn_time(sentence) or covering(word_times(sentence)) or (None, None)
            edges = own[min(own)][0], own[max(own)][1]
            sentences.append(ChainSentence(sentence.id, *edges, start, end, sentence.get("speaker")))
    given = {
        speaker: _written(document.sentences[index], words, text, offsets[index])
        for speaker, (index, words) in layer.names.items()
    }
    names = {entity: given.get(who) or speaker_name(who) for entity, who in layer.speakers.items()}
    entities = [
        _entity(entity, own, layer.speakers.get(entity), names.get(entity), lexis)
        for entity, own in joined(members, names, lexis).items()
    ]
    entities.sort(key=lambda entity: -entity.weight)
    return Chains(document.id, profile.code, text, text, tuple(sentences), ()).with_entities(tuple(entities))


def _members(
    sentence: Sentence,
    index: int,
    text: str,
    offsets: Mapping[int, Offsets],
    lexis: Lexis,
    scores: Mapping[Place, float | None],
    settled: Collection[Place],
) -> Iterator[Member]:
    if not sentence.mentions:
        return
    speakers, times, whole = word_speakers(sentence), word_times(sentence), turn_time(sentence)
    seen = set[str]()
    for mention in sentence.mentions:
        spoken = covering([times[position] for position in mention.words])
        start, end = spoken or whole or (None, None)
        written = [offsets[position] for position in mention.words if position in offsets]
        first, last = (written[0][0], written[-1][1]) if written else (None, None)
        name = lexis.name_in(index, mention)
        record = ChainMention(
            text=text[first:last] if written else sentence.text_of(mention),
            head=None if mention.head is None else sentence.words[mention.head].form,
            sentence=sentence.id,
            span=sentence.span_of(mention),
            char_start=first,
            char_end=last,
            start=start,
            end=end,
            times="words" if spoken else None if start is None else "sentence",
            speaker=speakers[mention.words[0]],
            confidence=scores.get((index, mention.words)),
            kind="name" if name else _kind(index, mention, lexis, mention.entity in seen),
        )
        seen.add(mention.entity)
        fluent = [at for at in mention.words if lexis.forms[index][at] not in lexis.language.fillers]
        label = _written(sentence, fluent, text, offsets) or record.text
        is_settled = (index, mention.words) in settled
        yield Member(index, mention, record, label, _written(sentence, name, text, offsets), is_settled)


def _kind(index: int, mention: Mention, lexis: Lexis, has_antecedent_here: bool) -> MentionKind:
    if lexis.content(index, mention.words):
        return "noun"
    is_relative = lexis.forms[index][mention.words[-1]] in lexis.reference.relatives
    return "relative" if is_relative and has_antecedent_here else "pronoun"


def _written(sentence: Sentence, words: Sequence[int], text: str, offsets: Mapping[int, Offsets]) -> str:
    """As people write them and search for them: `du` for both `de` and `le`, and `le` for that alone."""
    pieces, previous = [], None
    for (start, end), group in groupby((at for at in words if at in offsets), offsets.__getitem__):
        positions = list(group)
        pieces.append(" " * (previous not in (None, start)))
        if (start, end) in (offsets.get(positions[0] - 1), offsets.get(positions[-1] + 1)):
            pieces.append(" ".join(sentence.words[position].form for position in positions))
        else:
            pieces.append(text[start:end])
        previous = end
    return " ".join("".join(pieces).split())


def _entity(
    entity: str, members: list[Member], speaker: str | None, name: str | None, lexis: Lexis
) -> ChainEntity:
    types = Counter(filter(None, (member.mention.fields.get("etype") for member in members)))
    kind = "person" if speaker else max(types, key=types.__getitem__, default=None)
    name = name if speaker else main_name(members)
    label = (name or speaker) if speaker else best_label(members, name, lexis)
    weight = weight_of(members, kind, bool(speaker), lexis)
    return ChainEntity(entity, label, name, kind, speaker, weight, tuple(own.record for own in members))
