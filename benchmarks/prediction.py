"""Time and memory of the whole `predict` command with an exported model, against the same model in float32.

uv run --all-extras python benchmarks/prediction.py MODEL [--words N] [--shared FOLDER]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import french_document

from asrcoref.resolvers.folder import GRAPHS, RECORD
from asrcoref.resolvers.installed import find_model


def in_float32(model: Path, folder: Path) -> Path:
    """A copy that runs in torch, with no shorter type of number."""
    shutil.copytree(model, folder, ignore=shutil.ignore_patterns(GRAPHS))
    record = json.loads((folder / RECORD).read_bytes())
    record["settings"]["bfloat16"] = False
    (folder / RECORD).write_text(json.dumps(record), encoding="utf-8")
    return folder


def measure(model: Path, text: Path, threads: int) -> tuple[float, float, float]:
    """Seconds by the clock, seconds of CPU time, and the peak in megabytes."""
    output = text.with_name("out.conllu")
    output.unlink(missing_ok=True)
    command = [sys.executable, "-m", "asrcoref", "predict", model, text, "-o", output, "--device", "cpu"]
    start = time.perf_counter()
    run = subprocess.Popen([*command, "--threads", str(threads)], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(f"predict failed with {model}.")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure prediction.")
    parser.add_argument("model", type=find_model)
    parser.add_argument("--words", type=int, default=10_000, help="the length of the shorter document")
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    arguments = parser.parse_args()
    few, many, model = arguments.words, 10 * arguments.words, arguments.model
    print("| Encoder | Words | Threads | Time | CPU time | Peak memory |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        texts = {words: Path(scratch, f"{words}.txt") for words in (100, few, many)}
        for words, text in texts.items():
            text.write_text(french_document(arguments.shared / "data", words).text, encoding="utf-8")
        # The first use builds the encoder.
        measure(model, texts[100], 1)
        models = {"int8": model, "float32": in_float32(model, Path(scratch, "model"))}
        for name, words, threads in (
            ("int8", few, 1),
            ("int8", few, 2),
            ("float32", few, 1),
            ("int8", many, 1),
        ):
            seconds, cpu, peak = measure(models[name], texts[words], threads)
            print(
                f"| {name} | {words:,} | {threads} | {seconds:.1f} s | {cpu:.1f} s | {peak:,.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    main()
