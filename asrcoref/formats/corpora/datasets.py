"""JSON Lines for Hugging Face `datasets`: a document on each line.

That library takes a column's type from the first lines, so nothing here is ever null. A time that is not
known is -1, and a missing speaker or type is the empty string.
"""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from asrcoref.core.annotated import unannotated
from asrcoref.core.document import LANGUAGE_KEY, Document, Sentence
from asrcoref.files.plain import write_whole
from asrcoref.formats.clock import Interval, covering, turn_time, word_speakers, word_times
from asrcoref.formats.corpora.flat import without_zeros
from asrcoref.formats.registry import CorpusFormat


def write_datasets(documents: Iterable[Document], path: Path) -> Counter[str]:
    losses: Counter[str] = Counter()
    with write_whole(path) as file:
        for place, document in enumerate(documents, 1):
            sentences, mentions = [], []
            for number, sentence in enumerate(without_zeros(document, losses)):
                times = word_times(sentence)
                sentences.append(_sentence(sentence) | _times(turn_time(sentence) or covering(times)))
                for mention in sentence.mentions:
                    mentions.append(
                        {
                            "entity": mention.entity,
                            "sentence": number,
                            "words": mention.words,
                            "head": -1 if mention.head is None else mention.head,
                            "text": sentence.text_of(mention),
                            "etype": mention.fields.get("etype", ""),
                            **_times(covering([times[word] for word in mention.words])),
                        }
                    )
            record = {
                "id": document.id or f"document-{place}",
                "recording": document.get("recording") or "",
                "language": document.get(LANGUAGE_KEY) or "",
            }
            file.write(
                json.dumps(record | {"sentences": sentences, "mentions": mentions}, ensure_ascii=False) + "\n"
            )
    return losses


def _sentence(sentence: Sentence) -> dict[str, Any]:
    marked = unannotated(sentence)
    return {
        "id": sentence.id or "",
        "text": sentence.text,
        "speaker": sentence.get("speaker") or "",
        "words": [word.form for word in sentence.words],
        "speakers": [speaker or "" for speaker in word_speakers(sentence)],
        "annotated": [place not in marked for place in range(len(sentence.words))],
    }


def _times(interval: Interval | None) -> dict[str, float]:
    return dict(zip(("start", "end"), interval or (-1.0, -1.0), strict=True))


FORMAT = CorpusFormat("datasets", [".jsonl"], write=write_datasets)
