"""The files that stages leave in the store's entries."""

from asrcoref.core.document import Document
from asrcoref.formats.corpora.corefud.reader import read_corefud
from asrcoref.pipeline.engine.store import Stored

TRANSCRIPT, TEXT, LEDGER = "transcript.json", "text", "ledger"
CHAINS, FINDINGS, SECTION = "chains", "findings", "section"


def read_text(text: Stored) -> Document:
    return next(read_corefud(text.path))
