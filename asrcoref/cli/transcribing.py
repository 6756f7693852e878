"""`transcribe`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from asrcoref.cli.common import DATA_FAILED, Device, LanguageCode, Threads, printable, progress_bar, say

Backend = Annotated[Literal["whisperx", "faster-whisper"], typer.Option(help="What runs Whisper.")]


def transcribe(
    audio: Annotated[list[Path], typer.Argument(help="Audio files, or folders of them.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for STEM.json.")],
    model: Annotated[str, typer.Option(help="A size, a folder or a Hugging Face checkpoint.")] = "large-v3",
    backend: Backend = "whisperx",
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
    beam_size: Annotated[int, typer.Option(min=1, help="A narrower beam is faster, and errs more.")] = 5,
    word_times: Annotated[bool, typer.Option(help="Without them, only segments have times.")] = True,
    force: Annotated[bool, typer.Option("--force", help="Replace transcripts that exist.")] = False,
) -> None:
    """Transcribe audio with Whisper. Finished files are skipped."""
    from asrcoref.asr.transcriber import Transcriber
    from asrcoref.pipeline.transcribing import find_audio, transcribe_files

    transcriber = Transcriber(
        model,
        backend=backend,
        language=language,
        device=device,
        threads=threads,
        compute_type=compute_type,
        batch_size=batch_size,
        align_model=align_model,
        beam_size=beam_size,
        word_times=word_times,
    )
    files = find_audio(audio)
    done: Counter[str] = Counter()
    with progress_bar() as bar:
        task = bar.add_task("Transcribing", total=len(files))

        def advance(share: float) -> None:
            name = printable(files[min(done.total(), len(files) - 1)].name)
            bar.update(task, completed=done.total() + share, description=name)

        for result in transcribe_files(files, output, transcriber, force, advance):
            done[result.status] += 1
            advance(0)
            say(
                f"error: {result.message}"
                if result.message
                else f"[{done.total()}/{len(files)}] {result.audio}: {result.status}"
            )
    say(f"{done['transcribed']} transcribed, {done['skipped']} skipped, {done['failed']} failed.")
    if done["failed"]:
        raise typer.Exit(DATA_FAILED)
