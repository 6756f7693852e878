"""What CorPipe and WL-Coref share: a document is read window by window, with a memory of its last words.

So time is linear in the length, memory is bounded, and an antecedent may lie outside its window.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from asrcoref.resolvers.encoder import Encoder
from asrcoref.resolvers.examples import Example, WordSpan
from asrcoref.resolvers.settings import TrainingSettings
from asrcoref.resolvers.windows import SubwordText, Window

DISTANCES = 14
NEVER = -1e9
"""The score of what cannot be chosen. Scores are in single precision, whatever the encoder's."""


@dataclass(frozen=True)
class View:
    """The vectors of `words`: a window's `own`, after those that are remembered."""

    text: SubwordText
    words: range
    own: range
    vectors: Tensor

    def rows(self, words: Sequence[int]) -> Tensor:
        return self.vectors[self.tensor(words) - self.words.start]

    def tensor(self, numbers: Sequence[int]) -> Tensor:
        return torch.tensor(list(numbers), dtype=torch.long, device=self.vectors.device)


Memories = dict[SubwordText, View]
Found = dict[WordSpan, float]
"""Predicted mentions, each with its confidence."""


class Network(nn.Module):
    def __init__(self, encoder: Encoder, settings: TrainingSettings, design: int) -> None:
        super().__init__()
        self.encoder, self.settings, self.design = encoder, settings, design
        self.standardise = Standardiser(encoder.width) if design > 1 else nn.Identity()
        # For text with no trees, where `move-heads` cannot help.
        self.headedness = nn.Linear(encoder.width, 1)

    def same_words(self, view: View, words: Sequence[int], own: int) -> Tensor:
        """For each of the last `own` words, which of them all are the same word."""
        stems = view.tensor([view.text.stems[word] for word in words])
        return (stems[-own:, None] == stems) & self.settings.same_word

    def word_vectors(self, subwords: Tensor, places: Sequence[range]) -> Tensor:
        raise NotImplementedError

    def view_loss(self, view: View) -> Tensor:
        raise NotImplementedError

    def decode(self, views: Iterator[View]) -> Found:
        raise NotImplementedError

    def text(self, example: Example) -> SubwordText:
        subwords = self.encoder.subwords([example.forms[s.start : s.stop] for s in example.sentences])
        return SubwordText(example, subwords, self.encoder.separator, self.encoder.room(self.settings.window))

    def measure(self, windows: Sequence[Window]) -> None:
        """Before training, see how the encoder's vectors are spread."""
        self.eval()
        with torch.no_grad():
            vectors = [self.encoder([window.text.tokens(window.seen)[0]])[0] for window in windows]
        self.standardise.fit(torch.cat(vectors))

    def loss(self, windows: Sequence[Window], memories: Memories) -> Tensor:
        """Each document's windows must come in their order, over the calls that share `memories`."""
        losses = (
            len(v.own) * (self.view_loss(v) + self._head_loss(v)) for v in self._views(windows, memories)
        )
        return sum(losses) / sum(len(window.own) for window in windows)

    def resolve(self, example: Example) -> Found:
        memories: Memories = {}
        windows = self.text(example).windows(with_context=True)
        return self.decode(view for window in windows for view in self._views([window], memories))

    def _views(self, windows: Sequence[Window], memories: Memories) -> Iterator[View]:
        tokens = [window.text.tokens(window.seen) for window in windows]
        for window, (_, places), subwords in zip(
            windows, tokens, self.encoder([t for t, _ in tokens]), strict=True
        ):
            text, vectors = window.text, self.word_vectors(self.standardise(subwords), places).float()
            first = text.segment_of(
                max(min(window.own.start - self.settings.horizon, window.seen.start), 0)
            ).start
            if before := memories.pop(text, None):
                first = max(first, before.words.start)
                kept = before.vectors[first - before.words.start : window.seen.start - before.words.start]
                vectors = torch.cat([kept, vectors])
            words = range(first, window.own.stop)
            if window.own.stop < len(text.subwords):
                memories[text] = View(text, words, window.own, vectors.detach())
            yield View(text, words, window.own, vectors)

    def _head_scores(self, view: View, spans: Sequence[tuple[int, int]]) -> Tensor:
        bounds = view.tensor([bound for span in spans for bound in span]).view(-1, 2, 1)
        words = view.tensor(view.words)
        scores = self.headedness(view.vectors).float().T
        return torch.where((bounds[:, 0] <= words) & (words <= bounds[:, 1]), scores, NEVER)

    def heads(self, view: View, spans: Sequence[tuple[int, int]]) -> list[int]:
        heads: list[int] = (self._head_scores(view, spans).argmax(1) + view.words.start).tolist()
        return heads

    def _head_loss(self, view: View) -> Tensor:
        spans = view.text.spans_in(view.own)
        scores = self._head_scores(view, [(span.first, span.last) for span in spans])
        heads = view.tensor([span.head - view.words.start for span in spans])
        return functional.cross_entropy(scores, heads, reduction="sum") / len(view.own)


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

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weights = nn.Linear(width, DISTANCES + 1)

    def forward(self, anaphors: Tensor, buckets: Tensor, is_same: Tensor) -> Tensor:
        weights = self.weights(anaphors).float()
        return weights.gather(1, buckets) + weights[:, DISTANCES:] * (is_same & (buckets > 0))


def distance_buckets(distances: Tensor) -> Tensor:
    """0 to 4 as they are, and then one for each power of two."""
    distances = distances.clamp(min=0)
    return torch.where(
        distances < 5, distances, (distances.clamp(min=1).log2().long() + 3).clamp(max=DISTANCES - 1)
    )


def marginal_loss(scores: Tensor, gold: Tensor) -> Tensor:
    """The negative log of the probability that each row gives to its gold columns together."""
    return scores.logsumexp(1) - scores.masked_fill(~gold, NEVER).logsumexp(1)


def feed_forward(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))
