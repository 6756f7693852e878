"""Time and memory of prediction, as one document grows tenfold.

uv run --all-extras python benchmarks/prediction.py MODEL... [--words N] [--threads N] [--shared FOLDER]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from speed import french_document

from asrcoref import write_corefud

# In a fresh process. The peak is that of all of it, loading included; the time leaves loading out.
MEASURE = """
import re, sys, time, asrcoref
resolver = asrcoref.Resolver(sys.argv[1], device="cpu", threads=int(sys.argv[4]))
start = time.process_time()
asrcoref.write_corefud(map(resolver.resolve, asrcoref.read_corefud(sys.argv[2])), sys.argv[3])
print(time.process_time() - start, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def measure(model: Path, text: Path, threads: int) -> tuple[float, float]:
    command = [sys.executable, "-c", MEASURE, model, text, text.with_suffix(".out"), str(threads)]
    seconds, kilobytes = map(float, subprocess.check_output(command).split())
    return seconds, kilobytes / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure prediction.")
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--words", type=int, default=1000, help="the length of the shorter document")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    arguments = parser.parse_args()
    few, many = arguments.words, 10 * arguments.words
    print(f"| Model | {few:,} words | {many:,} words | Growth | Words a second | Peak memory |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        texts = [Path(scratch, f"{words}.conllu") for words in (few, many)]
        for text in texts:
            write_corefud([french_document(arguments.shared / "data", int(text.stem))], text)
        for model in arguments.models:
            (short, _), (long, peak) = (measure(model, text, arguments.threads) for text in texts)
            times = f"{short:.1f} s | {long:.1f} s | {long / short:.1f}× | {many / long:.0f}"
            print(f"| {model.name} | {times} | {peak:,.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
