"""ELAN's EAF: a tier for each speaker, and under it the mentions, on the clock of one recording."""

import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from asrcoref.core.document import Document, Sentence
from asrcoref.core.errors import InputError
from asrcoref.files.plain import write_whole
from asrcoref.formats.clock import covering, turn_time, word_times
from asrcoref.formats.corpora.flat import without_zeros
from asrcoref.formats.registry import CorpusFormat

# For text with no times at all, which ELAN cannot show without some.
WORD_MILLISECONDS = 400
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class _Annotation(NamedTuple):
    """In milliseconds."""

    start: int
    end: int
    value: str


def recording_of(document: Document) -> str:
    """A document that names no recording stands for its own."""
    return document.get("recording") or document.id or "document"


def write_eaf(documents: Iterable[Document], path: Path) -> Counter[str]:
    losses: Counter[str] = Counter()
    turns: list[tuple[_Annotation, str, list[_Annotation]]] = []
    recording, clock = None, 0
    for document in documents:
        if (own := recording_of(document)) != (recording := recording or own):
            remedy = "Give -o a folder, with --to eaf, for a file for each"
            raise InputError(
                path, f"an EAF file holds one recording, and here are {recording} and {own}. {remedy}."
            )
        for sentence in without_zeros(document, losses):
            if sentence.words:
                turns.append(turn := _turn(sentence, clock, losses))
                clock = turn[0].end
    with TemporaryDirectory() as scratch, write_whole(path) as file:
        _eaf(turns).to_file(draft := Path(scratch, "draft.eaf"))
        with draft.open("rb") as written:
            shutil.copyfileobj(written, file.buffer)
    return losses


def _turn(sentence: Sentence, clock: int, losses: Counter[str]) -> tuple[_Annotation, str, list[_Annotation]]:
    """A sentence, its speaker and its mentions. `clock` is where the sentence before it ended."""
    known = word_times(sentence)
    if whole := covering([turn_time(sentence), *known]):
        start = round(1000 * whole[0])
        end = max(round(1000 * whole[1]), start + 1)
    else:
        losses["sentences with no times, put on a made-up clock"] += 1
        start, end = clock, clock + WORD_MILLISECONDS * len(sentence.words)
    times = list(_filled([own and (round(1000 * own[0]), round(1000 * own[1])) for own in known], start, end))
    mentions = []
    for mention in sentence.mentions:
        losses["mentions whose times are estimated from their sentence's"] += bool(whole) and not any(
            known[w] for w in mention.words
        )
        losses["discontinuous mentions, which are shown with their gaps filled"] += mention.is_discontinuous
        first = min(max(min(times[word][0] for word in mention.words), start), end - 1)
        last = max(min(max(times[word][1] for word in mention.words), end), first + 1)
        mentions.append(_Annotation(first, last, f"{mention.entity}: {sentence.text_of(mention)}"))
    return _Annotation(start, end, sentence.text), sentence.get("speaker") or "speech", mentions


def _filled(known: list[tuple[int, int] | None], start: int, end: int) -> Iterator[tuple[int, int]]:
    """Words with no times share the time between their neighbours."""
    runs = [list(run) for _, run in groupby(known, bool)]
    for index, run in enumerate(runs):
        if timed := list(filter(None, run)):
            yield from timed
            start = timed[-1][1]
        else:
            following = runs[index + 1][0] if index + 1 < len(runs) else None
            step = max(0, (following[0] if following else end) - start) / len(run)
            yield from ((round(start + n * step), round(start + (n + 1) * step)) for n in range(len(run)))


def _eaf(turns: list[tuple[_Annotation, str, list[_Annotation]]]) -> Any:
    from pympi import Eaf

    eaf = Eaf(author="asrcoref")
    eaf.adocument["DATE"] = "1980-01-01T00:00:00Z"  # A release's bytes depend only on its content.
    eaf.remove_tier("default")
    eaf.add_linguistic_type("mention", "Included_In")
    ends: dict[str, int] = {}

    def add(annotation: _Annotation, name: str, **tier: str) -> str:
        """Annotations of one tier may not overlap, so one that would goes to a further tier."""
        names = (_NOT_IN_XML.sub(" ", name) + f" ({n})" * (n > 1) for n in range(1, len(ends) + 2))
        chosen = next(own for own in names if ends.get(own, 0) <= annotation.start)
        if chosen not in ends:
            eaf.add_tier(chosen, **tier)
        eaf.add_annotation(chosen, annotation.start, annotation.end, _NOT_IN_XML.sub(" ", annotation.value))
        ends[chosen] = annotation.end
        return chosen

    for sentence, speaker, mentions in sorted(turns, key=lambda turn: turn[0].start):
        parent = add(sentence, speaker, part=(participant := _NOT_IN_XML.sub(" ", speaker)))
        for mention in sorted(mentions, key=lambda own: (own.start, -own.end)):
            add(mention, f"{parent} mentions", ling="mention", parent=parent, part=participant)
    return eaf


FORMAT = CorpusFormat("eaf", [".eaf"], write=write_eaf)
