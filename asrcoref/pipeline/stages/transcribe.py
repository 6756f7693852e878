"""Transcribe audio with Whisper."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from asrcoref.core.errors import InputError, first_line, require_extra
from asrcoref.core.transcript import Transcript
from asrcoref.formats.suffixes import AUDIO_SUFFIXES
from asrcoref.formats.transcripts import open_transcript, write_transcript
from asrcoref.pipeline.engine.store import Entry, Facts, Store, Stored, key_of
from asrcoref.pipeline.engine.tasks import Stage, Task
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.stages.entries import TRANSCRIPT
from asrcoref.runtime.downloads import Download
from asrcoref.runtime.models import load_model
from asrcoref.speech.aligner import aligner_downloads
from asrcoref.speech.backends import Progress
from asrcoref.speech.faults import AUDIO_FAULTS, awaits_aligner, warn_of_faults
from asrcoref.speech.models import download, model_files, on_hub
from asrcoref.speech.settings import OF_SPEAKERS, TranscribeSettings
from asrcoref.speech.speakers.diariser import DIARIZATION, Diariser
from asrcoref.speech.transcriber import DEFAULTS, Transcriber

log = logging.getLogger(__name__)


def _run(
    folder: Path,
    audio: Stored,
    model: str,
    align_model: str | None,
    paths: dict[str, Any],
    earlier: Entry | None = None,
    **options: Any,
) -> Facts:
    """`model` and `align_model` are in the key by name or content; `paths` says where they are."""
    options |= {"reproducible": True, "cpu_fallback": options["device"] == "auto"}
    transcriber = load_model(Transcriber, **options, **paths)
    if earlier:
        transcript = transcriber.time_words(as_written(earlier[TRANSCRIPT].path), audio.path)
        warn_of_faults(audio.path, transcript)
    else:
        transcript = transcriber.transcribe(audio.path)
    # The same audio may come under another name.
    made = {name: value for name, value in transcript.provenance.items() if name != "audio"}
    write_transcript(replace(transcript, provenance=made), folder / TRANSCRIPT)
    return made


def as_written(path: Path) -> Transcript:
    """`read_transcript` would take out what is not speech, and the file would then lose it."""
    content = open_transcript(path)
    return content if isinstance(content, Transcript) else Transcript(())


def _unfinished(entry: Entry) -> str:
    may_lack = not entry.facts.get("word_times") and entry.facts.get("backend") == "whisperx"
    return "it has no word times yet" * (may_lack and awaits_aligner(as_written(entry[TRANSCRIPT].path)))


STAGE = Stage("transcribe", "1", _run, is_costly=True, unfinished=_unfinished)


def task(
    name: str, audio: Stored, language: str, settings: TranscribeSettings, known: dict[str, Any]
) -> Task:
    """`known` is the settings' `identity`."""
    hints = settings.model_dump(include={"device", "batch_size"})
    paths = settings.model_dump(include={"model", "align_model"})
    return Task(STAGE, name, {"audio": audio, "language": language, **known}, {"paths": paths, **hints})


def identity(settings: TranscribeSettings, work: Work) -> dict[str, Any]:
    """All that decides a transcript, apart from its audio and its language."""
    model, revision = _model_identity(settings, work)
    return settings.model_dump(exclude={"device", "batch_size", *OF_SPEAKERS}) | {
        "model": model,
        "revision": revision,
        "align_model": work.digests.name_or_content(settings.align_model),
    }


def _model_identity(settings: TranscribeSettings, work: Work) -> tuple[str, str]:
    """A name and a revision. A work folder keeps to the hub's commit that it first got for these settings.

    So a rerun needs no network, and a new commit on the hub never costs a whole transcription unasked.
    """
    if (folder := Path(settings.model)).is_absolute():
        return folder.name, key_of([work.digests(file).digest for file in model_files(folder)])
    if not (revision := work.store.recall(pin := _pin(settings))):
        require_extra("asr", "Transcription")
        if work.store.is_read_only:
            return settings.model, settings.revision or "not fetched yet"
        work.store.remember(pin, revision := download(settings.model, settings.revision).revision)
    return settings.model, revision


def _pin(settings: TranscribeSettings) -> list[str | None]:
    return ["revision", settings.model, settings.revision]


def downloads(settings: TranscribeSettings, language: str, store: Store | None) -> list[Download]:
    """`store` is that of the work folder, which may keep to an earlier revision."""
    require_extra("asr", "Transcription")
    needed = []
    if not Path(name := settings.model).is_absolute():
        revision = (store and store.recall(_pin(settings))) or settings.revision
        model = on_hub(name, revision)
        needed.append(Download("Whisper", name, model.is_cached, lambda: download(name, revision)))
    if settings.backend == "whisperx" and settings.word_times:
        needed += aligner_downloads(language, settings.align_model)
    return needed + ([settings.chosen_speaker_model().download()] if settings.diarize else [])


def fetch_for_workers(settings: TranscribeSettings, language: str, store: Store) -> None:
    """What cannot be fetched is left to the workers, which may have it, or go on without."""
    try:
        for needed in downloads(settings, language, store):
            if not needed.is_there():
                needed.fetch()
    except Exception as error:
        log.warning("A model could not be fetched for the workers (%s).", first_line(error))


def repeat_warnings(audio: Path, entry: Entry) -> None:
    """A fault of a recording lasts beyond the run that met it."""
    # Only a transcript with no word times can be empty, so most need not be read.
    if entry.facts and (AUDIO_FAULTS in entry.facts or not entry.facts.get("word_times")):
        warn_of_faults(audio, as_written(entry[TRANSCRIPT].path))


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
    transcriber: Transcriber,
    force: bool = False,
    on_progress: Progress | None = None,
    diariser: Diariser | None = None,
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
            status = _write_text(audio, target, transcriber, force, on_progress)
            # The text is on disk by now, so a diariser that fails loses none of it.
            if diariser and (text := as_written(target)).provenance.get(DIARIZATION) != diariser.settings:
                write_transcript(diariser.diarise(text, audio), target)
                status = "diarised" if status == "skipped" else status
            yield Transcribed(audio, status)
        except InputError as error:
            yield Transcribed(audio, "failed", str(error))


def _write_text(
    audio: Path, target: Path, transcriber: Transcriber, force: bool, on_progress: Progress | None
) -> Status:
    if force or not (earlier := _earlier(target, audio, transcriber)):
        write_transcript(transcriber.transcribe(audio, on_progress), target)
        return "transcribed"
    warn_of_faults(audio, earlier)
    if not awaits_aligner(earlier) or awaits_aligner(timed := transcriber.time_words(earlier, audio)):
        return "skipped"
    # Its speakers were placed without word times.
    made = {key: value for key, value in timed.provenance.items() if key != DIARIZATION}
    write_transcript(replace(timed, provenance=made), target)
    return "aligned"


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
