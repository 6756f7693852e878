"""What `score`, `compare` and `errors` share."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from asrcoref.core.errors import AsrcorefError
from asrcoref.display.terminal import distinct

OutputFormat = Literal["text", "json", "csv", "markdown", "latex"]

Key = Annotated[Path, typer.Argument(help="The gold annotation, in CorefUD.")]
Responses = Annotated[list[Path], typer.Argument(metavar="RESPONSE...", help="Each system's output.")]
Names = Annotated[
    list[str] | None, typer.Option("--name", help="A system's name; once for each response, in their order.")
]
Match = Annotated[
    Literal["exact", "partial", "head"], typer.Option("--match", "-a", help="When two mentions are one.")
]
ExactMatch = Annotated[bool, typer.Option("--exact-match", "-x", help="The same as --match exact.")]
KeepSingletons = Annotated[
    bool, typer.Option("--keep-singletons", "-s", help="Score entities of one mention too.")
]
ZeroMatch = Annotated[
    Literal["dependent", "linear"],
    typer.Option("--zero-match", "--zero-match-method", "-z", help="Pair zeros by parents, or by place."),
]
Align = Annotated[
    bool, typer.Option("--align", help="The response is on another transcript of the recording.")
]
Format = Annotated[OutputFormat, typer.Option("--format", help="How to print the result.")]


def system_names(responses: list[Path], names: list[str] | None) -> dict[str, Path]:
    """The names that were given, or the files' stems, or their paths where stems repeat."""
    if names:
        if not len(names) == len(set(names)) == len(responses):
            raise AsrcorefError("give --name once for each response, with names that differ.")
        return dict(zip(names, responses, strict=True))
    stems = Counter(path.stem for path in responses)
    made = distinct(path.stem if stems[path.stem] == 1 else str(path) for path in responses)
    return dict(zip(made, responses, strict=True))
