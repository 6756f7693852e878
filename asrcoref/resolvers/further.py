"""Train further a model that has been trained, such as a ready one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from asrcoref.core.errors import AsrcorefError, InputError
from asrcoref.files.plain import file_digest, write_whole
from asrcoref.resolvers.folder import LICENCE, WEIGHTS, ModelRecord, Parent, weight_files
from asrcoref.resolvers.installed import name_of
from asrcoref.resolvers.settings import ARCHITECTURE_NAMES

EPOCHS, RATE_SHARE = 5, 0.25
"""By default, further training is short and slow, so that what the model knows is not overwritten."""
_RATES = "learning_rate", "encoder_learning_rate", "adapter_learning_rate"
_FIXED = "architecture encoder revision layers frozen_layers adapters train_embeddings hidden same_speaker"


def inherited_settings(parent: ModelRecord, folder: Path, given: Mapping[str, Any]) -> dict[str, Any]:
    """The parent's architecture and settings, with those that are `given` in their place."""
    if parent.architecture not in ARCHITECTURE_NAMES:
        raise InputError(folder, f"it is a {parent.architecture} model. Name one that `train` wrote.")
    if parent.design < 2:
        raise InputError(folder, "it is of the first design, which only predicts. Train without --from.")
    settings = {"architecture": parent.architecture, **parent.settings}
    for name in _FIXED.split():
        if name in given and given[name] != settings[name]:
            flag = f"--{name.replace('_', '-')}"
            raise AsrcorefError(f"--from takes {flag} from the model, which has {settings[name]}. Drop one.")
    rates = {} if parent.parent else {name: RATE_SHARE * settings[name] for name in _RATES}
    return settings | rates | {"epochs": EPOCHS, "average": 1, "favoured_genres": ""} | dict(given)


def inherit(record: ModelRecord, parent: ModelRecord, folder: Path) -> None:
    """Give a new record its parent's design and encoder. The parent's classes keep their places."""
    weight_files(folder)
    record.design, record.encoder_revision = parent.design, parent.encoder_revision
    record.holds_encoder = parent.holds_encoder
    record.parent = Parent(
        name=name_of(folder),
        sha256=file_digest(folder / WEIGHTS),
        licence=parent.settings.get("licence"),
        calibration=parent.calibration,
    )
    for name, ours in record.vocabulary.items():
        # Until it has learnt types, a model takes the first, which must then be none.
        theirs = parent.vocabulary.get(name) or ([""] if ours else [])
        record.vocabulary[name] = (
            max(ours, theirs) if name == "max_depth" else [*dict.fromkeys(theirs + ours)]
        )


def write_licence(parent: Parent, folder: Path) -> None:
    terms = f"Its licence, {parent.licence}," if parent.licence else "Whatever licence it has"
    with write_whole(folder / LICENCE) as file:
        print(f"This model was trained further from {parent.name} (SHA-256 {parent.sha256}).", file=file)
        print(f"{terms} applies to this one too, as do the terms of the new training data.", file=file)
