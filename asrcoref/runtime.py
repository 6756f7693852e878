"""Where models run, and on what terms."""

import os
import re

from asrcoref.errors import AsrcorefError


def disable_telemetry() -> None:
    """Call before importing a model library: interviews are personal data."""
    os.environ.update(PYANNOTE_METRICS_ENABLED="0", ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


def choose_threads(threads: int | None) -> int:
    """Never more threads than this process has cores, which would slow it tenfold."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(threads or cores, cores)


def choose_device(device: str) -> str:
    """`cpu` or `cuda:N`, from `auto`, `cpu`, `cuda` or `cuda:N`."""
    if not (match := re.fullmatch(r"auto|cpu|cuda(?::(\d+))?", device)):
        raise AsrcorefError(f"'{device}' is not a device. Give auto, cpu, cuda or cuda:N.")
    if device == "cpu":
        return device
    import torch

    index, count = int(match[1] or 0), torch.cuda.device_count()
    if index >= count and device != "auto":
        raise AsrcorefError(
            f"there is no device '{device}': this machine shows {count} GPUs. Try --device cpu."
        )
    return f"cuda:{index}" if count else "cpu"
