"""ELAN's EAF: a tier for each speaker, and under it the mentions, on the clock of one recording."""

import mimetypes
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from asrcoref.core.annotated import unannotated
from asrcoref.core.document import LANGUAGE_KEY, Document, Sentence
from asrcoref.core.errors import InputError
from asrcoref.files.plain import path_from, write_whole
from asrcoref.formats.clock import covering, turn_time, word_speakers, word_times
from asrcoref.formats.corpora.flat import without_zeros
from asrcoref.formats.registry import CorpusFormat
from asrcoref.formats.suffixes import audio_named

# For text with no times at all, which ELAN cannot show without some.
WORD_MILLISECONDS = 400
_MEDIA = "media"
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class _Annotation(NamedTuple):
    """In milliseconds."""

    start: int
    end: int
    value: str


class _Turn(NamedTuple):
    said: _Annotation
    speaker: str
    layers: dict[str, list[_Annotation]]
    """By the name of the tier under the speaker's."""


def recording_of(document: Document) -> str:
    """A document that names no recording stands for its own."""
    return document.get("recording") or document.id or "document"


def with_media(document: Document, audio: Path | None) -> Document:
    """For `write_eaf` alone, since no corpus is to hold a machine's paths."""
    if not (audio and document.sentences):
        return document
    first, *rest = document.sentences
    return replace(document, sentences=(first.with_comment(_MEDIA, audio.absolute().as_uri()), *rest))


def _media(document: Document, folder: Path) -> tuple[str, str] | None:
    """Its address, whole and from the folder. ELAN asks where a file is that it does not find."""
    name = document.get("recording")
    beside = audio_named(folder, recording_of(document))
    if address := document.get(_MEDIA) or (beside and beside.absolute().as_uri()):
        return address, f"./{path_from(folder, Path(unquote(urlsplit(address).path)))}"
    return (f"file:///{quote(name)}.wav", f"./{name}.wav") if name else None


def write_eaf(documents: Iterable[Document], path: Path) -> Counter[str]:
    losses: Counter[str] = Counter()
    turns: list[_Turn] = []
    recording, language, media, clock = None, None, None, 0
    for document in documents:
        if (own := recording_of(document)) != (recording := recording or own):
            remedy = "Give -o a folder, with --to eaf, for a file for each"
            raise InputError(
                path, f"an EAF file holds one recording, and here are {recording} and {own}. {remedy}."
            )
        language, media = language or document.get(LANGUAGE_KEY), media or _media(document, path.parent)
        for sentence in without_zeros(document, losses):
            if sentence.words:
                turns += _turns(sentence, clock, losses)
                clock = turns[-1].said.end
    with TemporaryDirectory() as scratch, write_whole(path) as file:
        _eaf(turns, language, media).to_file(draft := Path(scratch, "draft.eaf"))
        with draft.open("rb") as written:
            shutil.copyfileobj(written, file.buffer)
    return losses


def _turns(sentence: Sentence, clock: int, losses: Counter[str]) -> Iterator[_Turn]:
    """One for each speaker's part of the sentence. `clock` is where the sentence before it ended."""
    known = word_times(sentence)
    if whole := covering([turn_time(sentence), *known]):
        start = round(1000 * whole[0])
        end = max(round(1000 * whole[1]), start + 1)
    else:
        losses["sentences with no times, put on a made-up clock"] += 1
        start, end = clock, clock + WORD_MILLISECONDS * len(sentence.words)
    times = list(_filled([own and (round(1000 * own[0]), round(1000 * own[1])) for own in known], start, end))
    for mention in sentence.mentions:
        is_estimated = bool(whole) and not any(known[word] for word in mention.words)
        losses["mentions whose times are estimated from their sentence's"] += is_estimated
        losses["discontinuous mentions, which are shown with their gaps filled"] += mention.is_discontinuous

    def timed(words: Sequence[int], value: str, low: int, high: int) -> _Annotation:
        first = min(max(min(times[word][0] for word in words), low), high - 1)
        return _Annotation(first, max(min(max(times[word][1] for word in words), high), first + 1), value)

    def text(words: Sequence[int]) -> str:
        return " ".join(sentence.words[word].form for word in words)

    marked = unannotated(sentence)
    for speaker, run in groupby(range(len(times)), word_speakers(sentence).__getitem__):
        is_all = len(own := list(run)) == len(times)
        said = _Annotation(start, end, sentence.text) if is_all else timed(own, text(own), start, end)
        mentions = (mention for mention in sentence.mentions if own[0] <= mention.words[0] <= own[-1])
        stretches = (list(words) for is_marked, words in groupby(own, marked.__contains__) if is_marked)
        layers = {
            "mentions": [timed(m.words, f"{m.entity}: {sentence.text_of(m)}", *said[:2]) for m in mentions],
            "unannotated": [timed(words, text(words), *said[:2]) for words in stretches],
        }
        yield _Turn(said, speaker or "speech", layers)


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


def _eaf(turns: list[_Turn], language: str | None, media: tuple[str, str] | None) -> Any:
    from pympi import Eaf

    eaf = Eaf(author="asrcoref")
    eaf.adocument["DATE"] = "1980-01-01T00:00:00Z"  # A release's bytes depend only on its content.
    eaf.remove_tier("default")
    eaf.add_linguistic_type("mention", "Included_In")
    if language:
        eaf.add_language(language)
    if media:
        kind = mimetypes.guess_type(media[0])[0] or "unknown"
        eaf.add_linked_file(media[0], _NOT_IN_XML.sub(" ", media[1]), kind)
    ends: dict[str, int] = {}

    def add(annotation: _Annotation, name: str, **tier: str) -> str:
        """Annotations of one tier may not overlap, so one that would goes to a further tier."""
        names = (_NOT_IN_XML.sub(" ", name) + f" ({n})" * (n > 1) for n in range(1, len(ends) + 2))
        chosen = next(own for own in names if ends.get(own, 0) <= annotation.start)
        if chosen not in ends:
            eaf.add_tier(chosen, language=language, **tier)
        eaf.add_annotation(chosen, annotation.start, annotation.end, _NOT_IN_XML.sub(" ", annotation.value))
        ends[chosen] = annotation.end
        return chosen

    for said, speaker, layers in sorted(turns, key=lambda turn: turn.said.start):
        parent = add(said, speaker, part=(participant := _NOT_IN_XML.sub(" ", speaker)))
        for layer, annotations in layers.items():
            for annotation in sorted(annotations, key=lambda own: (own.start, -own.end)):
                add(annotation, f"{parent} {layer}", ling="mention", parent=parent, part=participant)
    return eaf


FORMAT = CorpusFormat("eaf", [".eaf"], write=write_eaf)
