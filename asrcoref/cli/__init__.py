"""The command line. Commands import their stage only when they run, so that `--help` is instant."""

import io
import logging
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

import asrcoref
from asrcoref.cli import (
    checking,
    corpus,
    demo,
    gtm,
    projecting,
    recipes,
    releases,
    resolving,
    reviewing,
    scoring,
    syntax,
    transcribing,
)
from asrcoref.cli.common import USAGE_ERROR, MessageHandler, say
from asrcoref.errors import AsrcorefError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
COMMANDS: tuple[Callable[..., None], ...] = (
    demo.demo,
    recipes.init,
    recipes.run,
    transcribing.transcribe,
    projecting.align,
    projecting.project_annotations,
    checking.filter_sentences,
    syntax.reparse,
    syntax.move_heads,
    checking.validate,
    corpus.split,
    corpus.stats,
    releases.release,
    releases.verify,
    releases.diff,
    *reviewing.COMMANDS,
    resolving.train,
    resolving.predict,
    recipes.experiment,
    *scoring.COMMANDS,
)
for command in COMMANDS:
    app.command("filter" if command is checking.filter_sentences else None)(command)
app.add_typer(gtm.app, name="gtm")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"asrcoref {asrcoref.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Move coreference annotation from human transcripts onto ASR transcripts, as valid CorefUD.

    Exit status: 0 done; 1 a check or some documents failed; 2 wrong usage or unreadable input.
    """


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log = logging.getLogger("asrcoref")
    log.handlers, log.propagate = [MessageHandler()], False
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="asrcoref")
    except AsrcorefError as error:
        say(f"error: {error}")
        sys.exit(USAGE_ERROR)
    except OSError as error:
        say(f"error: {os.fspath(error.filename or 'input or output')}: {error.strerror or error}.")
        sys.exit(USAGE_ERROR)
