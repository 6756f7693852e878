"""How the inputs and outputs of stages lie in the store, as the files of its entries."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin

from asrcoref.core.document import Document
from asrcoref.core.memory import without_garbage_collection
from asrcoref.core.transcript import Transcript
from asrcoref.files.plain import write_json
from asrcoref.formats.corpora import write_corefud
from asrcoref.formats.corpora.corefud.reader import read_corefud
from asrcoref.formats.transcripts import as_written, write_transcript
from asrcoref.pipeline.engine.store import Facts, Stored
from asrcoref.projection.ledger import Rows, read_ledger, write_ledger

TEXT = "text"


def file_name(output: str) -> str:
    return {"document": TEXT, "transcript": "transcript.json"}.get(output, output)


@without_garbage_collection()
def read_value(value: Any, wanted: Any) -> Any:
    """As the type that a stage's parameter asks for. A value that is not a file is passed as it is.

    A parameter that asks for a function gets one that reads the value, so that it is read only if needed.
    """
    wanted = get_args(wanted)[0] if get_origin(wanted) in (Union, UnionType) else wanted
    if get_origin(wanted) is Callable and not callable(value):
        return partial(read_value, value, get_args(wanted)[1])
    if hasattr(value, "read"):
        return value.read() if wanted in (Document, Transcript) else value
    if not isinstance(value, Stored):
        return value
    if wanted is Path:
        return value.path
    if wanted is Document:
        return next(read_corefud(value.path))
    if wanted is Transcript:
        return as_written(value.path)
    return list(read_ledger(value.path)) if wanted == Rows else json.loads(value.path.read_bytes())


@without_garbage_collection()
def write_value(output: str, value: Any, folder: Path) -> Facts:
    """It returns the facts that writing has counted."""
    path = folder / file_name(output)
    if isinstance(value, Document):
        write_corefud(value, path)
    elif isinstance(value, Transcript):
        # The same audio may come under another name.
        made = {name: own for name, own in value.provenance.items() if name != "audio"}
        write_transcript(replace(value, provenance=made), path)
    elif output == "ledger":
        return {"fates": write_ledger(value, path)}
    else:
        write_json(value, path)
    return {}
