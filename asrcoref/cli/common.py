"""The options and exit statuses that commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

DATA_FAILED = 1
USAGE_ERROR = 2

InputCorpus = Annotated[Path, typer.Argument(metavar="IN", help="A CorefUD file.")]
OutputCorpus = Annotated[Path, typer.Option("--output", "-o", help="The CorefUD file to write.")]
LanguageCode = Annotated[str, typer.Option("--language", help="A code such as fr or en.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
Threads = Annotated[
    int | None, typer.Option(min=1, help="CPU threads. All the cores by default, and never more.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def setting(text: str, shown: object, *names: str, **limits: Any) -> Any:
    """An option whose default is its stage's, which is too slow to import for `--help`.

    So the parameter's own default is `None`, and a test holds `shown` to the stage's.
    """
    return typer.Option(*names, help=f"{text}  [default: {shown}]", show_default=False, **limits)


def given(**options: Any) -> dict[str, Any]:
    """Those that the user gave."""
    return {name: value for name, value in options.items() if value is not None}


def fail_if(has_failed: object) -> None:
    if has_failed:
        raise typer.Exit(DATA_FAILED)


MinMatch = Annotated[
    float | None, setting("The share of a document's words that must be found.", 0.3, min=0, max=1)
]
Manifest = Annotated[
    Path | None, typer.Option(help="A CSV with document and recording, and maybe start and end.")
]
Diarize = Annotated[bool, typer.Option("--diarize", help="Find out who spoke when.")]
Diarizer = Annotated[Literal["pyannote", "local"] | None, setting("`local` needs no token.", "pyannote")]
Speakers = Annotated[int | None, typer.Option(min=1, help="How many people speak, if you know.")]
SpeakerModel = Annotated[str | None, typer.Option(help="The diariser's model: a name on the hub, or a path.")]


def speaker_options(diarize: bool, **options: Any) -> dict[str, Any]:
    if (chosen := given(**options)) and not diarize:
        raise typer.BadParameter(f"--{min(chosen).replace('_', '-')} does nothing without --diarize. Add it.")
    return {"diarize": diarize, **chosen}


Backend = Annotated[Literal["whisperx", "faster-whisper"] | None, setting("What runs Whisper.", "whisperx")]
