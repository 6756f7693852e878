"""The progress of a transcription, file by file."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from asrcoref.core.errors import printable
from asrcoref.display.progress import progress_bar
from asrcoref.display.terminal import say
from asrcoref.pipeline.commands.transcribe import Status, Transcribed
from asrcoref.speech.backends import Progress


def follow_transcription(files: Sequence[Path], start: Callable[[Progress], Iterable[Transcribed]]) -> int:
    """It returns how many files failed."""
    statuses: dict[Path, Status] = {}
    numbers = {file: number for number, file in enumerate(files, 1)}
    with progress_bar() as bar:
        task = bar.add_task("Transcribing", total=len(files))

        def advance(share: float) -> None:
            name = printable(files[len(statuses)].name) if len(statuses) < len(files) else "Finishing"
            bar.update(task, completed=len(statuses) + share, description=name)

        for audio, status, message in start(advance):
            # A file comes again for its speakers, and counts once.
            if status == "failed" or statuses.get(audio, "skipped") == "skipped":
                statuses[audio] = status
            advance(0)
            say(f"error: {message}" if message else f"[{numbers[audio]}/{len(files)}] {audio}: {status}")
    done = Counter(statuses.values())
    aligned = f"{done['aligned']} given word times, " * bool(done["aligned"])
    aligned += f"{done['diarised']} given speakers, " * bool(done["diarised"])
    say(f"{done['transcribed']} transcribed, {aligned}{done['skipped']} skipped, {done['failed']} failed.")
    return done["failed"]
