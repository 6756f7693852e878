"""Coreference chains as JSON, with the times and speakers that the text has."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from asrcoref.document import Document, Mention, Sentence
from asrcoref.errors import StrPath
from asrcoref.formats.corpora.clock import Interval, covering, turn_time, word_items, word_times
from asrcoref.formats.corpora.flat import count_links
from asrcoref.formats.files import write_whole
from asrcoref.formats.registry import CorpusFormat

FORMAT_VERSION = 1


def write_chains(documents: Iterable[Document], path: StrPath) -> Counter[str]:
    """It returns what the format could not hold."""
    losses: Counter[str] = Counter()
    with write_whole(path) as file:
        file.write(f'{{"format_version": {FORMAT_VERSION}, "documents": [')
        for number, document in enumerate(documents):
            chains: dict[str, list[dict[str, Any]]] = {}
            for sentence in document.sentences:
                count_links(sentence, losses)
                known = word_items(sentence), word_times(sentence)
                for mention in sentence.mentions:
                    chains.setdefault(mention.entity, []).append(_mention(sentence, mention, *known))
            entities = [{"id": entity, "mentions": mentions} for entity, mentions in chains.items()]
            content = json.dumps({"id": document.id, "entities": entities}, ensure_ascii=False, indent=1)
            file.write(f"{',' * bool(number)}\n{content}")
        file.write("\n]}\n")
    return losses


def _mention(
    sentence: Sentence, mention: Mention, every: list[dict[str, str]], times: list[Interval | None]
) -> dict[str, Any]:
    items, spoken = (
        [every[position] for position in mention.words],
        covering([times[p] for p in mention.words]),
    )
    start, end = spoken or turn_time(sentence) or (None, None)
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
        "times": "words" if spoken else None if start is None else "sentence",
        "speaker": items[0].get("Speaker") or sentence.get("speaker"),
    }


FORMAT = CorpusFormat("chains", [".json"], write=write_chains)
