"""`transcribe`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from asrcoref.cli.common import (
    Backend,
    Device,
    Diarize,
    Diarizer,
    LanguageCode,
    SpeakerModel,
    Speakers,
    Threads,
    fail_if,
    setting,
    speaker_options,
)


def transcribe(
    audio: Annotated[list[Path], typer.Argument(help="Audio files, or folders of them.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for STEM.json.")],
    model: Annotated[
        str | None, setting("A size, a folder or a Hugging Face checkpoint.", "large-v3")
    ] = None,
    backend: Backend = None,
    language: LanguageCode = "fr",
    device: Device = "auto",
    threads: Threads = None,
    compute_type: Annotated[
        Literal["int8", "int8_float16", "float16", "bfloat16", "float32"] | None,
        typer.Option(help="float16 on a GPU and int8 on the CPU by default."),
    ] = None,
    batch_size: Annotated[
        int | None, typer.Option(min=1, help="16 on a GPU and 4 on the CPU by default.")
    ] = None,
    align_model: Annotated[
        str | None, typer.Option(help="The wav2vec2 model for WhisperX's word times.")
    ] = None,
    beam_size: Annotated[int | None, setting("A narrower beam is faster, and errs more.", 5, min=1)] = None,
    word_times: Annotated[bool, typer.Option(help="Without them, only segments have times.")] = True,
    diarize: Diarize = False,
    diarizer: Diarizer = None,
    speakers: Speakers = None,
    speaker_model: SpeakerModel = None,
    force: Annotated[bool, typer.Option("--force", help="Replace transcripts that exist.")] = False,
) -> None:
    """Transcribe audio with Whisper. Finished files are skipped."""
    from asrcoref.display.transcription import follow_transcription
    from asrcoref.pipeline.stages.transcribe import find_audio, transcribe_files
    from asrcoref.speech.settings import TranscribeSettings

    settings = TranscribeSettings.given(
        model=model,
        backend=backend,
        device=device,
        compute_type=compute_type,
        batch_size=batch_size,
        align_model=align_model,
        beam_size=beam_size,
        word_times=word_times,
        **speaker_options(diarize, diarizer=diarizer, speakers=speakers, speaker_model=speaker_model),
    )
    transcriber, files = settings.transcriber(language, threads), find_audio(audio)
    diariser = settings.diariser(threads)
    failed = follow_transcription(
        files, lambda advance: transcribe_files(files, output, transcriber, force, advance, diariser)
    )
    fail_if(failed)
