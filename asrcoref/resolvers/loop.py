"""The training loop: seeded, in mixed precision on a GPU, and resumed from its last checkpoint."""

import logging
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol, TypeVar

import torch
from torch import Tensor

from asrcoref.core.errors import AsrcorefError
from asrcoref.resolvers.checkpoint import Checkpoint, random_state, set_random_state
from asrcoref.resolvers.dropout import quicken_dropout
from asrcoref.resolvers.folder import (
    STATE,
    WEIGHTS,
    Average,
    Epoch,
    ModelRecord,
    Parent,
    write_model_record,
)
from asrcoref.resolvers.precision import mixed_precision, short_type, shorten_frozen
from asrcoref.resolvers.settings import Schedule
from asrcoref.resolvers.weights import copy_of, trained_weights, write_weights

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

    def state(self) -> dict[str, Tensor]:
        """What it carries from one step of an epoch to the next."""

    def resume(self, state: Mapping[str, Tensor]) -> None:
        """Called after `batches`, in an epoch that was stopped."""

    def dev_score(self) -> float: ...

    def details(self) -> dict[str, Any]:
        """Further fields of the `Epoch` that has just been scored."""


def fit(
    objective: Objective[Any],
    schedule: Schedule,
    record: ModelRecord,
    folder: Path,
    device: str,
    progress: Progress,
    checkpoint_minutes: float,
) -> None:
    """Keep the best weights in the folder, and the scores of all epochs in the record."""
    trainer = _Trainer(objective, schedule, record, folder, device, 60 * checkpoint_minutes)
    run = trainer.run
    if (folder / STATE).exists():
        run.restore()
        if run.step:
            log.info("Resuming after step %d of epoch %d.", run.step, len(record.epochs) + 1)
        else:
            log.info("Resuming after epoch %d.", len(record.epochs))
    elif record.parent:
        trainer.score_parent(record.parent)
    while not trainer.is_over:
        trainer.end_epoch(trainer.train_epoch(progress))
    if len(record.epochs) < schedule.epochs:
        log.info("Stopped, for the dev score has not risen in %s epochs.", schedule.patience)
    elif run.total:
        trainer.try_average()
    if record.kept is record.parent:
        log.info("No epoch has scored as well as %s, so its weights are kept.", record.parent.name)
    if run.unsaved_best is not None:
        write_weights(folder / WEIGHTS, run.unsaved_best)
    record.is_finished = True
    write_model_record(record, folder)
    (folder / STATE).unlink(missing_ok=True)


class _Trainer:
    def __init__(
        self,
        objective: Objective[Any],
        schedule: Schedule,
        record: ModelRecord,
        folder: Path,
        device: str,
        checkpoint_seconds: float,
    ) -> None:
        self.objective, self.schedule, self.record, self.device = objective, schedule, record, device
        self.network = objective.network.to(device)
        self._short = short_type(device, on_cpu=schedule.bfloat16)
        shorten_frozen(self.network, self._short)
        quicken_dropout(self.network)
        self.learning = {name: own for name, own in self.network.named_parameters() if own.requires_grad}
        groups = [
            {
                "params": [
                    p for name, p in self.learning.items() if name.startswith("encoder.") == is_encoder
                ],
                "peak": peak,
            }
            for is_encoder, peak in ((True, schedule.encoder_learning_rate), (False, schedule.learning_rate))
        ]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=0.0, fused=True)
        self.scaler = torch.amp.GradScaler(enabled=device.startswith("cuda"))
        self.run = Checkpoint(self.network, self.optimiser, record, folder)
        self._interval, self._saved_at = checkpoint_seconds, time.monotonic()

    @property
    def is_over(self) -> bool:
        return self.schedule.is_over([epoch.dev for epoch in self.record.epochs])

    def score_parent(self, parent: Parent) -> None:
        """Its weights are the best until an epoch scores as well."""
        parent.dev = self._dev_score()
        self.run.unsaved_best = copy_of(trained_weights(self.network))
        log.info("%s, from which it starts: dev %.2f", parent.name, parent.dev)

    def train_epoch(self, progress: Progress) -> float:
        """The next epoch, or the rest of it. It gives the mean loss."""
        run, epoch = self.run, len(self.record.epochs)
        # Seeded anew, so that an epoch is the same whether or not the run was stopped before it.
        rng = random.Random(f"{self.schedule.seed} {epoch}")
        torch.manual_seed(rng.getrandbits(63))
        batches = self.objective.batches(self.record.epochs, rng)
        if run.step:
            self.objective.resume(run.within_epoch)
            set_random_state(run.within_epoch, self.device)
        self.network.train()
        while run.step < len(batches):
            share = (epoch + (run.step + 0.5) / len(batches)) / self.schedule.epochs
            run.loss += self._step(batches[run.step], min(share / WARM_UP, (1 - share) / (1 - WARM_UP)))
            run.step += 1
            if self._is_due():
                run.within_epoch = self.objective.state() | random_state(self.device)
                self._save()
            progress(share)
        return run.loss / len(batches)

    def _step(self, batch: Any, rate: float) -> float:
        for group in self.optimiser.param_groups:
            group["lr"] = group["peak"] * rate
        with _out_of_memory_explained():
            with mixed_precision(self.device, self._short):
                loss = self.objective.loss(batch)
            self.scaler.scale(loss).backward()
        if not loss.isfinite():
            epoch = len(self.record.epochs) + 1
            raise AsrcorefError(f"training diverged in epoch {epoch}. Lower the learning rates.")
        self.scaler.unscale_(self.optimiser)
        torch.nn.utils.clip_grad_norm_(self.learning.values(), 1.0, foreach=True)
        self.scaler.step(self.optimiser)
        self.scaler.update()
        self.optimiser.zero_grad()
        return float(loss.item())

    def end_epoch(self, loss: float) -> None:
        run, epochs, dev = self.run, self.record.epochs, self._dev_score()
        epochs.append(Epoch(loss=round(loss, 4), dev=dev, **self.objective.details()))
        run.step, run.loss, run.within_epoch = 0, 0.0, {}
        if is_best := self.record.kept is epochs[-1]:
            run.unsaved_best = copy_of(trained_weights(self.network))
        if self.schedule.average > 1 and len(epochs) > self.schedule.epochs - self.schedule.average:
            weights = copy_of(trained_weights(self.network))
            run.total = {name: run.total.get(name, 0) + own for name, own in weights.items()}
        # The first epoch is saved at once: the model can then be tried, and a full disk shows early.
        if not self.is_over and (len(epochs) == 1 or self._is_due()):
            self._save()
        kept = ", kept" * is_best
        log.info("Epoch %d/%d: loss %.3f, dev %.2f%s", len(epochs), self.schedule.epochs, loss, dev, kept)

    def try_average(self) -> None:
        count, weights = self.schedule.average, trained_weights(self.network)
        for name, total in self.run.total.items():
            weights[name].copy_(total / count)
        dev = self._dev_score()
        is_kept = dev >= self.record.dev
        self.record.average = Average(epochs=count, dev=dev, is_kept=is_kept, **self.objective.details())
        if is_kept:
            self.run.unsaved_best = copy_of(weights)
        log.info("The average of the last %d epochs: dev %.2f%s", count, dev, ", kept" * is_kept)

    def _dev_score(self) -> float:
        self.network.eval()
        with torch.no_grad(), mixed_precision(self.device, self._short):
            return round(self.objective.dev_score(), 2)

    def _is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= self._interval

    def _save(self) -> None:
        self.run.save()
        self._saved_at = time.monotonic()


@contextmanager
def _out_of_memory_explained() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise AsrcorefError("the GPU's memory ran out. Lower the size of a batch, or --window.") from None
