"""The faults of a corpus, and the sentences that were dropped for them."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from asrcoref.core.errors import Problem, printable
from asrcoref.display.terminal import count, print_json, say

if TYPE_CHECKING:
    from asrcoref.projection.filtering import FilterSummary


def print_problems(problems: list[Problem], style: str, subject: str) -> None:
    if style == "json":
        print_json([asdict(problem) for problem in problems])
    else:
        for problem in problems:
            print(printable(_annotation(problem) if style == "github" else str(problem)))
    errors = sum(problem.severity == "error" for problem in problems)
    say(f"{subject}: {count(errors, 'error')}, {count(len(problems) - errors, 'warning')}.")


def _annotation(problem: Problem) -> str:
    def escaped(text: str, special: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in special else c for c in text)

    file, message = escaped(problem.file, "%\r\n:,"), escaped(problem.message, "%\r\n")
    return f"::{problem.severity} file={file},line={problem.line},title={problem.code}::{message}"


def print_filtered(summary: "FilterSummary", output: Path, as_json: bool) -> None:
    if as_json:
        entries = [
            {
                "document": d.document,
                "sentence": d.sentence.id,
                "text": d.sentence.text,
                "problems": list(map(asdict, d.problems)),
            }
            for d in summary.dropped
        ]
        print_json(entries)
    else:
        for dropped in summary.dropped:
            for problem in dropped.problems:
                print(printable(f"{problem} (sentence {dropped.sentence.id or 'with no id'})"))
    for link in summary.removed_links:
        say(f"{link} is removed, for it lost an end.")
    for name in summary.renamed_documents:
        say(f"{name}: its entity ids have a prefix now, for an earlier document had used them.")
    say(f"{output}: {count(summary.sentences, 'sentence')} kept, {len(summary.dropped):,} dropped.")
