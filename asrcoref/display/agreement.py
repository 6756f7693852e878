"""Agreement between reviewers, for the terminal."""

from typing import TYPE_CHECKING

from asrcoref.core.errors import printable
from asrcoref.display.terminal import count, table_style
from asrcoref.files.markup import plain_table

if TYPE_CHECKING:
    from asrcoref.review.agreement.measure import Agreement


def print_agreement(result: "Agreement", is_brief: bool) -> None:
    """The scores come last, where a long list of differences does not push them off the screen."""
    for difference in () if is_brief else result.differences:
        place = f"{difference['document']}, sentence {difference['sentence']}"
        print(printable(f"{place}, {difference['kind']} at “{difference['text']}”: {difference['context']}"))
        for reading in difference["readings"]:
            print(printable(f"  {reading['reviewer']}: {reading['has']}"))
        print()
    rows = [
        [name, f"{own.mentions:,}", f"{own.mention_f1:.2f}", f"{own.conll:.2f}", f"{own.alpha:.3f}"]
        for name, own in (("All mentions", result), ("In changed sentences", result.changed))
    ]
    print(plain_table([["", "Mentions", "Mention F1", "CoNLL", "Alpha"], *rows], table_style("text")))
    counts = count(len(result.differences), "difference"), count(len(result.documents), "document")
    print()
    print(printable(f"{counts[0]} in {counts[1]}, between {' and '.join(result.reviewers)}."))
