"""The progress of a transcription, file by file."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from asrcoref.core.errors import printable
from asrcoref.display.progress import progress_bar
from asrcoref.display.terminal import say
from asrcoref.pipeline.commands.transcribe import Transcribed
from asrcoref.speech.backends import Progress


def follow_transcription(files: Sequence[Path], start: Callable[[Progress], Iterable[Transcribed]]) -> int:
    """It returns how many files failed."""
    done: Counter[str] = Counter()
    with progress_bar() as bar:
        task = bar.add_task("Transcribing", total=len(files))

        def advance(share: float) -> None:
            name = printable(files[min(done.total(), len(files) - 1)].name)
            bar.update(task, completed=done.total() + share, description=name)

        for result in start(advance):
            done[result.status] += 1
            advance(0)
            say(
                f"error: {result.message}"
                if result.message
                else f"[{done.total()}/{len(files)}] {result.audio}: {result.status}"
            )
    aligned = f"{done['aligned']} given word times, " * bool(done["aligned"])
    aligned += f"{done['diarised']} given speakers, " * bool(done["diarised"])
    say(f"{done['transcribed']} transcribed, {aligned}{done['skipped']} skipped, {done['failed']} failed.")
    return done["failed"]
