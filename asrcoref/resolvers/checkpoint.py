"""Where a training run stands, saved so that it can go on from there as if it had never stopped."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from asrcoref.core.errors import InputError
from asrcoref.files.drafts import Drafts
from asrcoref.resolvers.folder import STATE, WEIGHTS, Epoch, ModelRecord, write_model_record
from asrcoref.resolvers.weights import draft_weights, trained_weights


@dataclass
class Checkpoint:
    """Everything that training changes. Frozen weights are no part of it."""

    network: Any
    optimiser: Any
    record: ModelRecord
    folder: Path
    step: int = 0
    """How many steps of the present epoch are done, and the sum of their losses."""
    loss: float = 0.0
    within_epoch: dict[str, Tensor] = field(default_factory=dict)
    """What the rest of the epoch needs: the random generators, and the objective's own state."""
    total: dict[str, Tensor] = field(default_factory=dict)
    """The sum of the weights of the epochs that are averaged."""
    unsaved_best: dict[str, Tensor] | None = None

    def save(self) -> None:
        groups = {"weight": trained_weights(self.network), "total": self.total, "epoch": self.within_epoch}
        tensors = {f"{kind}/{name}": own for kind, group in groups.items() for name, own in group.items()}
        for name, parameter in self.network.named_parameters():
            tensors |= {
                f"{kind}/{name}": own for kind, own in self.optimiser.state.get(parameter, {}).items()
            }
        # One key, since safetensors writes several in any order.
        epochs = [epoch.model_dump() for epoch in self.record.epochs]
        metadata = {"run": json.dumps({"epochs": epochs, "step": self.step, "loss": self.loss})}
        with Drafts() as drafts:
            draft_weights(drafts, self.folder / STATE, tensors, metadata)
            if self.unsaved_best is not None:
                draft_weights(drafts, self.folder / WEIGHTS, self.unsaved_best)
        self.unsaved_best = None
        write_model_record(self.record, self.folder)

    def restore(self) -> None:
        path, weights = self.folder / STATE, trained_weights(self.network)
        parameters = dict(self.network.named_parameters())
        try:
            with safe_open(path, "pt") as file:
                for key in file.keys():  # noqa: SIM118
                    (kind, _, name), tensor = key.partition("/"), file.get_tensor(key)
                    if kind == "weight":
                        weights[name].copy_(tensor)
                    elif kind in ("total", "epoch"):
                        (self.total if kind == "total" else self.within_epoch)[name] = tensor.clone()
                    else:
                        own = parameters[name]
                        self.optimiser.state[own][kind] = tensor.to(own.device, copy=True)
                run = json.loads(file.metadata()["run"])
            self.record.epochs = [Epoch(**epoch) for epoch in run["epochs"]]
            self.step, self.loss = run["step"], run["loss"]
        except (SafetensorError, KeyError, RuntimeError, TypeError, ValueError):
            raise InputError(
                path, "it is damaged, so training cannot resume. Give --force to start again."
            ) from None


def random_state(device: str) -> dict[str, Tensor]:
    on_gpu = {"random.cuda": torch.cuda.get_rng_state(device)} if device.startswith("cuda") else {}
    return {"random.cpu": torch.get_rng_state(), **on_gpu}


def set_random_state(state: dict[str, Tensor], device: str) -> None:
    torch.set_rng_state(state["random.cpu"])
    if device.startswith("cuda") and "random.cuda" in state:
        torch.cuda.set_rng_state(state["random.cuda"], device)
