"""The human and the ASR text side by side, with their mentions in brackets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from asrcoref.core.document import Document, Sentence
from asrcoref.formats.corpora.corefud.reader import read_corefud
from asrcoref.projection.ledger import Fate, LedgerRow, read_ledger

_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "bright_cyan", "bright_magenta", "bright_green")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def print_side_by_side(human: Path, projected: Path, ledger: Path) -> None:
    table = _side_by_side(list(read_corefud(human)), list(read_corefud(projected)), list(read_ledger(ledger)))
    Console(highlight=False).print(table)


def _side_by_side(
    human: Sequence[Document], projected: Sequence[Document], ledger: Sequence[LedgerRow]
) -> Table:
    caption = "[mention]₁ belongs to entity 1; singletons have no number; ✗ was dropped."
    table = Table(
        "Human transcript", "Whisper transcript", box=box.SIMPLE_HEAD, caption=Text(caption), leading=1
    )
    chains = (
        entity for document in human for entity, mentions in document.entities().items() if len(mentions) > 1
    )
    numbers = {entity: number for number, entity in enumerate(chains, 1)}
    lost = {(row.source_sentence, row.source_span) for row in ledger if row.fate == Fate.DROPPED}
    for source, target in zip(human, projected, strict=True):
        for sides in _rows(source, target, ledger):
            table.add_row(
                *(
                    Text("\n").join(_marked(s, numbers, lost if side is sides[0] else set()) for s in side)
                    for side in sides
                )
            )
    return table


def _rows(
    source: Document, target: Document, ledger: Sequence[LedgerRow]
) -> Iterator[tuple[Sequence[Sentence], Sequence[Sentence]]]:
    """A row ends wherever no mention has moved across its end."""
    ours, theirs = (
        {s.id: index for index, s in enumerate(document.sentences)} for document in (source, target)
    )
    moves = sorted(
        {
            (ours[r.source_sentence], theirs[r.target_sentence])
            for r in ledger
            if r.document == source.id and r.target_sentence
        }
    )
    start = (0, 0)
    for index, (left, right) in enumerate(moves[1:], 1):
        if left > moves[index - 1][0] and right == min(m[1] for m in moves[index:]) > max(
            m[1] for m in moves[:index]
        ):
            yield source.sentences[start[0] : left], target.sentences[start[1] : right]
            start = left, right
    yield source.sentences[start[0] :], target.sentences[start[1] :]


def _marked(sentence: Sentence, numbers: dict[str, int], lost: set[tuple[str, str]]) -> Text:
    before, after = defaultdict[int, Text](Text), defaultdict[int, Text](Text)
    for mention in sentence.mentions:
        number = numbers.get(mention.entity)
        style = f"bold {_COLOURS[number % len(_COLOURS)]}" if number else "dim"
        label = str(number or "").translate(_SUBSCRIPTS) + "✗" * (
            (sentence.id, sentence.span_of(mention)) in lost
        )
        for first, last in mention.parts:
            before[first].append("[", style)
            after[last] = Text.assemble((f"]{label}", style), after[last])
    text = Text()
    for position, word in enumerate(sentence.words):
        text += (
            before[position]
            + Text(word.form)
            + after[position]
            + Text("" if "SpaceAfter=No" in word.misc else " ")
        )
    text.rstrip()
    return text
