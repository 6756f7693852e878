"""Where models run, and on what terms."""

import gc
import getpass
import logging
import os
import re
import shutil
import sys
import tempfile
import warnings
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from asrcoref.core.errors import AsrcorefError, ModelError, first_line
from asrcoref.runtime.cores import choose_threads

log = logging.getLogger(__name__)

# NVIDIA's on Linux, on its small boards, in WSL and on Windows; and AMD's.
_DRIVERS = (
    "/dev/nvidiactl",
    "/dev/nvmap",
    "/dev/dxg",
    os.path.expandvars("%SystemRoot%/System32/nvcuda.dll"),
    "/dev/kfd",
)
_claims: dict[str, object] = {}


def disable_telemetry() -> None:
    """Call before importing a model library: interviews are personal data."""
    os.environ.update(PYANNOTE_METRICS_ENABLED="0", ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


def choose_device(device: str) -> str:
    """`cpu` or `cuda:N`, from `auto`, `cpu`, `cuda` or `cuda:N`. `auto` takes the first GPU that works."""
    if not (match := re.fullmatch(r"auto|cpu|cuda(?::(\d+))?", device)):
        raise AsrcorefError(f"'{device}' is not a device. Give auto, cpu, cuda or cuda:N.")
    if device == "cpu":
        return device
    count = count_gpus()
    if device == "auto":
        working = next((index for index in range(count) if not gpu_fault(index)), None)
        return _cpu_instead() if working is None else f"cuda:{working}"
    if (index := int(match[1] or 0)) >= count:
        cause = why_torch_sees_no_gpu() or f"this machine shows {count} GPUs."
        raise AsrcorefError(f"there is no device '{device}': {cause} Try --device cpu.")
    if fault := gpu_fault(index):
        raise ModelError(f"{fault} Or give --device cpu.")
    return f"cuda:{index}"


@cache
def gpu_fault(index: int) -> str:
    """Why torch cannot compute on a GPU, if it cannot. It also counts the cards that it has no code for."""
    import torch

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ones = torch.ones(8, 8, device=f"cuda:{index}")
            # A kernel fails only when its result is asked for. The product also loads cuBLAS,
            # which CTranslate2 needs and does not bring.
            (ones @ ones).sum().item()
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
        remedy = (
            "Another program may be using it"
            if is_out_of_memory(error) or "busy" in str(error)
            else "Install a build of torch that suits the card and its driver"
        )
        return f"torch {torch.__version__} cannot use the GPU cuda:{index} ({first_line(error)}). {remedy}."
    return ""


def why_torch_sees_no_gpu() -> str:
    """Empty, unless the machine has NVIDIA's driver and torch was built without CUDA."""
    if not (shutil.which("nvidia-smi") and find_spec("torch")):
        return ""
    import torch

    if torch.backends.cuda.is_built():
        return ""
    return f"torch {torch.__version__} was built without CUDA. Install a CUDA build of torch."


@cache
def _cpu_instead() -> str:
    """It says why once, and nothing on a machine that has no GPU."""
    if causes := " ".join(map(gpu_fault, range(count_gpus()))) or why_torch_sees_no_gpu():
        log.warning("The CPU is used, which is much slower: %s", causes)
    return "cpu"


def is_out_of_memory(error: BaseException) -> bool:
    """CTranslate2 and cuBLAS raise a plain RuntimeError, so only its words tell."""
    return isinstance(error, MemoryError) or (
        isinstance(error, RuntimeError)
        and bool(re.search("out of memory|ALLOC_FAILED|can't allocate memory", str(error)))
    )


def free_memory() -> None:
    """Give back what torch holds in reserve on the GPU, which CTranslate2 cannot use."""
    gc.collect()
    # A run that has loaded no model must not wait for torch's import.
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()


def start_torch(device: str, threads: int | None) -> str:
    """Call before importing a resolver's network. It gives the device, as `choose_device` does."""
    disable_telemetry()
    import torch

    torch.set_num_threads(choose_threads(threads))
    return choose_device(device)


def count_gpus() -> int:
    """Those that torch sees. Its import takes seconds, which a machine with no GPU's driver is spared."""
    if not sys.modules.get("torch") and not (find_spec("torch") and any(map(os.path.exists, _DRIVERS))):
        return 0
    import torch

    count: int = torch.cuda.device_count()
    return count


def count_working_gpus() -> int:
    """It leaves this process with some memory on each."""
    return sum(not gpu_fault(index) for index in range(count_gpus()))


def claim_device(device: str) -> str:
    """For a worker: `cpu`, or a GPU that works and that no other worker on this machine has taken."""
    if device == "cpu":
        return device
    folder = Path(tempfile.gettempdir(), f"asrcoref-{getpass.getuser()}")
    names = {name: index for index in range(count_gpus()) if (name := _gpu_name(index))}
    # Only a card that is claimed is tried, for trying one takes some of its memory for good.
    while names:
        name = list(names)[claim(list(names), folder)]
        if not gpu_fault(index := names.pop(name)):
            return f"cuda:{index}"
        _claims.pop(name, None)
    if device == "auto":
        return _cpu_instead()
    cause = " ".join(map(gpu_fault, range(count_gpus()))) or why_torch_sees_no_gpu() or "It has no GPU."
    raise ModelError(f"the recipe asks for the device 'cuda', which a worker lacks. {cause} Or write 'auto'.")


def _gpu_name(index: int) -> str | None:
    """One that is the same in every process. A driver that is too old for torch gives none."""
    import torch

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return str(torch.cuda.get_device_properties(index).uuid)
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError):
        return None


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
