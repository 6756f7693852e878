"""Where models run, and on what terms."""

import getpass
import logging
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from asrcoref.cores import choose_threads
from asrcoref.errors import AsrcorefError, ModelError

log = logging.getLogger(__name__)

_claims: dict[str, object] = {}


def disable_telemetry() -> None:
    """Call before importing a model library: interviews are personal data."""
    os.environ.update(PYANNOTE_METRICS_ENABLED="0", ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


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


def start_torch(device: str, threads: int | None) -> str:
    """Call before importing a resolver's network. It gives the device, as `choose_device` does."""
    disable_telemetry()
    import torch

    torch.set_num_threads(choose_threads(threads))
    return choose_device(device)


def count_gpus() -> int:
    import torch

    count: int = torch.cuda.device_count()
    return count


def claim_device(device: str) -> str:
    """For a worker: `cpu`, or a GPU that no other worker on this machine has taken."""
    if device == "cpu" or (device == "auto" and not count_gpus()):
        return "cpu"
    import torch

    if not (names := [str(torch.cuda.get_device_properties(index).uuid) for index in range(count_gpus())]):
        raise ModelError("the recipe asks for the device 'cuda', and a worker has no GPU. Write 'auto'.")
    return f"cuda:{claim(names, Path(tempfile.gettempdir(), f'asrcoref-{getpass.getuser()}'))}"


def claim(names: Sequence[str], folder: Path) -> int:
    """Which of them is this process's. It stays so until the process ends, however that happens."""
    from filelock import FileLock, Timeout

    folder.mkdir(exist_ok=True)
    for index, name in sorted(enumerate(names), key=lambda pair: pair[1] not in _claims):
        try:
            if name not in _claims:
                (lock := FileLock(folder / name, thread_local=False)).acquire(blocking=False)
                _claims[name] = lock
            return index
        except Timeout:
            continue
    log.warning("Every GPU has a worker already, so two share one. Start one worker for each GPU.")
    return os.getpid() % len(names)
