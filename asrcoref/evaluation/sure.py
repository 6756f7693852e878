"""Mentions whose place in an ASR transcript is known from outside, such as from the recording's clock."""

import json
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError
from rapidfuzz.distance import Levenshtein

from asrcoref.core.document import Document
from asrcoref.core.errors import InputError, first_line
from asrcoref.evaluation.spans import Span, node_number, roots
from asrcoref.files.plain import read_lines

# Another order of overlapping turns moves some letters. Another transcript moves most.
_MIN_PLACED = 0.5


class _Place(BaseModel):
    sure: tuple[int, int] | None = None


class _Recording(BaseModel):
    letters: str
    """The transcript's letters and digits, in lower case."""
    mentions: dict[str, _Place]
    """By their sentence's id and their span."""


class SureMentions(NamedTuple):
    file: Path
    documents: dict[str, _Recording]


def read_sure(path: Path) -> SureMentions:
    try:
        content = json.loads("\n".join(line for _, line in read_lines(path)))
        return SureMentions(path, TypeAdapter(dict[str, _Recording]).validate_python(content))
    except (json.JSONDecodeError, ValidationError) as error:
        message = f"not a file of sure mentions ({first_line(error)}). docs/experiment.md has the format."
        raise InputError(path, message, getattr(error, "lineno", None)) from None


def sure_spans(sure: SureMentions, key: Document, heard: Document) -> list[Span]:
    """The key's sure mentions on the words of `heard`. One that covers part of a word is left out."""
    if not (known := sure.documents.get(key.id or "")):
        raise InputError(sure.file, f"it lacks the document {key.id}. Add it, or leave it out of the key.")
    nodes: list[int] = []
    clitics: set[int] = set()
    letters: list[str] = []
    for root, sentence in roots(heard):
        for word in sentence.words:
            letters += (own := [letter for letter in word.form.lower() if letter.isalnum()])
            nodes += [node := node_number(root, word.id)] * len(own)
            if word.form.startswith(("'", "’")):
                clitics.add(node)
    blocks = Levenshtein.opcodes(known.letters, "".join(letters)).as_matching_blocks()
    moved = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    spans = []
    for sentence, mention in key.mentions():
        place = known.mentions.get(f"{sentence.id} {sentence.span_of(mention)}", _Place()).sure
        if not place or (start := moved.get(place[0])) is None:
            continue
        stop = start + place[1] - place[0]
        own_nodes = list(dict.fromkeys(nodes[start:stop]))
        is_cut = any(0 < edge < len(nodes) and nodes[edge - 1] == nodes[edge] for edge in (start, stop))
        if moved.get(place[1] - 1) == stop - 1 and own_nodes and not is_cut:
            # A source that writes `Ill` means `I`, and not `I 'll`.
            own_nodes = own_nodes[: -1 if own_nodes[1:] and own_nodes[-1] in clitics else None]
            spans.append(Span(tuple(own_nodes), own_nodes[0], None, 0, mention))
    if len(spans) < _MIN_PLACED * (listed := sum(bool(place.sure) for place in known.mentions.values())):
        message = (
            f"only {len(spans)} of its {listed} sure mentions of {key.id} are in the key and the transcript."
        )
        raise InputError(sure.file, f"{message} Give the files that it was made from.")
    return spans
