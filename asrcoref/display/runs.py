"""What `init`, a run and `prune` did, or would do."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict

from rich.filesize import decimal

from asrcoref.core.errors import printable
from asrcoref.display.projection import tell_failures, tell_fates
from asrcoref.display.terminal import count, print_json, say
from asrcoref.files.markup import plain_table
from asrcoref.pipeline.engine.work import Step
from asrcoref.pipeline.recipe.init import NewRecipe
from asrcoref.pipeline.recipe.prune import PruneSummary
from asrcoref.pipeline.recipe.run import RunSummary

# More skipped documents than this are left to problems.tsv.
MAX_LISTED = 20


def tell_new_recipe(new: NewRecipe) -> None:
    for document in new.unpaired[:MAX_LISTED]:
        say(f"warning: {document} matches no recording.")
    say(f"{new.manifest}: {count(new.documents, 'document')}, {len(new.unpaired):,} unpaired.")
    say(f"Check both files, and then: asrcoref run {new.recipe}")


def print_steps(steps: Iterable[Step]) -> None:
    for step in steps:
        print(printable(f"{step.stage:<10} {step.subject}: {step.reason}"))


def tell_run(summary: RunSummary, dry_run: bool = False) -> None:
    for name, why in list(summary.skipped.items())[:MAX_LISTED]:
        say(f"skipped: {name}: {why}")
    if len(summary.skipped) > MAX_LISTED:
        where = "--json" if dry_run else summary.work / "problems.tsv"
        say(f"{count(len(summary.skipped), 'document')} skipped in all: {where} lists them.")
    tell_failures(summary.failures)
    steps = ", ".join(
        f"{stage} {number:,}" for stage, number in Counter(s.stage for s in summary.steps).items()
    )
    say(f"{'To do' if dry_run else 'Ran'}: {steps}." if steps else "Nothing to do: everything is up to date.")
    if dry_run:
        return
    if summary.fates:
        tell_fates(summary.fates)
    for split, documents in summary.splits.items():
        say(f"{summary.work / 'splits' / split}.conllu: {count(len(documents), 'document')}.")
    if summary.release:
        say(f"The release is {summary.release}.")


def print_pruned(summary: PruneSummary, dry_run: bool, as_json: bool) -> None:
    if as_json:
        print_json(asdict(summary))
    elif summary.removed:
        rows = [[own.stage, f"{own.results:,}", decimal(own.bytes)] for own in summary.removed]
        print(plain_table([["Stage", "Results", "Size"], *rows], "text"))
    for own in summary.kept:
        size = f"{count(own.results, 'unused result')}, {decimal(own.bytes)}"
        say(f"Kept: {own.stage} has {size}. Give --{own.needs} to remove them too.")
    freed = decimal(sum(own.bytes for own in summary.removed))
    verb = "would be freed" if dry_run else "freed"
    say(f"{summary.work}: {freed} {verb}." if summary.removed else f"{summary.work}: nothing to remove.")
