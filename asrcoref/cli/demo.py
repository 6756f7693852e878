"""`demo`."""

from pathlib import Path
from typing import Annotated

import typer

from asrcoref.cli.common import DATA_FAILED, Threads, say
from asrcoref.cli.projecting import describe_fates
from asrcoref.cli.transcribing import Backend


def demo(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for its files.")] = Path(
        "asrcoref-demo"
    ),
    backend: Backend = "faster-whisper",
    threads: Threads = None,
) -> None:
    """Run every stage on a one-minute French interview, and show the result."""
    from rich.console import Console

    from asrcoref.demo.run import run_demo
    from asrcoref.demo.view import side_by_side

    result = run_demo(output, backend, threads)
    Console(highlight=False).print(side_by_side(result.human, result.projected, result.ledger))
    print(describe_fates(result.summary))
    for problem in result.problems:
        say(str(problem))
    say(f"The corpus is {result.corpus}, and the fate of each mention is in {output / 'ledger.tsv'}.")
    if any(problem.severity == "error" for problem in result.problems):
        raise typer.Exit(DATA_FAILED)
