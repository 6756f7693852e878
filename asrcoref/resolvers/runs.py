"""What every training run does: guard its folder, load its encoder, and resume or start."""

import logging
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from asrcoref.core.errors import InputError
from asrcoref.languages import language_code
from asrcoref.resolvers.folder import (
    ENCODER,
    FROZEN,
    GRAPHS,
    LICENCE,
    RECORD,
    STATE,
    WEIGHTS,
    ModelRecord,
    read_model_record,
    write_model_record,
)
from asrcoref.resolvers.further import write_licence
from asrcoref.resolvers.settings import EncoderSettings
from asrcoref.runtime.devices import start_torch

if TYPE_CHECKING:
    from asrcoref.resolvers.encoder import Encoder
    from asrcoref.resolvers.loop import Objective

log = logging.getLogger(__name__)

CHECKPOINT_MINUTES = 5.0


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
    checkpoint_minutes: float = CHECKPOINT_MINUTES,
    parent: Path | None = None,
) -> ModelRecord:
    """The same call again resumes a run that was stopped, and does nothing after one that ended."""
    earlier = None if force else _earlier_run(folder, record, settings)
    if earlier and earlier.is_finished:
        log.info("%s is trained already, on this data and with these settings.", folder)
        return earlier
    resumes = earlier is not None and (folder / STATE).exists()
    if earlier and resumes:
        record.encoder_revision, record.epochs = earlier.encoder_revision, earlier.epochs
        record.parent = earlier.parent
    device = start_torch(device, threads)
    import torch

    from asrcoref.resolvers.loop import fit
    from asrcoref.resolvers.weights import frozen_weights, write_weights

    torch.manual_seed(settings.seed)
    encoder = _encoder_to_train(record, settings, device, parent)
    objective = objective_on(encoder)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", blocking=False):
            for name in () if resumes else (STATE, WEIGHTS, LICENCE):
                (folder / name).unlink(missing_ok=True)
            write_model_record(record, folder)
            for name in () if resumes else (ENCODER, GRAPHS):
                shutil.rmtree(folder / name, ignore_errors=True)
            if record.parent:
                write_licence(record.parent, folder)
            if record.holds_encoder and not (folder / FROZEN).exists():
                encoder.save_definition(folder / ENCODER)
                write_weights(folder / FROZEN, frozen_weights(objective.network))
            progress = on_progress or (lambda _: None)
            fit(objective, settings.schedule, record, folder, device, progress, checkpoint_minutes)
    except Timeout:
        raise InputError(
            folder, "another run is training this model. Wait for it, or give -o another."
        ) from None
    return record


def _encoder_to_train(
    record: ModelRecord, settings: EncoderSettings, device: str, parent: Path | None
) -> "Encoder":
    """The record is told where it came from."""
    from asrcoref.resolvers.architectures import encoder_of
    from asrcoref.resolvers.encoder import Encoder

    tuning, is_fused = settings.tuning, device != "cpu"
    if parent:
        encoder = encoder_of(record, parent, is_fused)
    else:
        revision = record.encoder_revision or tuning.revision
        encoder = Encoder.pretrained(
            settings.encoder, settings.layers, settings.attention_dropout, revision, is_fused
        )
        if tuning.revision and not encoder.revision:
            raise InputError(settings.encoder, "it is a folder, which has no revisions. Drop --revision.")
        record.encoder_revision = encoder.revision
        record.holds_encoder = not (tuning.adapters and encoder.revision)
    if tuning.adapters:
        encoder.add_adapters(tuning.adapters, settings.frozen_layers or 0)
    elif settings.frozen_layers is not None:
        encoder.freeze(settings.frozen_layers)
    elif not tuning.train_embeddings:
        encoder.freeze_embeddings()
    return encoder


def _earlier_run(folder: Path, record: ModelRecord, settings: EncoderSettings) -> ModelRecord | None:
    if not (folder / RECORD).exists():
        if folder.exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
            raise InputError(folder, "it exists, and is not a model. Give -o a new folder.")
        return None
    earlier = read_model_record(folder)
    ours, theirs = (
        {
            "architecture": r.architecture,
            "language": language_code(r.language),
            "design": r.design,
            "data": r.data.get("sha256"),
            "the model that it started from": r.parent and r.parent.sha256,
            # A setting that is newer than the model counts as its default.
            **{name: field.default for name, field in type(settings).model_fields.items()},
            **r.settings,
        }
        for r in (record, earlier)
    )
    has_learnt = (folder / WEIGHTS).exists() or (folder / STATE).exists()
    if (changed := [key for key in ours if ours[key] != theirs.get(key)]) and has_learnt:
        named = [key for key in ("architecture", "design") if key in changed] or changed
        raise InputError(
            folder, f"its model differs in {', '.join(named)}. Give -o a new folder, or --force."
        )
    return earlier if not changed else None
