"""Drop the mentions of a document that was projected and then failed, so that the ledger stays true."""

from pathlib import Path

from asrcoref.pipeline.engine.store import Facts, Stored
from asrcoref.pipeline.engine.tasks import Stage, Task
from asrcoref.pipeline.stages.entries import LEDGER
from asrcoref.projection.ledger import Fate, dropped, read_ledger, write_ledger


def _run(folder: Path, ledger: Stored) -> Facts:
    rows = (
        row if row.fate == Fate.DROPPED else dropped(row, "document-failed")
        for row in read_ledger(ledger.path)
    )
    return {"fates": write_ledger(rows, folder / LEDGER)}


STAGE = Stage("withdraw", "1", _run)


def task(name: str, ledger: Stored | None) -> Task:
    return Task(STAGE, name, {"ledger": ledger})
