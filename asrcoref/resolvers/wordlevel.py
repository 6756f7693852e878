"""WL-Coref (Dobrovolskii 2021; D'Oosterlinck et al. 2023; Liu et al. 2024): link words, then find spans."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from asrcoref.resolvers.encoder import Encoder
from asrcoref.resolvers.examples import WordSpan
from asrcoref.resolvers.network import (
    DISTANCES,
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
    def __init__(self, encoder: Encoder, settings: TrainingSettings, design: int) -> None:
        super().__init__(encoder, settings, design)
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
        self.speakers = SameSpeaker(width, hidden) if settings.same_speaker and design > 1 else None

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
        rough = rough + self.prior(own, buckets, is_same)
        if self.speakers:
            relations = self.speakers.relations(view)
            rough = rough + self.speakers.rough(own, relations)
        rough = rough.masked_fill(distances <= 0, NEVER)
        kept, candidates = rough.topk(min(self.settings.antecedents, len(words)), dim=1)
        pairs = (
            self.anaphor(own)[:, None]
            + functional.embedding(candidates, self.antecedent(words))
            + self.product(own[:, None] * functional.embedding(candidates, words))
            + functional.embedding(
                buckets.gather(1, candidates), self.distance(view.tensor(range(DISTANCES)))
            )
        )
        if self.speakers:
            pairs = pairs + self.speakers.fine(relations.gather(1, candidates))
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
        loss = marginal_loss(scores, gold).mean()
        loss += (
            functional.binary_cross_entropy_with_logits(
                scores[:, START:].clamp(-50, 50), gold[:, START:].float()
            )
            / 2
        )
        # Without this, an antecedent teaches nothing until chance has put it among the candidates.
        anaphors = corefers.any(1)
        loss += marginal_loss(rough[anaphors], corefers[anaphors]).sum() / len(view.own)
        if spans := [span for anchor, span in anchored.items() if anchor in view.own]:
            bounds, firsts = self.spans(view, [span.anchor or 0 for span in spans])
            wanted = view.tensor([bound for span in spans for bound in (span.first, span.last)]).view(-1, 2)
            loss += functional.cross_entropy(bounds, wanted - firsts[:, None])
        return loss

    def decode(self, views: Iterator[View]) -> Found:
        entities: dict[int, int] = {}
        found: Found = {}
        for view in views:
            scores, candidates, _ = self._links(view)
            new: dict[int, float] = {}
            rows = zip(
                view.own, scores.softmax(1).tolist(), (candidates + view.words.start).tolist(), strict=True
            )
            for (word, row, earlier), choice in zip(rows, scores.argmax(1).tolist(), strict=True):
                if choice == NOTHING:
                    continue
                # Training rewards the sum over the right antecedents, so that is an entity's probability.
                choices = [word, *earlier]
                sums: defaultdict[int, float] = defaultdict(float)
                for other, probability in zip(choices, row[START:], strict=True):
                    sums[entities.get(other, other)] += probability
                antecedent = choices[choice - START]
                entity = entities.get(antecedent, antecedent)
                # A word that chose nothing is a mention after all if a later one links to it.
                new |= {anchor: sums[entity] for anchor in {antecedent, word} if anchor not in entities}
                entities[word] = entities[antecedent] = entity
            if new:
                scores, firsts = self.spans(view, list(new))
                bounds = [(first, last) for first, last in (scores.argmax(1) + firsts[:, None]).tolist()]
                sure = scores.softmax(1).amax(1).prod(1).tolist()
                for anchor, own, head, spanned in zip(
                    new, bounds, self.heads(view, bounds), sure, strict=True
                ):
                    found[WordSpan(*own, head, entities[anchor], anchor)] = min(new[anchor] * spanned, 1.0)
        return found


class SameSpeaker(nn.Module):
    """Whether two words have one speaker, as each anaphor weighs it: `I` and `you` ask opposite things.

    Where either speaker is unknown it adds nothing, and so it does if training never showed a speaker.
    """

    UNKNOWN, SAME, OTHER = 0, 1, 2
    HIDDEN_SHARE = 0.3
    """The share of training windows whose speakers are hidden, so that the model can do without."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.weights = nn.Linear(width, 2)
        self.fine = nn.Embedding(3, hidden, padding_idx=self.UNKNOWN)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def relations(self, view: View) -> Tensor:
        """Of each of the view's own words to every word."""
        speakers = view.tensor(view.text.speakers[view.words.start : view.words.stop])
        if self.training and torch.rand(()) < self.HIDDEN_SHARE:
            speakers = torch.zeros_like(speakers)
        own = speakers[-len(view.own) :, None]
        return torch.where(
            own * speakers == 0, self.UNKNOWN, torch.where(own == speakers, self.SAME, self.OTHER)
        )

    def rough(self, anaphors: Tensor, relations: Tensor) -> Tensor:
        return functional.pad(self.weights(anaphors).float(), (1, 0)).gather(1, relations)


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
