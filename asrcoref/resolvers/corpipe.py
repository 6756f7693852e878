"""CorPipe (Straka 2024): tag the mentions, and then let each choose an antecedent, or itself."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from asrcoref.resolvers import tags as tagging
from asrcoref.resolvers.encoder import Encoder
from asrcoref.resolvers.examples import Example, WordSpan
from asrcoref.resolvers.network import NEVER, Network, Prior, View, distance_buckets, feed_forward
from asrcoref.resolvers.settings import TrainingSettings

SMOOTHING = 0.2


def vocabulary(examples: Iterable[Example]) -> dict[str, Any]:
    """The tags that the training data has, and how deep its mentions nest."""
    seen, deepest = {""}, tagging.MIN_DEPTH
    for example in examples:
        tags = tagging.encode(((span.first, span.last) for span in example.spans), range(len(example.forms)))
        seen.update(tags)
        deepest = max([deepest, *accumulate(tag.count(tagging.PUSH) - tag.count("POP") for tag in tags)])
    return {"tags": sorted(seen), "max_depth": deepest}


class CorPipe(Network):
    def __init__(
        self, encoder: Encoder, settings: TrainingSettings, tags: Sequence[str], max_depth: int
    ) -> None:
        super().__init__(encoder, settings)
        width = encoder.width
        self._classes = {tag: index for index, tag in enumerate(tags)}
        self._viterbi = tagging.Viterbi(tags, max_depth)
        self.tagger = feed_forward(width, 4 * width, len(tags))
        self.query = feed_forward(2 * width, 4 * width, width)
        # Starting alike, the two score similar mentions high before they have learnt anything.
        self.key = deepcopy(self.query)
        self.prior = Prior(2 * width)

    def word_vectors(self, subwords: Tensor, places: Sequence[range]) -> Tensor:
        return subwords[[place.start for place in places]]

    def _links(self, view: View, spans: Sequence[WordSpan], own: int) -> Tensor:
        """For each of the last `own` mentions, the score of every one up to itself."""
        vectors = torch.cat([view.rows([s.first for s in spans]), view.rows([s.last for s in spans])], dim=1)
        order = view.tensor(range(len(spans)))
        distances, is_same = order[-own:, None] - order, self.same_words(view, [s.head for s in spans], own)
        scores = self.query(vectors[-own:]) @ self.key(vectors).T / self.encoder.width**0.5
        scores = scores.float() + self.prior(vectors[-own:], distance_buckets(distances), is_same)
        return scores.masked_fill(distances < 0, NEVER)

    def view_loss(self, view: View) -> Tensor:
        spans, own = view.text.spans_in(view.words), len(view.text.spans_in(view.own))
        bounds = [(span.first, span.last) for span in spans]
        # A mention that a window's end has cut can leave a tag that no whole sentence has.
        tags = view.tensor(
            [self._classes.get(t, 0) for t in tagging.encode(bounds[len(bounds) - own :], view.own)]
        )
        loss = functional.cross_entropy(
            self.tagger(view.rows(view.own)).float(), tags, label_smoothing=SMOOTHING
        )
        if not own:
            return loss
        entities, order = view.tensor([span.entity for span in spans]), view.tensor(range(len(spans)))
        distances = order[-own:, None] - order
        gold = (entities[-own:, None] == entities) & (distances > 0)
        gold |= (distances == 0) & ~gold.any(1, keepdim=True)
        target, anywhere = (choices / choices.sum(1, keepdim=True) for choices in (gold, distances >= 0))
        smoothed = (1 - SMOOTHING) * target + SMOOTHING * anywhere
        # A link weighs as much as a tag, however few mentions the window has.
        links = functional.cross_entropy(self._links(view, spans, own), smoothed, reduction="sum")
        return loss + links / len(view.own)

    def decode(self, views: Iterator[View]) -> list[WordSpan]:
        spans: list[WordSpan] = []
        oldest = 0
        for view in views:
            scores = self.tagger(view.rows(view.own)).float().log_softmax(1).cpu().numpy()
            found: list[tuple[int, int]] = []
            for segment in view.text.segments_in(view.own):
                path = self._viterbi(scores[segment.start - view.own.start : segment.stop - view.own.start])
                found += sorted(tagging.decode(path, segment), key=lambda bounds: (bounds[0], -bounds[1]))
            if not found:
                continue
            while oldest < len(spans) and spans[oldest].first < view.words.start:
                oldest += 1
            new = [
                WordSpan(*bounds, head, 0)
                for bounds, head in zip(found, self.heads(view, found), strict=True)
            ]
            links = self._links(view, spans[oldest:] + new, len(new)).softmax(1).cpu().numpy()
            for span, row in zip(new, links, strict=True):
                entities = [*(earlier.entity for earlier in spans[oldest:]), len(spans)]
                spans.append(span._replace(entity=_likeliest(entities, row[: len(entities)])))
        return spans


def _likeliest(entities: Sequence[int], probabilities: NDArray[np.float32]) -> int:
    """Training spreads a mention's probability over all its antecedents, so an entity gets their sum."""
    names, members = np.unique(entities, return_inverse=True)
    return int(names[np.bincount(members, probabilities - SMOOTHING / len(entities)).argmax()])
