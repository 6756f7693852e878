"""The files that stages leave in the store's entries."""

from asrcoref.document import Document
from asrcoref.engine.store import Stored
from asrcoref.formats.corpora.corefud.reader import read_corefud

TRANSCRIPT, TEXT, LEDGER = "transcript.json", "text", "ledger"
CHAINS, IDS, SECTION = "chains", "ids", "section"


def read_text(text: Stored) -> Document:
    return next(read_corefud(text.path))
