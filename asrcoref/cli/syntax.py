"""`reparse` and `move-heads`."""

from typing import Annotated

import typer

from asrcoref.cli.common import DATA_FAILED, Device, InputCorpus, LanguageCode, OutputCorpus, Threads, setting
from asrcoref.display.progress import share_bar
from asrcoref.display.terminal import count, say


def reparse(
    source: InputCorpus,
    output: OutputCorpus,
    model: Annotated[
        str | None,
        setting(
            "A Stanza package, a folder, or `small` for the rough French model that ships here.", "default"
        ),
    ] = None,
    language: LanguageCode = "fr",
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Add lemmas, tags and trees with Stanza. Words and mentions stay as they are."""
    from asrcoref.corpus.syntax.settings import ReparseSettings
    from asrcoref.pipeline.stages.reparse import reparse_corpus

    settings = ReparseSettings.given(model=model, device=device)
    with share_bar("Parsing") as advance:
        sentences = reparse_corpus(source, output, settings, language, threads, advance)
    say(f"{output}: {count(sentences, 'sentence')} parsed.")


def move_heads(source: InputCorpus, output: OutputCorpus) -> None:
    """Put each mention's head where the tree says, with udapi."""
    from asrcoref.corpus.syntax.heads import UnparsedError
    from asrcoref.pipeline.stages.move_heads import move_corpus_heads

    try:
        moved = move_corpus_heads(source, output)
    except UnparsedError as error:
        say(f"error: {source}:{error.line}: {error}")
        raise typer.Exit(DATA_FAILED) from None
    say(f"{output}: {count(moved, 'head')} moved.")
