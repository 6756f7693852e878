"""`demo`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from asrcoref.cli.common import (
    Threads,
    fail_if,
)
from asrcoref.display.terminal import (
    say,
)


def demo(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for its files.")] = Path(
        "asrcoref-demo"
    ),
    backend: Annotated[
        Literal["whisperx", "faster-whisper"], typer.Option(help="What runs Whisper.")
    ] = "faster-whisper",
    threads: Threads = None,
) -> None:
    """Run every stage on a one-minute French interview, and show the result."""
    from asrcoref.display.runs import tell_run
    from asrcoref.display.side_by_side import print_side_by_side
    from asrcoref.pipeline.demo import run_demo

    summary = run_demo(output, backend, threads)
    if not set(summary.failures) - {"release"}:
        print_side_by_side(output / "human.conllu", output / "corpus.conllu", output / "ledger.tsv")
    tell_run(summary)
    recipe = shlex.quote(str(output / "recipe.toml"))
    say(f"Open {output / 'report.html'} for an overview. To correct the annotation, and build it again:")
    say(f"  asrcoref review {recipe}")
    say(f"  asrcoref run {recipe}")
    fail_if(summary.failures)
