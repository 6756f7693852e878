"""The command line. It only parses: a command imports its stage when it runs, so that `--help` is instant."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

import asrcoref
from asrcoref.cli import (
    agreeing,
    checking,
    corpus,
    correcting,
    demo,
    explaining,
    gtm,
    machine,
    projecting,
    recipes,
    releases,
    resolving,
    reviewing,
    scoring,
    syntax,
    transcribing,
)
from asrcoref.cli.common import USAGE_ERROR
from asrcoref.cli.groups import CommandGroup, application
from asrcoref.core.errors import AsrcorefError
from asrcoref.display.terminal import MessageHandler, say

_GTM = CommandGroup(
    "Pick a pronoun's antecedent from two given candidates, with Coref-MTL.",
    {
        "Commands": {
            "train": gtm.train,
            "evaluate": gtm.evaluate,
            "predict": gtm.predict,
            "resolve": gtm.resolve,
            "extract": gtm.extract,
        }
    },
)
COMMANDS = CommandGroup(
    "Move coreference annotation from human transcripts onto ASR transcripts, as valid CorefUD.\n\n"
    "Exit status: 0 done; 1 a check or some documents failed; 2 wrong usage or unreadable input.",
    {
        "Build a corpus from a recipe": {
            "demo": demo.demo,
            "init": recipes.init,
            "run": recipes.run,
            "prune": recipes.prune,
            "download": machine.download,
            "doctor": machine.doctor,
        },
        "Run one stage": {
            "convert": corpus.convert,
            "transcribe": transcribing.transcribe,
            "align": projecting.align,
            "project-annotations": projecting.project_annotations,
            "filter": checking.filter_sentences,
            "reparse": syntax.reparse,
            "move-heads": syntax.move_heads,
            "split": corpus.split,
        },
        "Review and correct": {
            "report": reviewing.report,
            "review": reviewing.review,
            "export-sheet": reviewing.export_sheet,
            "import-sheet": reviewing.import_sheet,
            "sign-off": reviewing.sign_off,
            "agreement": agreeing.agreement,
            "derive-corrections": correcting.derive_corrections,
            "apply-corrections": correcting.apply_corrections,
        },
        "Check and release": {
            "validate": checking.validate,
            "stats": corpus.stats,
            "release": releases.release,
            "verify": releases.verify,
            "diff": releases.diff,
        },
        "Train and use resolvers": {
            "train": resolving.train,
            "predict": resolving.predict,
            "experiment": recipes.experiment,
            "gtm": _GTM,
        },
        "Evaluate": {
            "score": scoring.score,
            "compare": explaining.compare,
            "errors": explaining.errors,
            "compare-asr": explaining.compare_asr,
        },
    },
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"asrcoref {asrcoref.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write to a file or a pipe in its code page, which lacks most letters.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("asrcoref")
    log.handlers, log.propagate = [MessageHandler()], False
    log.setLevel(logging.INFO)
    try:
        application(COMMANDS, _root)(arguments, prog_name="asrcoref")
    except AsrcorefError as error:
        say(f"error: {error}")
        sys.exit(USAGE_ERROR)
    except MemoryError:
        say("error: memory ran out. Divide the input into smaller documents, or ask for fewer --jobs.")
        sys.exit(USAGE_ERROR)
    except OSError as error:
        say(f"error: {os.fspath(error.filename or 'input or output')}: {error.strerror or error}.")
        sys.exit(USAGE_ERROR)
