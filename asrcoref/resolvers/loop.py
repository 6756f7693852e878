"""The training loop: seeded, in mixed precision on a GPU, and resumed from the end of its last epoch."""

import json
import logging
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file, save_model
from torch import Tensor

from asrcoref.errors import AsrcorefError, InputError, first_line
from asrcoref.formats.drafts import Drafts
from asrcoref.resolvers.folder import STATE, WEIGHTS, Epoch, ModelRecord, TaskEpoch, write_model_record
from asrcoref.resolvers.settings import Schedule

log = logging.getLogger(__name__)

WARM_UP = 0.1
"""The share of training over which the learning rates rise. They then fall to nothing."""

Batch = TypeVar("Batch")
Progress = Callable[[float], None]


class Objective(Protocol[Batch]):
    """What is particular to a task. `network.encoder` learns at its own rate."""

    network: Any

    def batches(self, earlier: Sequence[Epoch], rng: random.Random) -> Sequence[Batch]: ...

    def loss(self, batch: Batch) -> Tensor: ...

    def tasks(self) -> dict[str, TaskEpoch]:
        """Of the epoch that has just ended."""

    def dev_score(self) -> float: ...


def mixed_precision(device: str) -> AbstractContextManager[Any]:
    is_gpu = device.startswith("cuda")
    dtype = (
        torch.float16
        if is_gpu and not torch.cuda.is_bf16_supported(including_emulation=False)
        else torch.bfloat16
    )
    context: AbstractContextManager[Any] = torch.autocast(device.partition(":")[0], dtype, enabled=is_gpu)
    return context


def fit(
    objective: Objective[Any],
    schedule: Schedule,
    record: ModelRecord,
    folder: Path,
    device: str,
    progress: Progress,
) -> None:
    """Keep the best epoch's weights in the folder, and the scores of all in the record."""
    network = objective.network.to(device)
    learning = {name: parameter for name, parameter in network.named_parameters() if parameter.requires_grad}
    groups = [
        {
            "params": [p for name, p in learning.items() if name.startswith("encoder.") == is_encoder],
            "peak": peak,
        }
        for is_encoder, peak in ((True, schedule.encoder_learning_rate), (False, schedule.learning_rate))
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.0, fused=True)
    scaler = torch.amp.GradScaler(enabled=device.startswith("cuda"))
    record.epochs = _restore(folder / STATE, learning, optimiser) if (folder / STATE).exists() else []
    if record.epochs:
        log.info("Resuming after epoch %d.", len(record.epochs))
    while not schedule.is_over([epoch.dev for epoch in record.epochs]):
        epoch = len(record.epochs)
        # Seeded anew, so that an epoch is the same whether or not the run was stopped before it.
        rng = random.Random(f"{schedule.seed} {epoch}")
        torch.manual_seed(rng.getrandbits(63))
        batches, total = objective.batches(record.epochs, rng), 0.0
        network.train()
        for step, batch in enumerate(batches):
            share = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
            with _out_of_memory_explained():
                with mixed_precision(device):
                    loss = objective.loss(batch)
                scaler.scale(loss).backward()
            if not loss.isfinite():
                raise AsrcorefError(f"training diverged in epoch {epoch + 1}. Lower the learning rates.")
            scaler.unscale_(optimiser)
            torch.nn.utils.clip_grad_norm_(learning.values(), 1.0)
            scaler.step(optimiser)
            scaler.update()
            optimiser.zero_grad()
            total += loss.item()
            progress(share)
        network.eval()
        with torch.no_grad(), mixed_precision(device):
            dev = round(objective.dev_score(), 2)
        record.epochs.append(Epoch(loss=round(total / len(batches), 4), dev=dev, tasks=objective.tasks()))
        if is_best := record.best_epoch == epoch + 1:
            with _replacing(folder / WEIGHTS) as draft:
                save_model(network, draft)
        _save(folder / STATE, learning, optimiser, record.epochs)
        write_model_record(record, folder)
        last = record.epochs[-1]
        log.info(
            "Epoch %d/%d: loss %.3f, dev %.2f%s",
            epoch + 1,
            schedule.epochs,
            last.loss,
            last.dev,
            ", kept" * is_best,
        )
    if len(record.epochs) < schedule.epochs:
        log.info("Stopped, for the dev score has not risen in %s epochs.", schedule.patience)
    record.is_finished = True
    write_model_record(record, folder)
    (folder / STATE).unlink()


def _save(path: Path, learning: dict[str, Any], optimiser: Any, epochs: list[Epoch]) -> None:
    tensors = {f"weight/{name}": parameter.detach().contiguous() for name, parameter in learning.items()}
    for name, parameter in learning.items():
        tensors |= {f"{kind}/{name}": value for kind, value in optimiser.state.get(parameter, {}).items()}
    with _replacing(path) as draft:
        save_file(tensors, draft, {"epochs": json.dumps([epoch.model_dump() for epoch in epochs])})


def _restore(path: Path, learning: dict[str, Any], optimiser: Any) -> list[Epoch]:
    try:
        with safe_open(path, "pt") as file, torch.no_grad():
            for key in file.keys():  # noqa: SIM118
                kind, _, name = key.partition("/")
                if kind == "weight":
                    learning[name].copy_(file.get_tensor(key))
                else:
                    optimiser.state[learning[name]][kind] = file.get_tensor(key).to(
                        learning[name].device, copy=True
                    )
            return [Epoch(**epoch) for epoch in json.loads(file.metadata()["epochs"])]
    except (SafetensorError, KeyError, RuntimeError):
        raise InputError(
            path, "it is damaged, so training cannot resume. Give --force to start again."
        ) from None


@contextmanager
def _replacing(path: Path) -> Iterator[str]:
    with Drafts() as drafts:
        try:
            yield str(drafts.path(path, is_locked=True))
        except SafetensorError as error:
            raise InputError(path, f"cannot be written ({first_line(error)}). Free some space.") from None


@contextmanager
def _out_of_memory_explained() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise AsrcorefError("the GPU's memory ran out. Lower the size of a batch, or --window.") from None
