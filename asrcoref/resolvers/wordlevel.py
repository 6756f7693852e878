"""WL-Coref (Dobrovolskii 2021; D'Oosterlinck et al. 2023; Liu et al. 2024): link words, then find spans."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from asrcoref.resolvers.blueprint import Blueprint
from asrcoref.resolvers.encoder import Encoder
from asrcoref.resolvers.features import (
    DISTANCES,
    LIKENESSES,
    MAX_OFFSET,
    UNKNOWN_SPEAKER,
    reaches,
    word_pairs,
)
from asrcoref.resolvers.memory import View
from asrcoref.resolvers.network import NEVER, Network, Prior, feed_forward, marginal_loss

DROPOUT = 0.3
HIDDEN_SPEAKERS = 0.3
"""The share of training windows whose speakers are hidden, so that the model can do without."""


class WordLevel(Network):
    def __init__(self, encoder: Encoder, blueprint: Blueprint) -> None:
        super().__init__(encoder, blueprint)
        width, hidden, design = encoder.width, blueprint.settings.hidden, blueprint.design
        self.dropout = nn.Dropout(DROPOUT)
        self.attention = nn.Linear(width, 1)
        self.bilinear = nn.Linear(width, width)
        # Starting from the identity, it keeps similar words before it has learnt anything.
        nn.init.eye_(self.bilinear.weight)
        self.prior = Prior(width, design)
        # The fine scorer's first layer is in parts, so that only the product costs a pass for each pair.
        self.anaphor, self.antecedent, self.product = (nn.Linear(width, hidden) for _ in range(3))
        self.distance = nn.Sequential(nn.Embedding(DISTANCES, 20), nn.Linear(20, hidden))
        self.likeness = (
            nn.Sequential(nn.Embedding(LIKENESSES, 20), nn.Linear(20, hidden)) if design > 2 else None
        )
        self.fine = nn.Sequential(nn.LeakyReLU(), self.dropout, nn.Linear(hidden, 1))
        self.start = feed_forward(width, hidden, 1)
        self.spans = SpanFinder(width, *((256, 128) if design > 2 else (width, 256)))
        self.speakers = SameSpeaker(width, hidden) if blueprint.settings.same_speaker and design > 1 else None

    def word_vectors(self, subwords: Tensor, bounds: Tensor) -> tuple[Tensor]:
        subwords = self.standardise(subwords)
        positions = torch.arange(subwords.shape[0], device=subwords.device)
        is_own = (bounds[:, :1] <= positions) & (positions < bounds[:, 1:])
        weights = torch.where(is_own, self.attention(subwords).float().T, NEVER).softmax(1)
        return ((weights @ subwords.float()).float(),)

    def link(
        self, vectors: Tensor, buckets: Tensor, likeness: Tensor, speakers: Tensor, is_open: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """From `WordPairs`: each own word's scores, its candidates as rows of the view, and all rough scores.

        The scores are of being no mention, of starting an entity, and of each candidate.
        """
        words = self.dropout(vectors)
        own = words[-buckets.shape[0] :]
        rough = (self.bilinear(own) @ words.T).float() / self.width**0.5 + self.prior(own, buckets, likeness)
        if self.speakers:
            rough = rough + self.speakers.rough(own, speakers)
        rough = torch.where(is_open, rough, NEVER)
        # A short document has fewer words than a word has candidates.
        count = self.blueprint.settings.antecedents
        kept, candidates = functional.pad(rough, (0, count), value=NEVER).topk(count, dim=1)
        candidates = candidates * (kept > NEVER)
        anaphors = self.anaphor(own)
        # The products are a step's largest tensor, so in training they are made in the short type at once.
        factors = words.to(anaphors.dtype) if self.training else words
        pairs = (
            anaphors[:, None]
            + functional.embedding(candidates, self.antecedent(words))
            + self.product(factors[-own.shape[0] :, None] * functional.embedding(candidates, factors))
            + _embedded(self.distance, buckets.gather(1, candidates))
        )
        if self.likeness:
            pairs = pairs + _embedded(self.likeness, likeness.gather(1, candidates))
        if self.speakers:
            pairs = pairs + self.speakers.fine(speakers.gather(1, candidates))
        start = self.start(own).float()
        scores = torch.cat([torch.zeros_like(start), start, kept + self.fine(pairs).float()[..., 0]], dim=1)
        return scores, candidates, rough

    def extend(self, vectors: Tensor, *reach: Tensor) -> tuple[Tensor]:
        """From `Reaches`: how each word of an anchor's sentence scores as its mention's first and last."""
        return (self.spans(vectors, *reach),)

    def view_loss(self, view: View, vectors: Tensor) -> Tensor:
        anchored = {span.anchor: span for span in view.spans if span.anchor is not None}
        entities = np.array(
            [anchored[word].entity if word in anchored else -1 for word in view.words.tolist()]
        )
        is_known, count = view.text.is_annotated[view.words] | (entities >= 0), len(view.own)
        pairs = word_pairs(view, self.blueprint)
        pairs.is_open[:, ~is_known] = False
        if torch.rand(()) < HIDDEN_SPEAKERS:
            pairs.speakers.fill(UNKNOWN_SPEAKER)
        own, learns = entities[-count:, None], self.tensor(is_known[-count:])
        corefers, is_mention = (
            self.tensor((own == entities) & (own >= 0) & pairs.is_open),
            self.tensor(own >= 0),
        )
        scores, candidates, rough = self.link(vectors, *map(self.tensor, pairs))
        linked = corefers.gather(1, candidates) & (scores[:, 2:] > NEVER / 2)
        gold = torch.cat([~is_mention, is_mention & ~linked.any(1, keepdim=True), linked], dim=1)
        scores, gold = scores[learns], gold[learns]
        binary = functional.binary_cross_entropy_with_logits(
            scores[:, 1:].clamp(-50, 50), gold[:, 1:].float(), reduction="none"
        )
        loss = marginal_loss(scores, gold) + binary.mean(1).sum() / 2
        # Without this, an antecedent teaches nothing until chance has put it among the candidates.
        anaphors = corefers.any(1)
        loss = loss + marginal_loss(rough[anaphors], corefers[anaphors])
        if anchors := [anchor for anchor in anchored if anchor in view.own]:
            reach, firsts = reaches(view, anchors)
            wanted = np.array([anchored[anchor][:2] for anchor in anchors]) - firsts[:, None]
            (bounds,) = self.extend(vectors, *map(self.tensor, reach))
            loss = loss + functional.cross_entropy(bounds, self.tensor(wanted), reduction="sum")
        return loss


def _embedded(layers: nn.Sequential, kinds: Tensor) -> Tensor:
    """As `layers(kinds)`, with the linear layer run once for each kind."""
    table, linear = layers
    return functional.embedding(kinds, linear(table.weight))


class SameSpeaker(nn.Module):
    """Whether two words have one speaker, as each anaphor weighs it: `I` and `you` ask opposite things.

    Where either speaker is unknown it adds nothing, and so it does if training never showed a speaker.
    """

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.weights = nn.Linear(width, 2)
        self.fine = nn.Embedding(3, hidden, padding_idx=UNKNOWN_SPEAKER)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def rough(self, anaphors: Tensor, relations: Tensor) -> Tensor:
        return functional.pad(self.weights(anaphors).float(), (1, 0)).gather(1, relations)


class SpanFinder(nn.Module):
    def __init__(self, width: int, first: int, second: int) -> None:
        """`first` and `second` are the widths of its hidden layers."""
        super().__init__()
        self.anchor, self.word = nn.Linear(width, first), nn.Linear(width, first)
        self.offset = nn.Sequential(nn.Embedding(2 * MAX_OFFSET + 1, 64), nn.Linear(64, first))
        self.pair = nn.Sequential(
            *(nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(first, second)),
            *(nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(second, 64)),
        )
        self.convolutions = nn.Sequential(nn.Conv1d(64, 4, 3, padding=1), nn.Conv1d(4, 2, 3, padding=1))

    def forward(
        self, vectors: Tensor, anchors: Tensor, words: Tensor, pairs: Tensor, grid: Tensor, is_allowed: Tensor
    ) -> Tensor:
        paired = self.pair(
            functional.embedding(pairs[0], self.anchor(vectors[anchors]))
            + functional.embedding(pairs[1], self.word(vectors[words]))
            + _embedded(self.offset, pairs[2])
        )
        scores = functional.embedding(grid, functional.pad(paired, (0, 0, 1, 0)))
        # As products of matrices: a CPU compiles a convolution anew for each shape, which takes longer.
        for layer in self.convolutions:
            padded = functional.pad(scores, (0, 0, 1, 1))
            neighbours = torch.cat([padded[:, :-2], scores, padded[:, 2:]], dim=2)
            scores = functional.linear(neighbours, layer.weight.transpose(1, 2).flatten(1), layer.bias)
        return torch.where(is_allowed, scores.float(), NEVER)
