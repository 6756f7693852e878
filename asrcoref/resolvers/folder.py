"""A model on disk: its record, its trained weights, and its encoder or where to get that."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from asrcoref.core.errors import InputError, ModelError, first_line
from asrcoref.files.plain import write_whole
from asrcoref.files.records import read_versioned
from asrcoref.resolvers.calibration import Calibration
from asrcoref.runtime.downloads import Download, HubModel

FORMAT_VERSION = 3
RECORD, WEIGHTS, ENCODER, STATE = "model.json", "model.safetensors", "encoder", "training.safetensors"
FROZEN = f"{ENCODER}/frozen.safetensors"
"""The weights that training does not change. Version 1 has them in `WEIGHTS` with the rest."""
LICENCE, GRAPHS = "LICENCE.txt", "graphs"
TOKENISER = "tokeniser.json.xz"
"""In `GRAPHS`, beside a graph for each of the network's steps."""
PROBE = "probe.bin"
"""Beside the graphs that have been given their weights. It tests the processor's arithmetic."""


class TaskEpoch(BaseModel):
    loss: float
    weight: float


class Epoch(BaseModel):
    loss: float
    dev: float
    tasks: dict[str, TaskEpoch] = {}
    """Where the loss is a weighted sum."""
    calibration: Calibration | None = None
    """Of a resolver's confidence, as fitted on the dev data."""


class Average(BaseModel):
    """The mean of the weights of the last epochs."""

    epochs: int
    dev: float
    is_kept: bool
    calibration: Calibration | None = None


class Parent(BaseModel):
    """The model that training started from."""

    name: str
    sha256: str
    licence: str | None = None
    dev: float = 0.0
    """On the new model's dev data. If no epoch scores as well, its weights are kept."""
    calibration: Calibration | None = None


class ModelRecord(BaseModel):
    format_version: int = FORMAT_VERSION
    design: Literal[1, 2, 3] = 3
    """Which version of its architecture the network has. A model never changes it."""
    architecture: str
    language: str
    settings: dict[str, Any]
    encoder_revision: str | None = None
    """The hub's commit of the encoder, unless that came from a folder."""
    holds_encoder: bool = True
    """Or else the encoder is fetched from the hub, at that revision."""
    vocabulary: dict[str, Any] = {}
    data: dict[str, Any] = {}
    """What it was trained on: counts and a digest, and no text."""
    parent: Parent | None = None
    epochs: list[Epoch] = []
    average: Average | None = None
    is_finished: bool = False

    @property
    def kept(self) -> Epoch | Average | Parent:
        """Whose weights the model has. A tie goes to the later one."""
        tried = (own for own in (self.average, *reversed(self.epochs), self.parent) if own)
        return max(tried, key=lambda own: own.dev)

    @property
    def calibration(self) -> Calibration | None:
        return self.kept.calibration if self.epochs else None

    @property
    def dev(self) -> float:
        return self.kept.dev

    @property
    def best_epoch(self) -> int:
        """From 1. A tie goes to the later one."""
        return max(range(len(self.epochs)), key=lambda index: (self.epochs[index].dev, index)) + 1

    def summary(self) -> dict[str, Any]:
        """What an experiment's results say of a run."""
        said = {"dev": [epoch.dev for epoch in self.epochs], "best_epoch": self.best_epoch, "data": self.data}
        return said | ({"average": self.average.model_dump()} if self.average else {})


def read_model_record(folder: Path) -> ModelRecord:
    if not (path := folder / RECORD).is_file():
        raise InputError(folder, f"not a model, for it has no {RECORD}. Name a folder that `train` wrote.")
    record = read_versioned(path, ModelRecord, FORMAT_VERSION, "Copy the model's whole folder again")
    if record.format_version == 1:
        record.design = 1
    return record


def weight_files(folder: Path) -> list[Path]:
    if not (folder / WEIGHTS).is_file():
        raise InputError(
            folder, f"it has no {WEIGHTS}. Let `train` finish an epoch, or copy the folder again."
        )
    return [file for file in (folder / FROZEN, folder / WEIGHTS) if file.is_file()]


def encoder_download(record: ModelRecord) -> Download:
    """For a model that does not hold its encoder."""
    encoder = HubModel(record.settings["encoder"], record.encoder_revision)

    def fetch() -> Path:
        try:
            return encoder.fetch()
        except (OSError, ValueError, ModelError) as error:
            cause = f"the encoder '{encoder.name}' could not be fetched ({first_line(error)})."
            raise ModelError(f"{cause} The model needs it once. Check the network.") from error

    return Download("encoder", encoder.name, encoder.is_cached, fetch)


def write_model_record(record: ModelRecord, folder: Path) -> None:
    with write_whole(folder / RECORD) as file:
        file.write(record.model_dump_json(indent=1) + "\n")
