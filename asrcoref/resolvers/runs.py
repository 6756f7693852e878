"""What every training run does: guard its folder, load its encoder, and resume or start."""

import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from asrcoref.errors import InputError
from asrcoref.languages import language_code
from asrcoref.resolvers.folder import (
    ENCODER,
    RECORD,
    STATE,
    WEIGHTS,
    ModelRecord,
    read_model_record,
    write_model_record,
)
from asrcoref.resolvers.settings import EncoderSettings
from asrcoref.runtime import start_torch

if TYPE_CHECKING:
    from asrcoref.resolvers.encoder import Encoder
    from asrcoref.resolvers.loop import Objective

log = logging.getLogger(__name__)


def new_record(
    architecture: str, language: str, settings: EncoderSettings, data: dict[str, Any]
) -> ModelRecord:
    # A folder's path says nothing on another machine.
    encoder = Path(settings.encoder).name if Path(settings.encoder).is_absolute() else settings.encoder
    return ModelRecord(
        architecture=architecture,
        language=language_code(language),
        settings=settings.model_dump() | {"encoder": encoder},
        data=data,
    )


def train_into(
    folder: Path,
    record: ModelRecord,
    settings: EncoderSettings,
    objective_on: Callable[["Encoder"], "Objective[Any]"],
    *,
    device: str,
    threads: int | None,
    force: bool,
    on_progress: Callable[[float], None] | None,
) -> ModelRecord:
    """The same call again resumes a run that was stopped, and does nothing after one that ended."""
    if not force and (earlier := _earlier_run(folder, record)) and earlier.is_finished:
        log.info("%s is trained already, on this data and with these settings.", folder)
        return earlier
    device = start_torch(device, threads)
    import torch

    from asrcoref.resolvers.encoder import Encoder
    from asrcoref.resolvers.loop import fit

    torch.manual_seed(settings.seed)
    encoder = Encoder.pretrained(settings.encoder, settings.layers, settings.attention_dropout)
    if settings.frozen_layers is not None:
        encoder.freeze(settings.frozen_layers)
    objective = objective_on(encoder)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", blocking=False):
            for name in (STATE, WEIGHTS) if force else ():
                (folder / name).unlink(missing_ok=True)
            write_model_record(record, folder)
            shutil.rmtree(folder / ENCODER, ignore_errors=True)
            encoder.save_definition(folder / ENCODER)
            fit(objective, settings.schedule, record, folder, device, on_progress or (lambda _: None))
    except Timeout:
        raise InputError(
            folder, "another run is training this model. Wait for it, or give -o another."
        ) from None
    return record


def _earlier_run(folder: Path, record: ModelRecord) -> ModelRecord | None:
    if not (folder / RECORD).exists():
        if folder.exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
            raise InputError(folder, "it exists, and is not a model. Give -o a new folder.")
        return None
    earlier = read_model_record(folder)
    ours, theirs = (
        {
            "architecture": r.architecture,
            "language": language_code(r.language),
            "data": r.data.get("sha256"),
            **r.settings,
        }
        for r in (record, earlier)
    )
    if (changed := [key for key in ours if ours[key] != theirs.get(key)]) and (folder / WEIGHTS).exists():
        named = ["architecture"] if "architecture" in changed else changed
        raise InputError(
            folder, f"its model differs in {', '.join(named)}. Give -o a new folder, or --force."
        )
    return earlier if not changed else None
