"""Coreference chains as JSON, with the times and speakers that the text has."""

import json
from collections.abc import Iterable
from typing import Any

from asrcoref.document import Document, Mention, Sentence
from asrcoref.errors import StrPath
from asrcoref.formats.files import write_whole
from asrcoref.formats.registry import CorpusFormat
from asrcoref.formats.times import parse_seconds

FORMAT_VERSION = 1


def write_chains(documents: Iterable[Document], path: StrPath) -> None:
    with write_whole(path) as file:
        file.write(f'{{"format_version": {FORMAT_VERSION}, "documents": [')
        for number, document in enumerate(documents):
            entities = [
                {"id": entity, "mentions": [_mention(*pair) for pair in mentions]}
                for entity, mentions in document.entities().items()
            ]
            content = json.dumps({"id": document.id, "entities": entities}, ensure_ascii=False, indent=1)
            file.write(f"{',' * bool(number)}\n{content}")
        file.write("\n]}\n")


def _mention(sentence: Sentence, mention: Mention) -> dict[str, Any]:
    items = [_misc(sentence, position) for position in mention.words]
    starts, ends = (
        [int(own[key]) / 1000 for own in items if own.get(key, "").isdecimal()]
        for key in ("AlignBegin", "AlignEnd")
    )
    turn = [
        time for time in map(parse_seconds, (sentence.get("turn_time") or "").split()) if time is not None
    ]
    start, end, times = (
        (min(starts), max(ends), "words")
        if starts and ends
        else (*turn, "sentence")
        if len(turn) == 2
        else (None,) * 3
    )
    spaces = ("" if own.get("SpaceAfter") == "No" else " " for own in items)
    return {
        "text": "".join(
            sentence.words[p].form + space for p, space in zip(mention.words, spaces, strict=True)
        ).rstrip(),
        "head": None if mention.head is None else sentence.words[mention.head].form,
        "sentence": sentence.id,
        "span": sentence.span_of(mention),
        "start": start,
        "end": end,
        "times": times,
        "speaker": items[0].get("Speaker") or sentence.get("speaker"),
    }


def _misc(sentence: Sentence, position: int) -> dict[str, str]:
    """With that of the multiword token that the word is in."""
    word = sentence.words[position]
    tokens = (t for t in sentence.multiword_tokens if not word.is_empty and t.first <= int(word.id) <= t.last)
    inherited = (
        item
        for token in tokens
        for item in token.misc
        if item != "SpaceAfter=No" or token.last == int(word.id)
    )
    return {name: value for name, _, value in (item.partition("=") for item in (*inherited, *word.misc))}


FORMAT = CorpusFormat("chains", [".json"], write=write_chains)
