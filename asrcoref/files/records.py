"""JSON files of ours that carry their format's version."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from asrcoref.core.errors import InputError
from asrcoref.files.plain import read_lines

Record = TypeVar("Record", bound=BaseModel)


def read_versioned(path: Path, model: type[Record], version: int, remedy: str) -> Record:
    """`version` is the latest, and `model` must also take the earlier ones."""
    known = range(1, version + 1)
    try:
        content = json.loads("\n".join(line for _, line in read_lines(path)))
        if isinstance(content, dict) and (found := content.get("format_version")) not in known:
            raise InputError(path, f"its format is version {found}, not one of ours. Upgrade asrcoref.")
        return model.model_validate(content)
    except json.JSONDecodeError as error:
        raise InputError(path, f"it is damaged: not JSON ({error.msg}). {remedy}.", error.lineno) from None
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "top level"
        raise InputError(path, f"it is damaged ({place}: {fault['msg']}). {remedy}.") from None
