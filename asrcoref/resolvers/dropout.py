"""Dropout that is quick on a CPU, where drawing its random numbers took a tenth of a step."""

import torch
from torch import Tensor, nn


class ByteDropout(nn.Dropout):
    """It draws one random byte for each number, where torch draws eight."""

    def forward(self, vectors: Tensor) -> Tensor:
        if not (self.training and self.p and vectors.is_cpu):
            return super().forward(vectors)
        count, dropped = vectors.numel(), min(round(256 * self.p), 255)
        noise = torch.empty(count // 8 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.uint8)
        is_kept = noise[:count].view(vectors.shape) >= dropped
        # From bytes, the conversion is vectorised.
        return vectors * is_kept.view(torch.uint8).to(vectors.dtype).mul_(256 / (256 - dropped))


def quicken_dropout(network: nn.Module) -> None:
    for name, part in list(network.named_modules(remove_duplicate=False)):
        if isinstance(part, nn.Dropout):
            network.set_submodule(name, ByteDropout(part.p))
