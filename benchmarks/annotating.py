"""Annotating from nothing: how soon the queue reaches a ready model's errors, and what correcting teaches it.

uv run --all-extras python benchmarks/annotating.py [queue|training]... [--shared DIR] [--gold FILE]

The gold stands in for the reviewer. An error is one of the corrections that turn the prediction into it.
"""

import argparse
import tempfile
from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from pathlib import Path

from review import SHARES, reached

from asrcoref import derive_corrections, read_corefud, run_recipe, train_from_recipe, write_corefud
from asrcoref.review.corrections.file import Action
from asrcoref.review.queue.document import errors_a_minute, queue
from asrcoref.review.queue.files import RunFiles, open_reviews

RECIPE = """work = "work"
[source]
transcripts = "texts"
[predict]
model = "{model}"
[corrections]
folder = "corrections"
[split]
like = ["train.conllu", "test.conllu"]
"""
# The model is not judged on heads or types, which the gold guesses or lacks.
ERRORS = (Action.ADD, Action.DELETE, Action.MOVE, Action.LINK, Action.UNLINK)
TRAINED_ON = 3


def predict(gold: Path, model: str, folder: Path) -> None:
    """The model reads the gold's own words and sentences, so that only the annotation differs."""
    documents = list(read_corefud(gold))
    for document in documents:
        write_corefud(document, folder / "texts" / f"{document.id}.conllu")
    write_corefud(documents[:TRAINED_ON], folder / "train.conllu")
    write_corefud(documents[TRAINED_ON:], folder / "test.conllu")
    (folder / "recipe.toml").write_text(RECIPE.format(model=model), encoding="utf-8")
    if failures := run_recipe(folder / "recipe.toml", threads=1).failures:
        raise SystemExit(failures)


def measure_queue(folder: Path) -> None:
    silver, ledger = folder / "work/silver.conllu", folder / "work/silver-ledger.tsv"
    unread = open_reviews(RunFiles(silver, ledger=ledger, corrections=folder / "none"))
    errors, sizes = Counter(), {}
    for review in open_reviews(RunFiles(silver, corrections=folder / "corrections")):
        sentences, patch = review.silver.sentences, review.patch
        ends = list(accumulate(len(sentence.words) for sentence in sentences))
        for line in (line for line in patch.corrections if line.action in ERRORS):
            errors[review.name, bisect_right(ends, patch.locate(line.words)[0])] += 1
        for index, sentence in enumerate(sentences):
            sizes[review.name, index] = sum(any(map(str.isalnum, word.form)) for word in sentence.words)
    orders = {
        "The queue": [(review.name, place.index) for review, place in queue(unread)],
        "Text order": list(sizes),
        "Perfect order": sorted(sizes, key=lambda own: -errors[own] / max(sizes[own], 1)),
    }
    words = sum(sizes.values())
    print(f"{errors.total():,} errors in {words:,} words.\n")
    print(f"| Order | {' | '.join(f'{share:.0%} read' for share in SHARES)} |\n|---|" + "--:|" * len(SHARES))
    for name, order in orders.items():
        read, found = accumulate(map(sizes.get, order)), accumulate(errors[own] for own in order)
        curve = [(a / words, b / errors.total()) for a, b in zip(read, found, strict=True)]
        print(f"| {name} | {' | '.join(f'{100 * reached(curve, share):.1f}' for share in SHARES)} |")
    print("\n| Document | Expected errors a minute | Errors in 100 words |\n|---|--:|--:|")
    for review in unread:
        own, size = (
            sum(n for (name, _), n in each.items() if name == review.name) for each in (errors, sizes)
        )
        print(f"| {review.name} | {errors_a_minute(review.places()):.1f} | {100 * own / size:.1f} |")


def measure_training(folder: Path) -> None:
    done = train_from_recipe(folder / "recipe.toml", folder / "model", threads=1)
    print(f"\nTrained on {', '.join(done.trained_on)}, and scored on {', '.join(done.held_out)}.")
    print(f"CoNLL F1, exact and without singletons: {done.before:.2f} before, {done.after:.2f} after.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["queue", "training"])
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    parser.add_argument("--gold", type=Path, help="By default, that of ancor-paired.")
    parser.add_argument("--model", default="fr-spoken")
    parser.add_argument("--work", type=Path, help="A folder to keep the predictions in.")
    arguments = parser.parse_args()
    gold = arguments.gold or arguments.shared / "data/ancor-paired/gold.conllu"
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.work or Path(scratch)
        predict(gold, arguments.model, folder)
        derived = derive_corrections(
            folder / "work/silver.conllu", gold, folder / "corrections", sign_off=True
        )
        if derived.problems:
            raise SystemExit(derived.problems)
        if "queue" in arguments.parts:
            measure_queue(folder)
        if "training" in arguments.parts:
            measure_training(folder)


if __name__ == "__main__":
    main()
