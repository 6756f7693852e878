"""`score` beside udapi's loading of the same files, and how its time and memory grow.

uv run python benchmarks/scoring.py [SHARED]
"""

import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from asrcoref import Document, Mention, read_corefud, write_corefud
from asrcoref.corpus.strict import UniqueIds, map_mentions

ROUNDS = 7
LONG_DOCUMENT_MENTIONS = 20_000
# Each prints the CPU seconds of its work, less the start of Python and the imports above it.
UDAPI = """
import sys, time
from udapi.block.read.conllu import Conllu
from udapi.core.document import Document
start, documents = time.process_time(), [Document(), Document()]
for document, path in zip(documents, sys.argv[1:]):
    Conllu(files=[path]).apply_on_document(document)
    document.coref_entities
print(time.process_time() - start)
"""
OURS = """
import sys, time
from asrcoref.evaluation.scorer import score
start = time.process_time()
score(*sys.argv[1:], match="exact").as_dict()
print(time.process_time() - start)
"""
# The command's peak, in kB. Linux resets VmHWM at exec, where ru_maxrss is inherited.
PEAK_MEMORY = """
import atexit, re, asrcoref.cli
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
asrcoref.cli.main()
"""


def run(*arguments: str | Path) -> tuple[float, str]:
    """The CPU seconds of a fresh Python process, and the last word that it prints."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout.split()[-1]


def beside_udapi(files: list[Path]) -> None:
    rounds = []
    for _ in range(ROUNDS):
        process, loading = run("-c", UDAPI, *files)
        command, _ = run("-m", "asrcoref", "score", *files, "--match", "exact")
        rounds.append((command, float(run("-c", OURS, *files)[1]), process, float(loading)))
    command, call, process, loading = map(median, zip(*rounds, strict=True))
    print("| asrcoref | CPU time | udapi | CPU time | Ratio |\n|---|--:|---|--:|--:|")
    for ours, seconds, peer, peer_seconds in (
        ("The whole command", command, "A whole process that loads", process),
        ("The call of `score`", call, "The loading alone", loading),
        ("The whole command", command, "The loading alone", loading),
    ):
        print(f"| {ours} | {seconds:.2f} s | {peer} | {peer_seconds:.2f} s | {seconds / peer_seconds:.2f} |")


def repeated(documents: list[Document], number: int) -> list[Document]:
    unique = UniqueIds()
    return [unique(replace(d, id=f"d{n}")) for n, d in enumerate(islice(cycle(documents), number))]


def measured(work: Path, corpora: list[list[Document]], match: str) -> tuple[float, float]:
    """CPU seconds and megabytes."""
    files = work / "key.conllu", work / "response.conllu"
    for documents, file in zip(corpora, files, strict=True):
        write_corefud(documents, file)
    seconds, peak = run("-c", PEAK_MEMORY, "score", *files, "--match", match, "--keep-singletons")
    return seconds, int(peak) / 1024


def growth(work: Path, corpora: list[list[Document]]) -> None:
    print("\n| Documents | CPU time | For each document | Peak memory |\n|--:|--:|--:|--:|")
    for number in (len(corpora[0]) * copies for copies in (1, 4, 16)):
        seconds, megabytes = measured(work, [repeated(corpus, number) for corpus in corpora], "exact")
        print(f"| {number} | {seconds:.2f} s | {1000 * seconds / number:.0f} ms | {megabytes:.0f} MB |")


def joined(documents: list[Document]) -> Document:
    sentences = (s.with_comment("newdoc id", None) for document in documents for s in document.sentences)
    return Document("long", tuple(sentences))


def relinked(document: Document, entity: Callable[[], int]) -> Document:
    """Each mention shrinks to its head, so that the matching has work to do, and goes to `entity()`."""
    return map_mentions(document, lambda m: Mention(f"e{entity()}", (m.head or m.words[0],), m.head))


def long_document(work: Path, corpora: list[list[Document]]) -> None:
    copies = -(-LONG_DOCUMENT_MENTIONS // sum(len(list(d.mentions())) for d in corpora[0]))
    key, response = (joined(repeated(corpus, copies * len(corpus))) for corpus in corpora)
    size, chance = len(list(key.mentions())), random.Random(0)
    cases = {
        "The perturbed response": response,
        "Heads only, in one entity": relinked(key, lambda: 0),
        "Heads only, linked at random": relinked(key, lambda: chance.randrange(size // 4)),
    }
    print(f"\n| One document of {size:,} mentions | Matching | CPU time | Peak memory |\n|---|---|--:|--:|")
    for name, answer in cases.items():
        for match in ("exact", "head"):
            seconds, megabytes = measured(work, [[key], [answer]], match)
            print(f"| {name} | {match} | {seconds:.1f} s | {megabytes:.0f} MB |")


def main(data: Path) -> None:
    files = [*(data / "ancor-asr").glob("*.conllu"), data / "scorer-cases/real/ancor-asr-dev.response"]
    beside_udapi(files)
    corpora = [list(read_corefud(file)) for file in files]
    with tempfile.TemporaryDirectory() as scratch:
        growth(Path(scratch), corpora)
        long_document(Path(scratch), corpora)


if __name__ == "__main__":
    main((Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2] / "shared") / "data")
