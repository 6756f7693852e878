"""How well the speaker layer gives the first and second person to the people who speak.

    uv run python benchmarks/speaker_layer.py GUM.conllu [--model en-spoken]

It reads the spoken genres. The layer gets the words and the speakers, and no mention, link, tag or tree of
the gold. With --model, it gets that model's mentions and links too.

A link goes from a pronoun to a speaker. A speaker's gold entity is the one that has most of their `I`, or, if
they never say it, most of the `you` in the sentences that GUM says are addressed to them alone.
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import replace

from asrcoref import Document, Resolver, Word, read_corefud
from asrcoref.formats.chains.speakers import with_speaker_entities
from asrcoref.formats.chains.wording import Lexis, Place
from asrcoref.languages import get_language

GENRES = ("conversation", "court", "interview", "podcast", "speech", "vlog")
# Apart from the profile's, so that a form which the profile lacks is a miss.
PERSONS = dict.fromkeys("i me my mine myself".split(), "first")
PERSONS |= dict.fromkeys("you your yours yourself ya".split(), "second")


def pronouns(document: Document) -> dict[Place, tuple[str, str]]:
    """The person and the entity of each."""
    return {
        (index, mention.words): (person, mention.entity)
        for index, sentence in enumerate(document.sentences)
        for mention in sentence.mentions
        if (person := PERSONS.get(sentence.text_of(mention).lower()))
    }


def gold_entities(document: Document) -> dict[str, str]:
    votes = {"first": defaultdict(Counter), "second": defaultdict(Counter)}
    for (index, _), (person, entity) in pronouns(document).items():
        votes[person][document.sentences[index].get("speaker" if person == "first" else "addressee")][
            entity
        ] += 1
    speakers = {sentence.get("speaker") for sentence in document.sentences} - {None}
    chosen = {speaker: votes["first"][speaker] or votes["second"][speaker] for speaker in speakers}
    return {speaker: own.most_common(1)[0][0] for speaker, own in chosen.items() if own}


def bare(document: Document) -> Document:
    sentences = (
        replace(own, mentions=(), words=tuple(Word(word.id, word.form, misc=word.misc) for word in own.words))
        for own in document.sentences
    )
    return replace(document, sentences=tuple(sentences))


def counts(gold: Document, given: Document) -> Counter[tuple[str, str]]:
    layer = with_speaker_entities(given, Lexis(given, get_language("en")))
    entities, truth = gold_entities(gold), pronouns(gold)
    found = Counter((person, "gold") for person, entity in truth.values() if entity in entities.values())
    for place, (person, entity) in pronouns(layer.document).items():
        if speaker := layer.speakers.get(entity):
            found[person, "made"] += 1
            found[person, "right"] += place in truth and truth[place][1] == entities.get(speaker)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    resolve = Resolver(arguments.model).resolve if arguments.model else lambda document: document
    spoken = [own for own in read_corefud(arguments.corpus) if own.id.split("_")[1] in GENRES]
    total = sum((counts(own, resolve(bare(own))) for own in spoken), Counter())
    print(f"{len(spoken)} documents\n\n| Person | Gold links | Precision | Recall |\n|---|--:|--:|--:|")
    for name, persons in {"First": ["first"], "Second": ["second"], "Both": ["first", "second"]}.items():
        gold, made, right = (sum(total[own, key] for own in persons) for key in ("gold", "made", "right"))
        print(f"| {name} | {gold:,} | {100 * right / made:.1f} | {100 * right / gold:.1f} |")


if __name__ == "__main__":
    main()
