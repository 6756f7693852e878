"""A document's chains as plain data, with the times and speakers that its text has."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, repeat
from typing import Any, NamedTuple

from asrcoref.core.defaults import DEFAULT_LANGUAGE
from asrcoref.core.document import LANGUAGE_KEY, Document, Mention, Sentence
from asrcoref.formats.clock import covering, turn_time, word_items, word_times
from asrcoref.languages import get_language
from asrcoref.languages.profile import Language, fold

Chains = dict[str, Any]
_Places = dict[int, tuple[int, int]]

# A longer mention is a description, and makes a poor label.
_LABEL_WORDS = 6
_PRONOUN, _LONG, _NOUN_PHRASE, _NAME = range(4)


class _Member(NamedTuple):
    record: dict[str, Any]
    rank: int
    """How good a label it would be."""
    label: str


def chains_of(
    document: Document, confidences: Sequence[float | None] | None = None, language: str | None = None
) -> Chains:
    """`confidences` has one for each of the document's mentions."""
    profile = get_language(language or document.get(LANGUAGE_KEY) or DEFAULT_LANGUAGE)
    scores = repeat(None) if confidences is None else iter(confidences)
    entities: dict[str, list[_Member]] = {}
    lines, start = [], 0
    for sentence in document.sentences:
        line, places = _written(sentence, start)
        items, times, whole = word_items(sentence), word_times(sentence), turn_time(sentence)
        for mention in sentence.mentions:
            spoken = covering([times[position] for position in mention.words])
            begin, end = spoken or whole or (None, None)
            written = [places[position] for position in mention.words if position in places]
            text = _text(sentence, mention, items)
            record = {
                "text": text,
                "head": None if mention.head is None else sentence.words[mention.head].form,
                "sentence": sentence.id,
                "span": sentence.span_of(mention),
                "start": begin,
                "end": end,
                "times": "words" if spoken else None if begin is None else "sentence",
                "speaker": items[mention.words[0]].get("Speaker") or sentence.get("speaker"),
                "char_start": written[0][0] if written else None,
                "char_end": written[-1][1] if written else None,
                "confidence": next(scores),
            }
            label = _label(sentence, mention, line, start, places) or text
            member = _Member(record, _rank(sentence, mention, profile), label)
            entities.setdefault(mention.entity, []).append(member)
        lines.append(line)
        start += len(line) + 1
    described = [_entity(name, members) for name, members in entities.items()]
    return {"id": document.id, "audio": None, "text": "\n".join(lines), "entities": described}


def without_singletons(chains: Chains) -> Chains:
    return chains | {"entities": [entity for entity in chains["entities"] if entity["mentions"][1:]]}


def _written(sentence: Sentence, start: int) -> tuple[str, _Places]:
    """Its text, and where each word is. Both words of `du` are at `du`, and a zero is nowhere."""
    pieces, places = [], _Places()
    for form, positions, is_spaced in sentence.spaced_tokens():
        places |= dict.fromkeys(positions, (start, start + len(form)))
        pieces.append(form + " " * is_spaced)
        start += len(pieces[-1])
    return "".join(pieces).removesuffix(" "), places


def _text(sentence: Sentence, mention: Mention, items: list[dict[str, str]]) -> str:
    spaced = (sentence.words[p].form + " " * (items[p].get("SpaceAfter") != "No") for p in mention.words)
    return "".join(spaced).rstrip()


def _label(sentence: Sentence, mention: Mention, line: str, start: int, places: _Places) -> str:
    """Its words as people write them and search for them: `du` where it has both `de` and `le`."""
    pieces = []
    for place, group in groupby((p for p in mention.words if p in places), places.get):
        positions = list(group)
        first, end = places[positions[0]]
        if place in (places.get(positions[0] - 1), places.get(positions[-1] + 1)):
            pieces.append(" ".join(sentence.words[position].form for position in positions))
        else:
            pieces.append(line[first - start : end - start])
        pieces.append(" " * line.startswith(" ", end - start))
    return "".join(pieces).rstrip()


def _rank(sentence: Sentence, mention: Mention, language: Language) -> int:
    at = mention.words[0] if mention.head is None else mention.head
    head, forms = sentence.words[at], [fold(sentence.words[position].form) for position in mention.words]
    empty = language.pronouns | language.determiners | language.fillers | language.connectives
    if head.is_empty or head.upos == "PRON" or empty.issuperset(forms):
        return _PRONOUN
    if len(forms) > _LABEL_WORDS:
        return _LONG
    # Without tags, a capital shows a name, except at the start of a sentence, where only a bare word does.
    has_capital = head.form[:1].isupper() and (at > 0 or len(forms) == 1 or sentence.words[1].form.istitle())
    return _NAME if head.upos == "PROPN" or (head.upos in ("X", "_") and has_capital) else _NOUN_PHRASE


def _entity(name: str, members: list[_Member]) -> dict[str, Any]:
    """Of the best kind of mention, the commonest wording is the label, and then the first."""
    mentions = [member.record for member in members]
    uses = Counter(fold(mention["text"]) for mention in mentions)
    best = max(members, key=lambda member: (member.rank, uses[fold(member.record["text"])]))
    return {
        "id": name,
        "label": best.label,
        "speakers": list(dict.fromkeys(mention["speaker"] for mention in mentions if mention["speaker"])),
        "start": min(
            (mention["start"] for mention in mentions if mention["start"] is not None), default=None
        ),
        "mentions": mentions,
    }
