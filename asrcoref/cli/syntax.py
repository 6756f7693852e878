"""`reparse` and `move-heads`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from asrcoref.cli.common import (
    DATA_FAILED,
    Device,
    LanguageCode,
    Output,
    Source,
    Threads,
    count,
    progress_bar,
    say,
)

if TYPE_CHECKING:
    from asrcoref.document import Document


def reparse(
    source: Source,
    output: Output,
    model: Annotated[
        str,
        typer.Option(
            help="A Stanza package, a folder, or `small` for the rough French model that ships here."
        ),
    ] = "default",
    language: LanguageCode = "fr",
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Add lemmas, tags and trees with Stanza. Words and mentions stay as they are."""
    from asrcoref.formats.corefud_reader import read_corefud
    from asrcoref.formats.corefud_writer import write_corefud
    from asrcoref.syntax.parser import Parser

    # Reading it once first finds bad input before a model is downloaded.
    sentences = sum(len(document.sentences) for document in read_corefud(source))
    parser = Parser(model, language=language, device=device, threads=threads)
    with progress_bar() as bar:
        task = bar.add_task("Parsing", total=sentences)

        def parsed() -> Iterator["Document"]:
            for document in read_corefud(source):
                yield parser.parse(document)
                bar.advance(task, len(document.sentences))

        write_corefud(parsed(), output)
    say(f"{output}: {count(sentences, 'sentence')} parsed.")


def move_heads(source: Source, output: Output) -> None:
    """Put each mention's head where the tree says, with udapi."""
    from asrcoref.corpus.strict import UniqueIds, standardise
    from asrcoref.formats.corefud_reader import read_corefud
    from asrcoref.formats.corefud_writer import write_corefud
    from asrcoref.syntax import heads

    changes: list[int] = []

    def moved() -> Iterator["Document"]:
        unique = UniqueIds()
        for before in read_corefud(source):
            after = heads.move_heads(before)
            changes.append(
                sum(
                    a.head != b.head
                    for (_, a), (_, b) in zip(before.mentions(), after.mentions(), strict=True)
                )
            )
            # A file with no head field (GUM) gets a new header, and so the standard one.
            yield after if "head" in before.entity_fields else unique(standardise(after))

    try:
        write_corefud(moved(), output)
    except heads.UnparsedError as error:
        say(f"error: {source}:{error.line}: {error}")
        raise typer.Exit(DATA_FAILED) from None
    say(f"{output}: {count(sum(changes), 'head')} moved.")
