"""Coreference as an objective for the training loop."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from asrcoref.core.document import Document
from asrcoref.evaluation.scorer import score
from asrcoref.resolvers.calibration import Calibration, fit_calibration, right_mentions
from asrcoref.resolvers.decoding import decode
from asrcoref.resolvers.examples import Example, bounds_of, without_mentions
from asrcoref.resolvers.folder import Epoch
from asrcoref.resolvers.network import Memories, Network
from asrcoref.resolvers.prediction import Prediction, prediction_of
from asrcoref.resolvers.windows import Window

MEASURED_WINDOWS = 16
OPEN_DOCUMENTS = 8
"""About so many are read side by side. With more, the vectors that are remembered are from older weights."""


class CoreferenceObjective:
    """Each document comes in one or more styles, which take turns from epoch to epoch."""

    def __init__(
        self,
        network: Network,
        documents: Sequence[Sequence[Example]],
        dev: Sequence[Document],
        calibration: Calibration,
    ) -> None:
        self.network, self._dev, self._calibration = network, dev, calibration
        self.texts = [
            [network.blueprint.text(own, network.tokeniser) for own in styles] for styles in documents
        ]
        self._every = [text for styles in self.texts for text in styles]
        self._memories: Memories = {}
        self._predictions: list[Prediction] = []

    def measure(self) -> None:
        windows = [window for text in self._every for window in text.windows(with_context=False)]
        self.network.measure(windows[:: max(1, len(windows) // MEASURED_WINDOWS)])

    def batches(self, earlier: Sequence[Epoch], rng: random.Random) -> list[list[Window]]:
        """The documents are shuffled together, and each keeps its own order."""
        texts = [styles[(number + len(earlier)) % len(styles)] for number, styles in enumerate(self.texts)]
        words = sum(len(text.subwords) for text in texts)
        timed: list[tuple[float, Window]] = []
        for text in texts:
            windows = list(text.windows(with_context=False, first_share=rng.uniform(0.25, 1)))
            share = min(OPEN_DOCUMENTS * len(text.subwords) / words, 1)
            start = rng.uniform(0, 1 - share)
            timed += zip(sorted(start + share * rng.random() for _ in windows), windows, strict=True)
        batches: list[list[Window]] = []
        room = 0
        for _, window in sorted(timed, key=lambda pair: pair[0]):
            if room <= 0:
                batches.append([])
                room = self.network.blueprint.settings.batch_tokens
            batches[-1].append(window)
            room -= window.size
        return batches

    def loss(self, batch: list[Window]) -> Tensor:
        return self.network.loss(batch, self._memories)

    def state(self) -> dict[str, Tensor]:
        return {
            f"{number}.{name}": torch.tensor(array)
            for number, text in enumerate(self._every)
            if text in self._memories
            for name, array in self._memories[text].state().items()
        }

    def resume(self, state: Mapping[str, Tensor]) -> None:
        for number, text in enumerate(self._every):
            prefix = f"{number}."
            if own := {
                key.removeprefix(prefix): state[key].numpy() for key in state if key.startswith(prefix)
            }:
                self._memories[text] = self.network.blueprint.memory(text, self.network.width)
                self._memories[text].resume(own)

    def dev_score(self) -> float:
        """CoNLL F1 as the paper scores: exact matching, and no singletons."""
        self._predictions = [self._predict(document) for document in self._dev]
        return score(self._dev, [own.document for own in self._predictions], match="exact").conll

    def _predict(self, document: Document) -> Prediction:
        """A mention is not wrong where the annotation says nothing."""
        example, known = without_mentions(document), set(bounds_of(document))
        found = {
            span: guess
            for span, guess in decode(self.network, example).items()
            if span.head not in example.unannotated or span[:2] in known
        }
        return prediction_of(document, found, self.network.blueprint.types)

    def details(self) -> dict[str, Any]:
        confidences = [confidence for own in self._predictions for confidence in own.confidences]
        pairs = zip(self._dev, self._predictions, strict=True)
        are_right = [verdict for key, own in pairs for verdict in right_mentions(key, own.document)]
        return {"calibration": fit_calibration(confidences, are_right, self._calibration)}
