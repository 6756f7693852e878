"""What CorPipe and WL-Coref share.

A network is a few *steps*: methods from tensors to tensors, which can be exported. Training calls them here.
Prediction calls them from `decoding`, through torch or through the exported graphs.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from asrcoref.resolvers.blueprint import Blueprint
from asrcoref.resolvers.encoder import Encoder
from asrcoref.resolvers.features import DISTANCES, LIKENESSES
from asrcoref.resolvers.memory import Array, ReadingMemory, View
from asrcoref.resolvers.windows import SubwordText, Window

NEVER = -1e9
"""The score of what cannot be chosen. Scores are in single precision, whatever the encoder's."""
TYPE_WEIGHT = 0.5
GPU_WINDOWS = 32
"""How many windows a GPU encodes at once. A CPU gains nothing from more than one."""

Memories = dict[SubwordText, ReadingMemory]


class Network(nn.Module):
    def __init__(self, encoder: Encoder, blueprint: Blueprint) -> None:
        super().__init__()
        self.encoder, self.blueprint = encoder, blueprint
        self.tokeniser, self.width = encoder.tokeniser, encoder.width
        self.standardise = Standardiser(encoder.width) if blueprint.design > 1 else nn.Identity()
        # For text with no trees, where `move-heads` cannot help.
        self.headedness = nn.Linear(encoder.width, 1)
        self.types = nn.Linear(encoder.width, len(blueprint.types)) if blueprint.types else None

    def word_vectors(self, subwords: Tensor, bounds: Tensor) -> tuple[Tensor]:
        """`bounds` has each word's first subword, and the one after its last."""
        raise NotImplementedError

    def describe(self, vectors: Tensor) -> tuple[Tensor, ...]:
        """How each word scores as a head and, if the model knows types, as each of them."""
        heads = self.headedness(vectors).float()[:, 0]
        return (heads, self.types(vectors).float()) if self.types else (heads,)

    def view_loss(self, view: View, vectors: Tensor) -> Tensor:
        """Summed over the view's own words."""
        raise NotImplementedError

    def tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(np.asarray(array), device=self.headedness.weight.device)

    def encode(self, sequences: Iterable[Sequence[int]]) -> Iterator[Array]:
        waiting, size = iter(sequences), GPU_WINDOWS if self.headedness.weight.is_cuda else 1
        while batch := list(islice(waiting, size)):
            yield from (vectors.float().cpu().numpy() for vectors in self.encoder(batch))

    def run(self, step: str, *arrays: Array) -> Sequence[Array]:
        return [result.cpu().numpy() for result in getattr(self, step)(*map(self.tensor, arrays))]

    def measure(self, windows: Sequence[Window]) -> None:
        """Before training, see how the encoder's vectors are spread."""
        self.eval()
        with torch.no_grad():
            vectors = [self.encoder([window.tokens()])[0] for window in windows]
        self.standardise.fit(torch.cat(vectors))

    def loss(self, windows: Sequence[Window], memories: Memories) -> Tensor:
        """Each document's windows must come in their order, over the calls that share `memories`."""
        losses = []
        for window, subwords in zip(windows, self.encoder([w.tokens() for w in windows]), strict=True):
            text = window.text
            memory = memories.pop(text, None) or self.blueprint.memory(text, self.width)
            view = memory.view(window)
            (seen,) = self.word_vectors(subwords, self.tensor(window.bounds()))
            vectors = torch.cat([self.tensor(view.earlier), seen])
            losses.append(self.view_loss(view, vectors) + self._description_loss(view, seen))
            if window.own.stop < len(text.subwords):
                memory.keep(view, vectors.detach().cpu().numpy(), text.spans_in(window.own))
                memories[text] = memory
        return sum(losses) / sum(len(window.own) for window in windows)

    def _description_loss(self, view: View, own: Tensor) -> Tensor | float:
        if not (spans := view.text.spans_in(view.own)):
            return 0.0
        firsts, lasts, heads = self.tensor([span[:3] for span in spans]).T - view.own.start
        headedness, *types = self.describe(own)
        words = self.tensor(range(len(own)))
        scores = torch.where((firsts[:, None] <= words) & (words <= lasts[:, None]), headedness, NEVER)
        loss = functional.cross_entropy(scores, heads, reduction="sum")
        if types and view.text.types:
            wanted = self.tensor([self.blueprint.types.index(view.text.types[span.entity]) for span in spans])
            loss = loss + TYPE_WEIGHT * functional.cross_entropy(types[0][heads], wanted, reduction="sum")
        return loss


class Standardiser(nn.Module):
    """Gives each dimension of the encoder's vectors the mean 0 and the same spread, as measured once.

    Encoders differ widely. In XLM-R's last layer, 97% of a vector's square is the same for every word, so
    dropout drowns what differs. MiniLM's is so small that products of vectors hardly move a score.
    """

    SPREAD = 0.5

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("factor", torch.ones(width))

    def fit(self, vectors: Tensor) -> None:
        spread = vectors.std(0, correction=0)
        self.centre.copy_(vectors.mean(0))
        # A dimension that hardly varies is not blown up.
        self.factor.copy_(self.SPREAD / spread.clamp(min=max(spread.median().item() / 2, 1e-3)))

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors.float() - self.centre) * self.factor


class Prior(nn.Module):
    """An antecedent's score from its distance and from being the same word, as the anaphor weighs them.

    Vectors from different windows say nothing of how far apart they are.
    """

    def __init__(self, width: int, design: int) -> None:
        super().__init__()
        self._kinds = LIKENESSES - 1 if design > 2 else 1
        self.weights = nn.Linear(width, DISTANCES + self._kinds)

    def forward(self, anaphors: Tensor, buckets: Tensor, likeness: Tensor) -> Tensor:
        weights = self.weights(anaphors).float()
        is_same = (likeness > 0) & (buckets > 0)
        alike = weights.gather(1, likeness.clamp(max=self._kinds) + (DISTANCES - 1))
        return weights.gather(1, buckets) + alike * is_same


def marginal_loss(scores: Tensor, gold: Tensor) -> Tensor:
    """The negative log of the probability that each row gives to its gold columns together, summed."""
    return (scores.logsumexp(1) - scores.masked_fill(~gold, NEVER).logsumexp(1)).sum()


def feed_forward(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))
