"""The two tasks as an objective for the training loop."""

import random
from collections.abc import Mapping, Sequence
from itertools import groupby
from statistics import fmean
from typing import Any, TypeVar

import torch
from torch import Tensor

from asrcoref.gtm.balancing import task_weights
from asrcoref.gtm.examples import Choice, GtmExample
from asrcoref.gtm.network import CorefMtl
from asrcoref.gtm.scores import score_gtm
from asrcoref.resolvers.folder import Epoch, TaskEpoch

# So many batches are sorted by length together, which saves padding and leaves their order random.
_POOL = 16

Item = TypeVar("Item")


class GtmObjective:
    def __init__(self, network: CorefMtl, examples: Sequence[GtmExample], dev: Sequence[GtmExample]) -> None:
        self.network, self._examples, self._dev = network, examples, dev
        self._windows, self._dev_windows = network.windows(examples), network.windows(dev)
        self._weights: dict[str, float] = {}
        self._losses: list[dict[str, float]] = []

    def batches(self, earlier: Sequence[Epoch], rng: random.Random) -> list[list[int]]:
        """Twins share a batch: what they have in common then cancels out of the gradient."""
        settings, self._losses = self.network.settings, []
        history = [{task: own.loss for task, own in epoch.tasks.items()} for epoch in earlier]
        self._weights = task_weights(self.network.tasks, history if settings.balancing else [])
        pairs: list[list[int]] = []
        for _, run in groupby(range(len(self._examples)), lambda i: self._examples[i].group or i):
            pairs += _cut(list(run), 2)
        rng.shuffle(pairs)
        batches: list[list[int]] = []
        for pool in _cut(pairs, _POOL * settings.batch_size):
            pool.sort(key=self._length)
            batches += _cut([index for pair in pool for index in pair], settings.batch_size)
        rng.shuffle(batches)
        return batches

    def loss(self, batch: list[int]) -> Tensor:
        losses = self.network.losses(
            [self._windows[index] for index in batch], [self._examples[index].gold for index in batch]
        )
        self._losses.append({task: loss.item() for task, loss in losses.items()})
        return torch.stack([self._weights[task] * loss for task, loss in losses.items()]).sum()

    def state(self) -> dict[str, Tensor]:
        return {
            f"loss.{task}": torch.tensor([step[task] for step in self._losses], dtype=torch.float64)
            for task in self._weights
        }

    def resume(self, state: Mapping[str, Tensor]) -> None:
        steps = zip(*(state[f"loss.{task}"].tolist() for task in self._weights), strict=True)
        self._losses = [dict(zip(self._weights, step, strict=True)) for step in steps]

    def details(self) -> dict[str, Any]:
        tasks = {
            task: TaskEpoch(loss=fmean(step[task] for step in self._losses), weight=weight)
            for task, weight in self._weights.items()
        }
        return {"tasks": tasks}

    def dev_score(self) -> float:
        pairs = zip(self._dev, self.network.probabilities(self._dev_windows), strict=True)
        scores = score_gtm(Choice(*pair) for pair in pairs)
        return scores[scores.main_measure] or 0.0

    def _length(self, pair: list[int]) -> int:
        return max(len(self._windows[index].subwords) for index in pair)


def _cut(items: list[Item], size: int) -> list[list[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
