"""A recipe over many ready transcripts: one job against two, memory, and a second run.

uv run python benchmarks/recipes.py [--recordings 1000] [--shared FOLDER]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from speed import edited, french_document

from asrcoref import Document, write_corefud

WORDS = 3000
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
folder = "releases-{jobs}"
"""


def make_corpus(data: Path, folder: Path, recordings: int) -> None:
    """Stretches of ANCOR, each with its own edits. No two recordings are alike, so none is reused."""
    stretches: list[list] = [[]]
    for sentence in french_document(data, 100_000).sentences:
        if sum(len(s.words) for s in stretches[-1]) >= WORDS:
            stretches.append([])
        stretches[-1].append(replace(sentence, comments=()))
    (folder / "texts").mkdir()
    documents = [Document(f"r{n}", tuple(stretches[n % (len(stretches) - 1)])) for n in range(recordings)]
    for seed, document in enumerate(documents):
        text = "\n".join(map(" ".join, edited(document, seed)))
        (folder / "texts" / f"{document.id}.txt").write_text(text, encoding="utf-8")
    write_corefud(documents, folder / "human.conllu")


def run(folder: Path, jobs: int) -> tuple[float, float]:
    """Seconds, and the peak memory in MB of the largest process, workers included."""
    (recipe := folder / f"jobs-{jobs}.toml").write_text(RECIPE.format(jobs=jobs))
    command = [sys.executable, "-m", "asrcoref", "run", recipe, "--jobs", str(jobs)]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    if status:
        raise SystemExit(f"the run with {jobs} jobs failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure a recipe.")
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--recordings", type=int, default=1000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        make_corpus(arguments.shared / "data", folder, arguments.recordings)
        print("| Jobs | Time | Speed-up | Largest process | A second run |\n|--:|--:|--:|--:|--:|")
        alone = 0.0
        for jobs in (1, 2):
            (seconds, megabytes), (again, _) = run(folder, jobs), run(folder, jobs)
            alone = alone or seconds
            print(
                f"| {jobs} | {seconds:.0f} s | {alone / seconds:.2f} | {megabytes:.0f} MB | {again:.2f} s |",
                flush=True,
            )
        one, two = (next(folder.glob(f"releases-{jobs}/*.zip")).read_bytes() for jobs in (1, 2))
        print(f"\nThe two releases are {'the same' if one == two else 'DIFFERENT'}.")


if __name__ == "__main__":
    main()
