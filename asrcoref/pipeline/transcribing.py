"""Transcribe files and folders into a folder of JSON, picking up where an earlier run stopped."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from asrcoref.asr.backends import Progress
from asrcoref.asr.transcriber import DEFAULTS, Transcriber
from asrcoref.errors import InputError
from asrcoref.formats.suffixes import AUDIO_SUFFIXES
from asrcoref.formats.transcripts import read_transcript
from asrcoref.formats.transcripts.whisper_json import write_transcript

log = logging.getLogger(__name__)


class Transcribed(NamedTuple):
    audio: Path
    status: Literal["transcribed", "skipped", "failed"]
    message: str = ""


def find_audio(paths: Iterable[Path]) -> list[Path]:
    """Files as they are named, and the audio anywhere under folders."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = [path]
        if path.is_dir():
            files = sorted(
                f
                for f in path.rglob("*")
                if f.suffix.lower() in AUDIO_SUFFIXES and f.is_file() and f.name[0] != "."
            )
            if not files:
                raise InputError(path, "no audio in this folder. Name the files if their suffix is unusual.")
        for file in files:
            found.setdefault(file.resolve(), file)
    if not any(file.exists() for file in found):
        raise InputError(next(iter(found.values()), "."), "no such file. Check the path.")
    return list(found.values())


def transcribe_files(
    files: Iterable[Path],
    folder: Path,
    transcriber: Transcriber,
    force: bool = False,
    on_progress: Progress | None = None,
) -> Iterator[Transcribed]:
    """Write `folder/STEM.json` for each file. A bad file is reported, and does not stop the others."""
    if folder.exists() and not folder.is_dir():
        raise InputError(folder, "is a file. Name a folder for the transcripts.")
    owners: dict[str, Path] = {}
    for audio in files:
        target = folder / f"{audio.stem}.json"
        try:
            if (owner := owners.setdefault(unicodedata.normalize("NFC", audio.stem), audio)) != audio:
                raise InputError(audio, f"its transcript would replace that of {owner}. Rename one of them.")
            if not force and _is_finished(target, audio, transcriber):
                yield Transcribed(audio, "skipped")
                continue
            write_transcript(transcriber.transcribe(audio, on_progress), target)
            yield Transcribed(audio, "transcribed")
        except InputError as error:
            yield Transcribed(audio, "failed", str(error))


def _is_finished(target: Path, audio: Path, transcriber: Transcriber) -> bool:
    if not target.exists() or not target.stat().st_size:
        return False
    try:
        provenance = read_transcript(target).provenance
    except InputError as error:
        if not error.message.startswith("not JSON"):
            raise InputError(target, f"{error.message} Move it, or give --force to replace it.") from None
        # Cut short by a copy or a full disk; or damaged by an edit, so it is kept.
        kept = target.replace(target.with_name(f"{target.name}.broken"))
        log.warning("%s is not JSON. It is kept as %s, and made again.", target, kept.name)
        return False
    if not provenance:
        raise InputError(target, "asrcoref did not write it. Move it, or give --force to replace it.")
    provenance = {**DEFAULTS, **provenance}
    changed = [key for key, value in transcriber.settings(audio).items() if provenance.get(key) != value]
    if changed:
        log.info("%s is made again, for its %s changed.", target, ", ".join(changed).replace("_sha256", ""))
    return not changed
