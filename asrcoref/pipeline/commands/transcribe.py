"""Transcribe audio into a folder, in which a transcript that is finished stays."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count
from pathlib import Path
from typing import Any, Literal, NamedTuple

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Transcript
from asrcoref.formats.suffixes import is_audio
from asrcoref.formats.transcripts import as_written, write_transcript
from asrcoref.pipeline.driver import Configured, Subject, drive
from asrcoref.speech.backends import Progress
from asrcoref.speech.settings import DEFAULTS, TranscribeSettings
from asrcoref.speech.speakers.stage import DIARIZE
from asrcoref.speech.stage import TRANSCRIBE
from asrcoref.speech.transcriber import Transcriber

log = logging.getLogger(__name__)

Status = Literal["transcribed", "aligned", "diarised", "skipped", "failed"]


class Transcribed(NamedTuple):
    audio: Path
    status: Status
    message: str = ""


def find_audio(paths: Iterable[Path]) -> list[Path]:
    """Files as they are named, and the audio anywhere under folders."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = [path]
        if path.is_dir():
            files = sorted(f for f in path.rglob("*") if is_audio(f) and f.is_file() and f.name[0] != ".")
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
    settings: TranscribeSettings,
    language: str,
    threads: int | None,
    force: bool = False,
    on_progress: Progress | None = None,
) -> Iterator[Transcribed]:
    """Write `folder/STEM.json` for each file. A bad file is reported, and does not stop the others.

    Speakers are found once all the text is on disk and Whisper has given up its memory. A file that gets
    them, or fails to, is then reported a second time.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(folder, "is a file. Name a folder for the transcripts.")
    if settings.diarize:
        settings.chosen_speaker_model().check()
    owners: dict[str, Path] = {}
    written: dict[Path, Path] = {}
    with Configured(TRANSCRIBE, settings, language, threads) as whisper:
        for audio in files:
            target = folder / f"{audio.stem}.json"
            try:
                if (owner := owners.setdefault(unicodedata.normalize("NFC", audio.stem), audio)) != audio:
                    raise InputError(audio, f"its transcript would replace that of {owner}. Rename one.")
                there = None if force else _earlier(target, audio, whisper.model)
                is_new = _update(target, there, whisper, audio=audio, earlier=there, on_progress=on_progress)
                written[audio] = target
                yield Transcribed(audio, "skipped" if not is_new else "aligned" if there else "transcribed")
            except InputError as error:
                yield Transcribed(audio, "failed", str(error))
    if settings.diarize:
        yield from _diarised(written, Configured(DIARIZE, settings, language, threads))


def _diarised(targets: Mapping[Path, Path], diariser: Configured) -> Iterator[Transcribed]:
    for audio, target in targets.items():
        try:
            there = as_written(target)
            if _update(target, there, diariser, audio=audio, transcript=there):
                yield Transcribed(audio, "diarised")
        except InputError as error:
            yield Transcribed(audio, "failed", str(error))


def _update(target: Path, there: Transcript | None, stage: Configured, **inputs: Any) -> bool:
    """Write the stage's transcript, and say so, unless it is the one that is there."""
    (done,) = drive([stage], [Subject(target.stem, {}).with_values(**inputs)])
    if done.failure:
        raise done.failure
    if is_new := done["transcript"] is not there:
        write_transcript(done["transcript"], target)
    return is_new


def _earlier(target: Path, audio: Path, transcriber: Transcriber) -> Transcript | None:
    """The transcript that is there, if it is of this audio and these settings."""
    if not target.exists() or not target.stat().st_size:
        return None
    try:
        transcript = as_written(target)
    except InputError as error:
        if not error.message.startswith("not JSON"):
            raise InputError(target, f"{error.message} Move it, or give --force to replace it.") from None
        # Cut short by a copy or a full disk; or damaged by an edit, so it is kept.
        endings = chain([""], (f"-{number}" for number in count(2)))
        names = (target.with_name(f"{target.name}.broken{ending}") for ending in endings)
        kept = target.rename(next(name for name in names if not name.exists()))
        log.warning("%s is not JSON. It is kept as %s, and made again.", target, kept.name)
        return None
    if not transcript.provenance:
        raise InputError(target, "asrcoref did not write it. Move it, or give --force to replace it.")
    provenance = {**DEFAULTS, **transcript.provenance}
    changed = [key for key, value in transcriber.settings(audio).items() if provenance.get(key) != value]
    if changed:
        log.info("%s is made again, for its %s changed.", target, ", ".join(changed).replace("_sha256", ""))
    return None if changed else transcript
