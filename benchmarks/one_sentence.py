"""How the time of `errors`, `export-sheet` and `import-sheet` grows when a document is one long sentence.

uv run python benchmarks/one_sentence.py [SHARED]
"""

import contextlib
import io
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from asrcoref import Document, Mention, Sentence, Word, read_corefud, write_corefud
from asrcoref.cli import main
from asrcoref.core.trees import placeholder
from asrcoref.corpus.strict import map_mentions
from asrcoref.projection.ledger import Fate, LedgerRow, write_ledger

SIZES = (5_000, 50_000)
ROUNDS = 5
WRONG_SHARE = 0.2


def one_sentence(documents: list[Document], size: int) -> Document:
    """The documents over and over, each time with entities of their own."""
    forms: list[str] = []
    mentions: list[Mention] = []
    turns = ((n, s) for n, document in enumerate(cycle(documents)) for s in document.sentences)
    while len(forms) < size:
        number, sentence = next(turns)
        own = (Mention(f"d{number}.{m.entity}", m.words, m.head) for m in sentence.mentions)
        mentions += (mention.shifted(len(forms)) for mention in own)
        forms += (word.form for word in sentence.words)
    words = (Word(str(n), form, "_", "X", "_", "_", *placeholder(n)) for n, form in enumerate(forms, 1))
    return Document("talk", (Sentence(tuple(words), tuple(mentions), comments=("# sent_id = talk-1",)),))


def with_errors(key: Document) -> Document:
    draw = random.Random(0)

    def changed(mention: Mention) -> Mention:
        is_wrong = draw.random() < WRONG_SHARE
        return replace(mention, entity=f"{mention.entity}.{draw.randrange(2)}") if is_wrong else mention

    return map_mentions(key, changed)


def seconds(*arguments: str | Path) -> float:
    """CPU time, without the start of Python, which would flatter the ratio."""
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(said := io.StringIO()):
        try:
            main(list(map(str, arguments)))
        except SystemExit as stop:
            if stop.code:
                raise RuntimeError(said.getvalue()) from None
    return time.process_time() - start


def ledger_of(document: Document) -> Iterator[LedgerRow]:
    """As if it were projected onto itself, with every other mention in doubt."""
    for number, (sentence, mention) in enumerate(document.mentions()):
        place = "talk-1", sentence.span_of(mention), sentence.text_of(mention)
        yield LedgerRow("talk", str(number), mention.entity, *place, *place, Fate.EXACT, "", number % 2)


def commands(documents: list[Document], size: int, folder: Path) -> dict[str, list[str | Path]]:
    names = ("key.conllu", "response.conllu", "ledger.tsv", "sheet.csv", "corrections")
    key, response, ledger, sheet, corrections = (folder / f"{size}-{name}" for name in names)
    write_corefud(document := one_sentence(documents, size), key)
    write_corefud(with_errors(document), response)
    write_ledger(ledger_of(document), ledger)
    sources: list[str | Path] = ["--corrections", corrections, "--human", key, "--ledger", ledger]
    return {
        "errors": ["errors", key, response, "--ledger", ledger, "--json"],
        "export-sheet": ["export-sheet", key, *sources, "--force", "-o", sheet],
        "import-sheet": ["import-sheet", key, sheet, "--corrections", corrections],
    }


if __name__ == "__main__":
    shared = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).resolve().parents[2] / "shared")
    gold = list(read_corefud(shared / "data/ancor-asr/fr_ancorasr-corefud-dev.conllu"))
    with tempfile.TemporaryDirectory() as scratch:
        short, long = (commands(gold, size, Path(scratch)) for size in SIZES)
        print(f"| Command | {SIZES[0]:,} words | {SIZES[1]:,} words | Growth |\n|---|--:|--:|--:|")
        for name in short:
            rounds = [(seconds(*short[name]), seconds(*long[name])) for _ in range(ROUNDS)]
            first, second = map(min, zip(*rounds, strict=True))
            print(f"| `{name}` | {first:.2f} s | {second:.2f} s | {second / first:.1f}× |", flush=True)
