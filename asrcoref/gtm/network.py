"""Coref-MTL: a shared encoder, a tower that finds mentions, and a tower that links them."""

from collections.abc import Callable, Sequence
from math import gcd

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from asrcoref.gtm.examples import GtmExample, plain_spaces
from asrcoref.gtm.settings import GtmSettings
from asrcoref.gtm.windows import GtmWindow, window
from asrcoref.resolvers.encoder import Encoder

IDENTIFICATION, LINKING = "identification", "linking"
_HEADS = 16

FUSIONS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "product": torch.mul,
    "concatenation": lambda candidate, pronoun: torch.cat([candidate, pronoun], -1),
    "sum": torch.add,
    "difference": lambda candidate, pronoun: (candidate - pronoun) ** 2,
}


class Tower(nn.Module):
    """Its layers start as the identity, so that what the encoder knows is not lost under random weights."""

    def __init__(self, inputs: int, depth: int, settings: GtmSettings) -> None:
        super().__init__()
        self.width = width = settings.tower_width or inputs
        self.entrance = nn.Identity() if width == inputs else nn.Linear(inputs, width)
        self.layers = nn.ModuleList()
        for _ in range(depth):
            layer = nn.TransformerEncoderLayer(
                width, gcd(width, _HEADS), 2 * width, settings.dropout, batch_first=True, norm_first=True
            )
            layer.self_attn.dropout *= settings.attention_dropout
            for last in (layer.self_attn.out_proj, layer.linear2):
                nn.init.zeros_(last.weight)
                nn.init.zeros_(last.bias)
            self.layers.append(layer)
        self.norm = nn.LayerNorm(width)

    def forward(self, vectors: Tensor, is_padding: Tensor) -> Tensor:
        vectors = self.entrance(vectors)
        for layer in self.layers:
            vectors = layer(vectors, src_key_padding_mask=is_padding)
        normed: Tensor = self.norm(vectors)
        return normed


class CorefMtl(nn.Module):
    def __init__(self, encoder: Encoder, settings: GtmSettings) -> None:
        super().__init__()
        self.encoder, self.settings = encoder, settings
        self.linking = Tower(encoder.width, settings.linking_layers, settings)
        width = self.linking.width
        self.link = nn.Linear(width * (2 if settings.fusion == "concatenation" else 1), 2)
        # Made last, so that the ablations of one seed start from the same linking tower.
        if settings.multi_task:
            self.identification = Tower(encoder.width, settings.identification_layers, settings)
            self.identify = nn.Linear(width, 2)

    @property
    def tasks(self) -> tuple[str, ...]:
        return (IDENTIFICATION, LINKING) if self.settings.multi_task else (LINKING,)

    def windows(self, examples: Sequence[GtmExample]) -> list[GtmWindow]:
        room = self.encoder.tokeniser.room(self.settings.window)
        return [
            window(example, self.encoder.placed_subwords(plain_spaces(example.text)), room)
            for example in examples
        ]

    def losses(self, windows: Sequence[GtmWindow], answers: Sequence[Sequence[bool]]) -> dict[str, Tensor]:
        """The masks are the mention tower's target, and never its input."""
        vectors, is_padding, masks = self._encode(windows)
        scores = self._link(vectors, is_padding, masks)
        links = torch.tensor(answers, dtype=torch.long, device=scores.device)
        losses = {LINKING: cross_entropy(scores.flatten(0, 1), links.flatten())}
        if self.settings.multi_task:
            tags = self.identify(self.identification(vectors, is_padding))
            losses[IDENTIFICATION] = cross_entropy(tags[~is_padding], masks.any(1)[~is_padding].long())
        return losses

    def probabilities(
        self, windows: Sequence[GtmWindow], on_progress: Callable[[float], None] | None = None
    ) -> list[tuple[float, float]]:
        """Of A and of B, each on its own, so both may be low."""
        order = sorted(range(len(windows)), key=lambda index: len(windows[index].subwords))
        found: dict[int, list[float]] = {}
        for start in range(0, len(order), size := self.settings.batch_size):
            batch = order[start : start + size]
            scores = self._link(*self._encode([windows[index] for index in batch]))
            found.update(zip(batch, scores.float().softmax(-1)[..., 1].tolist(), strict=True))
            if on_progress:
                on_progress(len(found) / len(windows))
        return [(found[index][0], found[index][1]) for index in range(len(windows))]

    def _encode(self, windows: Sequence[GtmWindow]) -> tuple[Tensor, Tensor, Tensor]:
        vectors = nn.utils.rnn.pad_sequence(self.encoder([own.subwords for own in windows]), True)
        lengths = torch.tensor([len(own.subwords) for own in windows])
        masks = torch.zeros(len(windows), 3, vectors.shape[1])
        for mask, own in zip(masks, windows, strict=True):
            for row, positions in zip(mask, own.mentions, strict=True):
                row[positions] = 1
        is_padding = torch.arange(vectors.shape[1]) >= lengths[:, None]
        return vectors, is_padding.to(vectors.device), masks.to(vectors.device)

    def _link(self, vectors: Tensor, is_padding: Tensor, masks: Tensor) -> Tensor:
        means = masks / masks.sum(-1, keepdim=True) @ self.linking(vectors, is_padding)
        candidates = means[:, 1:]
        scores: Tensor = self.link(
            FUSIONS[self.settings.fusion](candidates, means[:, :1].expand_as(candidates))
        )
        return scores
