"""A recipe over long ready transcripts, `validate` and `--help`, side by side with another checkout.

uv run python benchmarks/recipes.py [--against CHECKOUT] [--documents 30] [--jobs 1 2] [--rounds 1]
                                    [--only help validate recipe] [--shared FOLDER]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from statistics import median
from typing import NamedTuple

from speed import edited

from asrcoref import read_corefud, statistics, write_corefud

PARTS = ("help", "validate", "recipe")
RECIPE = """
[source]
human = "human.conllu"
transcripts = "texts"
[split]
ratio = {{ train = 8, dev = 1, test = 1 }}
[release]
name = "Speed"
version = "1"
licence = "CC BY-NC-SA 4.0"
folder = "releases-{name}"
"""


def make_corpus(data: Path, folder: Path, count: int) -> int:
    """The longest documents of ANCOR, each with an edited copy as its transcript. It returns their words."""
    documents = list(read_corefud(data / "ancor-full/train.conllu"))
    documents = sorted(documents, key=lambda document: -statistics(document).words)[:count]
    (folder / "texts").mkdir()
    for seed, document in enumerate(documents):
        text = "\n".join(map(" ".join, edited(document, seed)))
        (folder / "texts" / f"{document.id}.txt").write_text(text, encoding="utf-8")
    write_corefud(documents, folder / "human.conllu")
    return statistics(documents).words


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of the largest process, workers included."""
    printed: bytes


def measure(checkout: Path, folder: Path, *arguments: object) -> Measured:
    # Each checkout keeps its bytecode, as an installed package does.
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-P", "-m", "asrcoref", *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"`asrcoref {' '.join(command[4:])}` failed in {checkout}")
    return Measured(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, printed)


def compare_recipes(
    checkouts: dict[str, Path], folder: Path, words: int, rounds: int, job_counts: list[int]
) -> None:
    runs: dict[tuple[str, int], list[tuple[Measured, Measured]]] = {}
    for _, jobs, (name, checkout) in product(range(rounds), job_counts, checkouts.items()):
        (recipe := folder / f"{name}-{jobs}.toml").write_text(RECIPE.format(name=recipe.stem))
        for made in (folder / "work", folder / f"releases-{recipe.stem}"):
            shutil.rmtree(made, ignore_errors=True)
        first, again = (measure(checkout, folder, "run", recipe, "--jobs", jobs) for _ in range(2))
        runs.setdefault((name, jobs), []).append((first, again))
    seconds = {key: median(first.seconds for first, _ in own) for key, own in runs.items()}
    print(
        "| Checkout | Jobs | Time | CPU time | Words a second | Speed-up | Largest process | A second run |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for (name, jobs), own in runs.items():
        taken, peer = seconds[name, jobs], seconds[next(iter(checkouts)), jobs]
        megabytes, again = max(first.megabytes for first, _ in own), median(again.seconds for _, again in own)
        cpu = median(first.cpu_seconds for first, _ in own)
        speed = f"{taken:.1f} s | {cpu:.1f} s | {words / taken:,.0f} | {peer / taken:.2f}"
        print(f"| {name} | {jobs} | {speed} | {megabytes:.0f} MB | {again:.2f} s |")
    releases = [
        [file.read_bytes() for file in sorted(release.rglob("*")) if file.suffix in (".conllu", ".tsv")]
        for release in folder.glob("releases-*")
    ]
    verdict = "the same" if all(own == releases[0] for own in releases) else "DIFFERENT"
    print(f"\nThe releases' corpus files are {verdict}.")


def compare_command(
    checkouts: dict[str, Path], folder: Path, rounds: int, *arguments: object, jobs: bool = False
) -> None:
    commands = [(name, checkout, ()) for name, checkout in checkouts.items()]
    commands += [("this, --jobs 2", checkouts["this"], ("--jobs", 2))] * jobs
    runs: dict[str, list[Measured]] = {}
    for _, (name, checkout, more) in product(range(rounds), commands):
        runs.setdefault(name, []).append(measure(checkout, folder, *arguments, *more))
    seconds = {name: median(run.seconds for run in own) for name, own in runs.items()}
    print(f"| `{arguments[0]}` | Time | Speed-up | Its output |\n|---|--:|--:|---|")
    peer = next(iter(runs))
    for name, taken in seconds.items():
        output = "the same" if runs[name][0].printed == runs[peer][0].printed else "another"
        print(f"| {name} | {taken:.3f} s | {seconds[peer] / taken:.2f} | {output} |")
    print(flush=True)


def main() -> None:
    here = Path(__file__).resolve().parents[1]
    parser = argparse.ArgumentParser(description="Measure a recipe.")
    parser.add_argument("--shared", type=Path, default=here.parent / "shared")
    parser.add_argument("--documents", type=int, default=30)
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--against", type=Path, help="A checkout of another commit, which is the peer.")
    parser.add_argument(
        "--rounds", type=int, default=1, help="The checkouts take turns, and the median counts."
    )
    arguments = parser.parse_args()
    checkouts = ({"peer": arguments.against.resolve()} if arguments.against else {}) | {"this": here}
    data = arguments.shared.resolve() / "data"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if "help" in arguments.only:
            compare_command(checkouts, folder, 20 * arguments.rounds, "--help")
        if "validate" in arguments.only:
            corpus = data / "ancor-human/train.conllu"
            compare_command(checkouts, folder, 2 * arguments.rounds, "validate", corpus, jobs=True)
        if "recipe" in arguments.only:
            # A child's peak memory starts from its parent's, so another process makes the corpus.
            with ProcessPoolExecutor(1) as pool:
                words = pool.submit(make_corpus, data, folder, arguments.documents).result()
            compare_recipes(checkouts, folder, words, arguments.rounds, arguments.jobs)


if __name__ == "__main__":
    main()
