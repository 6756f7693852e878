"""The recordings and the texts that a resolver is given, as files and folders."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from asrcoref.core.document import Document, Sentence
from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Transcript
from asrcoref.core.trees import PLACEHOLDER, SYNTAX_KEY, placeholder
from asrcoref.corpus.pairing import Paired, audio_beside, paired
from asrcoref.corpus.recordings import (
    Catalogue,
    RecordingPlace,
    any_suffixes,
    recording_names,
    recording_stem,
)
from asrcoref.files.plain import refuse_overwriting
from asrcoref.formats.chains.writers import holds_chains
from asrcoref.formats.corpora import as_documents, is_corpus
from asrcoref.formats.corpora.corefud.reader import read_corefud
from asrcoref.formats.suffixes import is_audio
from asrcoref.formats.transcripts import read_transcript


class InputFile(NamedTuple):
    file: Path
    """Its best transcript, or its audio if it has none."""
    audio: Path | None
    name: str
    """As a recipe would name it: by its stem, or by its path where two have one stem."""


def find_inputs(paths: Sequence[Path], output: Path | None = None) -> list[InputFile]:
    """A file that is named is read as it is. In a folder, a recording is paired with its transcript."""
    groups: list[list[Path]] = []
    for path in paths:
        if not path.exists():
            raise InputError(path, "no such file. Check the path.")
        for group in Catalogue(path, any_suffixes()).groups():
            # Chains are no input, so those of an earlier run may lie in the folder.
            own = [file for file in group if file == path or is_audio(file) or not holds_chains(file)]
            groups += [own] if own else []
    if not groups:
        raise InputError(paths[0], "it holds only chains. Give the transcripts or the audio.")
    refuse_overwriting([output], (file for own in groups for file in own))
    named = [Paired(path, path if is_audio(path) else audio_beside(path)) for path in paths if path.is_file()]
    found = dict.fromkeys([*named, *paired(own for own in groups if own[0] not in paths)])
    folders = (Path(os.path.abspath(path if path.is_dir() else path.parent)) for path in paths)  # noqa: PTH100
    places = {own: RecordingPlace(Path(os.path.abspath(own.file))) for own in found}  # noqa: PTH100
    names = recording_names(set(places.values()), Path(os.path.commonpath(list(folders))), recording_stem)
    ordered = sorted(found, key=lambda own: _place_among(paths, own.file))
    return [InputFile(*own, names[places[own]]) for own in ordered]


def _place_among(paths: Sequence[Path], file: Path) -> int:
    return next(place for place, path in enumerate(paths) if file.is_relative_to(path))


def texts_in(given: InputFile) -> Iterator[Document | Transcript]:
    """The documents of a corpus, or the recordings of a transcript."""
    if is_corpus(given.file):
        for document in as_documents(given.file, lambda path: read_corefud(path, nfc=True)):
            yield replace(document, sentences=tuple(map(_with_tree, document.sentences)))
    else:
        for file, part in Catalogue(given.file, ()).places():
            yield replace(read_transcript(file, recording=part), name=part or given.name)


def _with_tree(sentence: Sentence) -> Sentence:
    """Bare tokens are not valid CorefUD."""
    if any(word.head != "_" for word in sentence.words):
        return sentence
    words = []
    for word in sentence.words:
        if not word.is_empty:
            head, relation = placeholder(int(word.id))
            word = replace(word, upos=word.upos.replace("_", "X"), head=head, deprel=relation)
        words.append(word)
    return replace(sentence, words=tuple(words)).with_comment(SYNTAX_KEY, PLACEHOLDER)
