"""Mixed precision: matrices are multiplied in 16 bits, where the hardware is faster at that."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import torch
from torch import nn


def short_type(device: str, *, on_cpu: bool) -> torch.dtype | None:
    """A GPU always has one. A CPU without instructions for bfloat16 would be many times slower with it."""
    if device.startswith("cuda"):
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    is_native = torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if on_cpu and is_native else None


def mixed_precision(device: str, dtype: torch.dtype | None = None) -> AbstractContextManager[Any]:
    dtype = dtype or short_type(device, on_cpu=False)
    context: AbstractContextManager[Any] = torch.autocast(
        device.partition(":")[0], dtype or torch.bfloat16, enabled=dtype is not None
    )
    return context


@contextmanager
def predicting(device: str, dtype: torch.dtype | None = None) -> Iterator[None]:
    with torch.inference_mode(), mixed_precision(device, dtype):
        yield


def shorten_frozen(network: nn.Module, dtype: torch.dtype | None) -> None:
    """Convert the matrices that do not learn once, where `mixed_precision` would at every use."""
    for part in network.modules():
        if dtype and isinstance(part, nn.Linear) and not part.weight.requires_grad:
            part.to(dtype)
