"""CorPipe (Straka 2024): tag the mentions, and then let each choose an antecedent, or start an entity."""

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
from asrcoref.resolvers.network import (
    NEVER,
    Found,
    Network,
    Prior,
    View,
    distance_buckets,
    feed_forward,
    marginal_loss,
)
from asrcoref.resolvers.settings import TrainingSettings

Bounds = tuple[int, int]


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
        self, encoder: Encoder, settings: TrainingSettings, design: int, tags: Sequence[str], max_depth: int
    ) -> None:
        super().__init__(encoder, settings, design)
        width = encoder.width
        self._classes = {tag: index for index, tag in enumerate(tags)}
        self._viterbi = tagging.Viterbi(tags, max_depth)
        self.tagger = feed_forward(width, 4 * width, len(tags))
        self.query = feed_forward(2 * width, 4 * width, width)
        # Starting alike, the two score similar mentions high before they have learnt anything.
        self.key = deepcopy(self.query)
        self.prior = Prior(2 * width)
        self.depth = feed_forward(width, width, max_depth + 1)
        self.start = feed_forward(2 * width, width, 1)

    def word_vectors(self, subwords: Tensor, places: Sequence[range]) -> Tensor:
        return subwords[[place.start for place in places]]

    def _pairs(self, view: View, spans: Sequence[WordSpan], own: int) -> Tensor:
        vectors, order = _ends(view, spans), view.tensor(range(len(spans)))
        distances, is_same = order[-own:, None] - order, self.same_words(view, [s.head for s in spans], own)
        scores = self.query(vectors[-own:]) @ self.key(vectors).T / self.encoder.width**0.5
        scores = scores.float() + self.prior(vectors[-own:], distance_buckets(distances), is_same)
        return scores.masked_fill(distances < 0, NEVER)

    def _links(self, view: View, spans: Sequence[WordSpan], own: int) -> Tensor:
        """For each of the last `own` mentions, the score of every one up to itself."""
        firsts, order = view.tensor([span.first for span in spans]), view.tensor(range(len(spans)))
        # A mention is never the antecedent of one that starts on the same word.
        scores = self._pairs(view, spans, own).masked_fill(firsts[-own:, None] == firsts, NEVER)
        # Nothing is more like a mention than itself, so starting an entity needs a score of its own.
        start = self.start(_ends(view, spans[-own:])).float()
        return torch.where(order[-own:, None] == order, start, scores)

    def view_loss(self, view: View) -> Tensor:
        spans, own = view.text.spans_in(view.words), view.text.spans_in(view.own)
        depths = view.tensor([sum(span.first <= word < span.last for span in own) for word in view.own])
        depth_loss = functional.cross_entropy(self.depth(view.rows(view.own)).float(), depths)
        # A mention that a window's end has cut can leave a tag that no whole sentence has.
        tags = view.tensor([self._classes.get(t, 0) for t in tagging.encode((s[:2] for s in own), view.own)])
        loss = functional.cross_entropy(self.tagger(view.rows(view.own)).float(), tags)
        if not own:
            return loss + depth_loss
        entities, order = view.tensor([span.entity for span in spans]), view.tensor(range(len(spans)))
        scores, is_itself = self._links(view, spans, len(own)), order[-len(own) :, None] == order
        gold = (entities[-len(own) :, None] == entities) & (scores > NEVER) & ~is_itself
        gold |= is_itself & ~gold.any(1, keepdim=True)
        # A link weighs as much as a tag, however few mentions the window has.
        return loss + marginal_loss(scores, gold).sum() / len(view.own) + depth_loss

    def _depths(self, view: View) -> NDArray[np.float32] | None:
        """A word inside a mention has the tag of one outside, so tags alone let a mention run on and on."""
        depths: NDArray[np.float32] = self.depth(view.rows(view.own)).float().log_softmax(1).cpu().numpy()
        return depths

    def _mentions(self, view: View) -> dict[Bounds, float]:
        """Each with the probability of the tags of its first and its last word."""
        scores = self.tagger(view.rows(view.own)).float().log_softmax(1).cpu().numpy()
        depths, found = self._depths(view), {}
        for segment in view.text.segments_in(view.own):
            rows = slice(segment.start - view.own.start, segment.stop - view.own.start)
            path = self._viterbi(scores[rows], None if depths is None else depths[rows])
            sure = self._unsmoothed(np.exp(scores[rows]))[range(len(path)), [self._classes[t] for t in path]]
            for bounds in sorted(tagging.decode(path, segment), key=lambda own: (own[0], -own[1])):
                found[bounds] = float(sure.clip(0, 1)[[word - segment.start for word in {*bounds}]].prod())
        return found

    def _unsmoothed(self, probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
        return probabilities

    def decode(self, views: Iterator[View]) -> Found:
        spans: list[WordSpan] = []
        found: Found = {}
        oldest = 0
        for view in views:
            if not (mentions := self._mentions(view)):
                continue
            while oldest < len(spans) and spans[oldest].first < view.words.start:
                oldest += 1
            heads = self.heads(view, list(mentions))
            new = [WordSpan(*bounds, head, 0) for bounds, head in zip(mentions, heads, strict=True)]
            links = self._links(view, spans[oldest:] + new, len(new)).softmax(1).cpu().numpy()
            for span, row in zip(new, links, strict=True):
                entities = [*(earlier.entity for earlier in spans[oldest:]), len(spans)]
                # Training spreads the probability over all of a mention's antecedents, so they add up.
                names, members = np.unique(entities, return_inverse=True)
                sums = np.bincount(members, self._unsmoothed(row[: len(entities)]))
                spans.append(span._replace(entity=int(names[sums.argmax()])))
                found[spans[-1]] = mentions[span[:2]] * min(float(sums.max()), 1.0)
        return found


class FirstCorPipe(CorPipe):
    """Models of design 1, which only predict. Their targets were smoothed, and decoding undoes that."""

    SMOOTHING = 0.2

    def __init__(self, *arguments: Any, **vocabulary: Any) -> None:
        super().__init__(*arguments, **vocabulary)
        del self.depth, self.start

    _links = CorPipe._pairs

    def _depths(self, view: View) -> None:
        return None

    def _unsmoothed(self, probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray((probabilities - self.SMOOTHING / probabilities.shape[-1]) / (1 - self.SMOOTHING))


def _ends(view: View, spans: Sequence[WordSpan]) -> Tensor:
    return torch.cat([view.rows([s.first for s in spans]), view.rows([s.last for s in spans])], dim=1)
