"""The report as one HTML file: the totals, and then each document's section."""

import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from typing import Any

from asrcoref.core.errors import StrPath
from asrcoref.files.plain import write_whole
from asrcoref.projection.alignment.wer import ErrorRate
from asrcoref.projection.ledger import DOUBTFUL
from asrcoref.review.reasons import MEANINGS, explain
from asrcoref.review.report.section import CONFIDENCE_BANDS

_BLOCK = 1 << 20


@dataclass
class _Totals:
    documents: list[dict[str, Any]] = field(default_factory=list)
    fates: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    confidence: list[int] = field(default_factory=lambda: [0] * len(CONFIDENCE_BANDS))
    raw: ErrorRate = field(default_factory=ErrorRate)
    normalised: ErrorRate = field(default_factory=ErrorRate)

    def add(self, section: dict[str, Any]) -> None:
        raw, normalised = (ErrorRate(*pair) for pair in section["wer"])
        self.raw, self.normalised = self.raw + raw, self.normalised + normalised
        self.fates.update(section["fates"])
        self.reasons.update(section["reasons"])
        self.confidence = [a + b for a, b in zip(self.confidence, section["confidence"], strict=True)]
        summary = {key: section[key] for key in ("document", "status", "words", "fates")}
        if section["status"] == "not projected":
            reasons = dict.fromkeys(explain(reason.partition(" ")[2]) for reason in section["reasons"])
            summary["failure"] = section.get("failure") or "; ".join(reasons) or "it has no text"
        self.documents.append({**summary, "number": len(self.documents), "wer": raw})


def write_report(sections: Iterable[dict[str, Any]], path: StrPath, title: str) -> None:
    """Write the page, which needs no other file and no network. It holds one section at a time in memory."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    pages = Environment(
        loader=PackageLoader("asrcoref.review"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    totals = _Totals()
    # The totals come first on the page and are known last, so the documents wait in a temporary file.
    with tempfile.TemporaryFile("w+", encoding="ascii") as waiting, write_whole(path) as file:
        for number, section in enumerate(sections):
            totals.add(section)
            waiting.write(f'<script type="text/plain" id="detail-{number}">{section["detail"]}</script>\n')
        waiting.seek(0)
        file.writelines(
            pages.get_template("report.html").generate(
                title=title,
                totals=totals,
                meanings=MEANINGS,
                bands=CONFIDENCE_BANDS,
                doubtful=DOUBTFUL,
                details=iter(partial(waiting.read, _BLOCK), ""),
                static=lambda name: (files("asrcoref.review") / "static" / name).read_text(encoding="utf-8"),
            )
        )
