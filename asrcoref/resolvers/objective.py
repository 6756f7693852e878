"""Coreference as an objective for the training loop."""

import random
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from asrcoref.core.document import Document
from asrcoref.evaluation.scorer import score
from asrcoref.resolvers.examples import Example, with_spans, without_mentions
from asrcoref.resolvers.folder import Epoch, TaskEpoch
from asrcoref.resolvers.network import Memories, Network, View
from asrcoref.resolvers.windows import Window

MEASURED_WINDOWS = 16


class CoreferenceObjective:
    """Each document comes in one or more styles, which take turns from epoch to epoch."""

    def __init__(
        self, network: Network, documents: Sequence[Sequence[Example]], dev: Sequence[Document]
    ) -> None:
        self.network, self._dev = network, dev
        self.texts = [[network.text(example) for example in styles] for styles in documents]
        self._memories: Memories = {}
        self._every = [text for styles in self.texts for text in styles]
        windows = [window for text in self._every for window in text.windows(with_context=False)]
        network.measure(windows[:: max(1, len(windows) // MEASURED_WINDOWS)])

    def batches(self, earlier: Sequence[Epoch], rng: random.Random) -> list[list[Window]]:
        """The documents are shuffled together, and each keeps its own order."""
        timed: list[tuple[float, Window]] = []
        for number, styles in enumerate(self.texts):
            text = styles[(number + len(earlier)) % len(styles)]
            windows = list(text.windows(with_context=False, first_share=rng.uniform(0.25, 1)))
            timed += zip(sorted(rng.random() for _ in windows), windows, strict=True)
        batches: list[list[Window]] = []
        room = 0
        for _, window in sorted(timed, key=lambda pair: pair[0]):
            if room <= 0:
                batches.append([])
                room = self.network.settings.batch_tokens
            batches[-1].append(window)
            room -= window.size
        return batches

    def loss(self, batch: list[Window]) -> Tensor:
        return self.network.loss(batch, self._memories)

    def state(self) -> dict[str, Tensor]:
        state = {}
        for number, text in enumerate(self._every):
            if view := self._memories.get(text):
                state[f"words.{number}"] = torch.tensor([view.words.start, view.own.start, view.own.stop])
                state[f"vectors.{number}"] = view.vectors
        return state

    def resume(self, state: Mapping[str, Tensor]) -> None:
        device = next(self.network.parameters()).device
        for number, text in enumerate(self._every):
            if f"words.{number}" in state:
                first, own, stop = state[f"words.{number}"].tolist()
                vectors = state[f"vectors.{number}"].to(device)
                self._memories[text] = View(text, range(first, stop), range(own, stop), vectors)

    def tasks(self) -> dict[str, TaskEpoch]:
        return {}

    def dev_score(self) -> float:
        """CoNLL F1 as the paper scores: exact matching, and no singletons."""
        found = [with_spans(d, self.network.resolve(without_mentions(d))) for d in self._dev]
        return score(self._dev, found, match="exact").conll
