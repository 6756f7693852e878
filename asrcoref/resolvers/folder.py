"""A model on disk: `model.json`, `model.safetensors`, and the encoder's definition and tokeniser."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from asrcoref.errors import InputError
from asrcoref.formats.files import write_whole
from asrcoref.formats.records import read_versioned

FORMAT_VERSION = 1
RECORD, WEIGHTS, ENCODER, STATE = "model.json", "model.safetensors", "encoder", "training.safetensors"


class TaskEpoch(BaseModel):
    loss: float
    weight: float


class Epoch(BaseModel):
    loss: float
    dev: float
    tasks: dict[str, TaskEpoch] = {}
    """Where the loss is a weighted sum."""


class ModelRecord(BaseModel):
    format_version: int = FORMAT_VERSION
    architecture: str
    language: str
    settings: dict[str, Any]
    vocabulary: dict[str, Any] = {}
    data: dict[str, Any] = {}
    """What it was trained on: counts and a digest, and no text."""
    epochs: list[Epoch] = []
    is_finished: bool = False

    @property
    def best_epoch(self) -> int:
        """From 1. A tie goes to the later one."""
        return max(range(len(self.epochs)), key=lambda index: (self.epochs[index].dev, index)) + 1

    def summary(self) -> dict[str, Any]:
        """What an experiment's results say of a run."""
        return {"dev": [epoch.dev for epoch in self.epochs], "best_epoch": self.best_epoch, "data": self.data}


def read_model_record(folder: Path) -> ModelRecord:
    if not (path := folder / RECORD).is_file():
        raise InputError(folder, f"not a model, for it has no {RECORD}. Name a folder that `train` wrote.")
    return read_versioned(path, ModelRecord, FORMAT_VERSION, "Copy the model's whole folder again")


def write_model_record(record: ModelRecord, folder: Path) -> None:
    with write_whole(folder / RECORD) as file:
        file.write(record.model_dump_json(indent=1) + "\n")
