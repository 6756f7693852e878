"""Markdown in which users' text stays text."""

import re
from collections.abc import Sequence


def escape(text: str) -> str:
    # An underscore inside a word is no emphasis, and ids are full of them.
    return re.sub(r"([\\|<*\[`&~$]|\b_|_\b)", r"\\\1", " ".join(text.split()))


def table(rows: Sequence[Sequence[str]], numeric: bool = True) -> str:
    """The first row is the header, and the first column holds labels."""
    header, *body = ([escape(cell) for cell in row] for row in rows)
    rule = [":--", *["--:" if numeric else ":--"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))
