"""Transcribe audio into a folder, in which a transcript that is finished stays."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Transcript
from asrcoref.formats.suffixes import AUDIO_SUFFIXES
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
    settings: TranscribeSettings,
    language: str,
    threads: int | None,
    force: bool = False,
    on_progress: Progress | None = None,
) -> Iterator[Transcribed]:
    """Write `folder/STEM.json` for each file. A bad file is reported, and does not stop the others."""
    if folder.exists() and not folder.is_dir():
        raise InputError(folder, "is a file. Name a folder for the transcripts.")
    whisper = Configured(TRANSCRIBE, settings, language, threads)
    diariser = Configured(DIARIZE, settings, language, threads)
    if settings.diarize:
        settings.chosen_speaker_model().fetch()  # A missing token must show before Whisper's work.
    owners: dict[str, Path] = {}
    for audio in files:
        target = folder / f"{audio.stem}.json"
        try:
            if (owner := owners.setdefault(unicodedata.normalize("NFC", audio.stem), audio)) != audio:
                raise InputError(audio, f"its transcript would replace that of {owner}. Rename one of them.")
            there = None if force else _earlier(target, audio, whisper.model)
            subject = Subject(audio.name, {"audio": audio}).with_values(
                earlier=there, on_progress=on_progress
            )
            statuses: list[Status] = []
            for stage in (whisper, diariser) if settings.diarize else (whisper,):
                (subject,) = drive([stage], [subject])
                if subject.failure:
                    raise subject.failure
                # The text is on disk after each stage, so a diariser that fails loses none of it.
                if subject["transcript"] is not there:
                    statuses.append(
                        "diarised" if stage is diariser else "aligned" if there else "transcribed"
                    )
                    write_transcript(there := subject["transcript"], target)
            yield Transcribed(audio, statuses[0] if statuses else "skipped")
        except InputError as error:
            yield Transcribed(audio, "failed", str(error))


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
        kept = target.replace(target.with_name(f"{target.name}.broken"))
        log.warning("%s is not JSON. It is kept as %s, and made again.", target, kept.name)
        return None
    if not transcript.provenance:
        raise InputError(target, "asrcoref did not write it. Move it, or give --force to replace it.")
    provenance = {**DEFAULTS, **transcript.provenance}
    changed = [key for key, value in transcriber.settings(audio).items() if provenance.get(key) != value]
    if changed:
        log.info("%s is made again, for its %s changed.", target, ", ".join(changed).replace("_sha256", ""))
    return None if changed else transcript
