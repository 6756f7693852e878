"""WL-Coref (Dobrovolskii 2021; D'Oosterlinck et al. 2023; Liu et al. 2024): link words, then find spans."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from asrcoref.resolvers.encoder import Encoder
from asrcoref.resolvers.examples import WordSpan
from asrcoref.resolvers.network import DISTANCES, NEVER, Network, Prior, View, distance_buckets, feed_forward
from asrcoref.resolvers.settings import TrainingSettings

DROPOUT = 0.3
MAX_OFFSET = 63
# The columns of a word's scores. Its candidates follow.
NOTHING, START, CANDIDATES = 0, 1, 2


class Links(NamedTuple):
    scores: Tensor
    candidates: Tensor
    """Positions in the view."""
    rough: Tensor
    """Against every word of the view."""


class WordLevel(Network):
    def __init__(self, encoder: Encoder, settings: TrainingSettings) -> None:
        super().__init__(encoder, settings)
        width, hidden = encoder.width, settings.hidden
        self.dropout = nn.Dropout(DROPOUT)
        self.attention = nn.Linear(width, 1)
        self.bilinear = nn.Linear(width, width)
        # Starting from the identity, it keeps similar words before it has learnt anything.
        nn.init.eye_(self.bilinear.weight)
        self.prior = Prior(width)
        # The fine scorer's first layer is in four parts, so that only the product costs a pass for each pair.
        self.anaphor, self.antecedent, self.product = (nn.Linear(width, hidden) for _ in range(3))
        self.distance = nn.Sequential(nn.Embedding(DISTANCES, 20), nn.Linear(20, hidden))
        self.fine = nn.Sequential(nn.LeakyReLU(), self.dropout, nn.Linear(hidden, 1))
        self.start = feed_forward(width, hidden, 1)
        self.spans = SpanFinder(width)

    def word_vectors(self, subwords: Tensor, places: Sequence[range]) -> Tensor:
        bounds = torch.tensor([(place.start, place.stop) for place in places], device=subwords.device)
        positions = torch.arange(len(subwords), device=subwords.device)
        is_own = (bounds[:, :1] <= positions) & (positions < bounds[:, 1:])
        return torch.where(is_own, self.attention(subwords).float().T, NEVER).softmax(1) @ subwords.float()

    def _links(self, view: View) -> Links:
        words, order = self.dropout(view.vectors), view.tensor(view.words)
        own = words[-len(view.own) :]
        distances = order[-len(view.own) :, None] - order
        buckets, is_same = distance_buckets(distances), self.same_words(view, view.words, len(own))
        rough = (self.bilinear(own) @ words.T).float() / self.encoder.width**0.5
        rough = (rough + self.prior(own, buckets, is_same)).masked_fill(distances <= 0, NEVER)
        kept, candidates = rough.topk(min(self.settings.antecedents, len(words)), dim=1)
        pairs = (
            self.anaphor(own)[:, None]
            + functional.embedding(candidates, self.antecedent(words))
            + self.product(own[:, None] * functional.embedding(candidates, words))
            + functional.embedding(
                buckets.gather(1, candidates), self.distance(view.tensor(range(DISTANCES)))
            )
        )
        start = self.start(own).float()
        scores = torch.cat([torch.zeros_like(start), start, kept + self.fine(pairs).float()[..., 0]], dim=1)
        return Links(scores, candidates, rough)

    def view_loss(self, view: View) -> Tensor:
        anchored = {span.anchor: span for span in view.text.spans_in(view.words) if span.anchor is not None}
        entities = view.tensor([anchored[word].entity if word in anchored else -1 for word in view.words])
        own = entities[-len(view.own) :, None]
        scores, candidates, rough = self._links(view)
        corefers = (own == entities) & (own >= 0) & (rough > NEVER)
        linked = corefers.gather(1, candidates)
        gold = torch.cat([own < 0, (own >= 0) & ~linked.any(1, keepdim=True), linked], dim=1)
        loss = _marginal(scores, gold).mean()
        loss += (
            functional.binary_cross_entropy_with_logits(
                scores[:, START:].clamp(-50, 50), gold[:, START:].float()
            )
            / 2
        )
        # Without this, an antecedent teaches nothing until chance has put it among the candidates.
        anaphors = corefers.any(1)
        loss += _marginal(rough[anaphors], corefers[anaphors]).sum() / len(view.own)
        if spans := [span for anchor, span in anchored.items() if anchor in view.own]:
            bounds, firsts = self.spans(view, [span.anchor or 0 for span in spans])
            wanted = view.tensor([bound for span in spans for bound in (span.first, span.last)]).view(-1, 2)
            loss += functional.cross_entropy(bounds, wanted - firsts[:, None])
        return loss

    def decode(self, views: Iterator[View]) -> list[WordSpan]:
        entities: dict[int, int] = {}
        spans: list[WordSpan] = []
        for view in views:
            scores, candidates, _ = self._links(view)
            new = []
            for word, choice, own in zip(
                view.own, scores.argmax(1).tolist(), candidates.tolist(), strict=True
            ):
                if choice != NOTHING:
                    antecedent = word if choice == START else view.words[own[choice - CANDIDATES]]
                    new += [anchor for anchor in {antecedent, word} if anchor not in entities]
                    entities[word] = entities.setdefault(antecedent, antecedent)
            if new:
                scores, firsts = self.spans(view, new)
                bounds = [(first, last) for first, last in (scores.argmax(1) + firsts[:, None]).tolist()]
                found = zip(new, bounds, self.heads(view, bounds), strict=True)
                spans += (WordSpan(*own, head, entities[anchor], anchor) for anchor, own, head in found)
        return spans


class SpanFinder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.anchor, self.word = nn.Linear(width, width), nn.Linear(width, width)
        self.offset = nn.Sequential(nn.Embedding(2 * MAX_OFFSET + 1, 64), nn.Linear(64, width))
        self.pair = nn.Sequential(
            *(nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(width, 256)),
            *(nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(256, 64)),
        )
        self.convolutions = nn.Sequential(nn.Conv1d(64, 4, 3, padding=1), nn.Conv1d(4, 2, 3, padding=1))

    def forward(self, view: View, anchors: Sequence[int]) -> tuple[Tensor, Tensor]:
        """For each anchor, how its sentence's words score as first and last; and where it begins."""
        segments = [view.text.segment_of(anchor) for anchor in anchors]
        firsts, stops = view.tensor([s.start for s in segments]), view.tensor([s.stop for s in segments])
        words = firsts[:, None] + view.tensor(range(max(map(len, segments))))
        is_word, offsets = words < stops[:, None], words - view.tensor(anchors)[:, None]
        needed, rows = words[is_word].unique(return_inverse=True)
        pairs = self.pair(
            self.anchor(view.rows(anchors))[is_word.nonzero()[:, 0]]
            + self.word(view.vectors[needed - view.words.start])[rows]
            + self.offset(offsets[is_word].clamp(-MAX_OFFSET, MAX_OFFSET) + MAX_OFFSET)
        )
        padded = pairs.new_zeros(*words.shape, pairs.shape[1]).masked_scatter(is_word[..., None], pairs)
        scores = self.convolutions(padded.transpose(1, 2)).transpose(1, 2).float()
        allowed = torch.stack([offsets <= 0, (offsets >= 0) & is_word], dim=2)
        return scores.masked_fill(~allowed, NEVER), firsts


def _marginal(scores: Tensor, gold: Tensor) -> Tensor:
    """The negative log of the probability that each row gives to its gold columns together."""
    return scores.logsumexp(1) - scores.masked_fill(~gold, NEVER).logsumexp(1)
