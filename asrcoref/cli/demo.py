"""`demo`."""

from pathlib import Path
from typing import Annotated

import typer

from asrcoref.cli.common import DATA_FAILED, Threads, say
from asrcoref.cli.recipes import tell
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
    from asrcoref.formats.corefud_reader import read_corefud
    from asrcoref.projection.ledger import read_ledger

    summary = run_demo(output, backend, threads)
    if not set(summary.failures) - {"release"}:
        human, projected = (list(read_corefud(output / name)) for name in ("human.conllu", "corpus.conllu"))
        Console(highlight=False).print(
            side_by_side(human, projected, list(read_ledger(output / "ledger.tsv")))
        )
    tell(summary)
    say(
        f"Open {output / 'report.html'}. Then edit the recipe, and try: asrcoref run {output / 'recipe.toml'}"
    )
    if summary.failures:
        raise typer.Exit(DATA_FAILED)
