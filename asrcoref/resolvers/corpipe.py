"""CorPipe (Straka 2024): tag the mentions, and then let each choose an antecedent, or start an entity."""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from asrcoref.resolvers import tags as tagging
from asrcoref.resolvers.blueprint import Blueprint
from asrcoref.resolvers.encoder import Encoder
from asrcoref.resolvers.features import mention_pairs
from asrcoref.resolvers.memory import View
from asrcoref.resolvers.network import NEVER, Network, Prior, feed_forward, marginal_loss


class CorPipe(Network):
    def __init__(self, encoder: Encoder, blueprint: Blueprint) -> None:
        super().__init__(encoder, blueprint)
        width, design = encoder.width, blueprint.design
        wide, narrow = (blueprint.settings.hidden,) * 2 if design > 2 else (4 * width, width)
        self._classes = {tag: index for index, tag in enumerate(blueprint.tags)}
        self.tagger = feed_forward(width, wide, len(blueprint.tags))
        self.query = feed_forward(2 * width, wide, width)
        # Starting alike, the two score similar mentions high before they have learnt anything.
        self.key = deepcopy(self.query)
        self.prior = Prior(2 * width, design)
        # A word inside a mention has the tag of one outside, so tags alone let a mention run on and on.
        self.depth = feed_forward(width, narrow, blueprint.max_depth + 1) if design > 1 else None
        # Nothing is more like a mention than itself, so starting an entity needs a score of its own.
        self.start = feed_forward(2 * width, narrow, 1) if design > 1 else None

    def word_vectors(self, subwords: Tensor, bounds: Tensor) -> tuple[Tensor]:
        return (self.standardise(subwords[bounds[:, 0]]).float(),)

    def tag(self, vectors: Tensor) -> tuple[Tensor, ...]:
        """For each word, the log-probability of each tag, and of each depth of the stack after it."""
        return tuple(part(vectors).float().log_softmax(1) for part in (self.tagger, self.depth) if part)

    def link(
        self,
        vectors: Tensor,
        ends: Tensor,
        buckets: Tensor,
        likeness: Tensor,
        is_open: Tensor,
        is_itself: Tensor,
    ) -> tuple[Tensor]:
        """The scores of `MentionPairs`. A mention that chooses itself starts an entity."""
        mentions = vectors[ends].flatten(1)
        own = mentions[-buckets.shape[0] :]
        scores = self.query(own) @ self.key(mentions).T / self.width**0.5
        scores = torch.where(is_open, scores.float() + self.prior(own, buckets, likeness), NEVER)
        return (torch.where(is_itself, self.start(own).float(), scores) if self.start else scores,)

    def view_loss(self, view: View, vectors: Tensor) -> Tensor:
        spans, own = view.spans, view.text.spans_in(view.own)
        tags = tagging.encode((span[:2] for span in own), view.own)
        # A mention that a window's end has cut can leave a tag that no whole sentence has.
        classes = np.array([self._classes.get(tag, 0) for tag in tags])
        depths = np.cumsum([tagging.change(tag) for tag in tags])
        is_known = self.tensor(view.text.is_annotated[view.own] | (classes > 0))
        loss = sum(
            functional.nll_loss(scores[is_known], self.tensor(wanted)[is_known], reduction="sum")
            for scores, wanted in zip(self.tag(vectors[-len(view.own) :]), (classes, depths), strict=False)
        )
        if not own:
            return loss
        pairs, entities = (
            mention_pairs(view, self.blueprint, spans, len(own)),
            np.array([s.entity for s in spans]),
        )
        gold = (entities[-len(own) :, None] == entities) & pairs.is_open
        gold |= pairs.is_itself & ~gold.any(1, keepdims=True)
        # A link weighs as much as a tag, however few mentions the window has.
        return loss + marginal_loss(self.link(vectors, *map(self.tensor, pairs))[0], self.tensor(gold))
