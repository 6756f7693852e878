"""What this machine has, and lacks, for running models. Nothing is downloaded or changed."""

import os
import platform
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path

from asrcoref.core.defaults import DEFAULT_LANGUAGE
from asrcoref.core.errors import AsrcorefError, first_line, has_extra
from asrcoref.core.version import __version__
from asrcoref.corpus.syntax.parser import DEFAULT_MODEL, stanza_downloads
from asrcoref.pipeline.recipe.download import ModelStatus
from asrcoref.runtime.cores import choose_threads
from asrcoref.runtime.devices import count_gpus, disable_telemetry, gpu_fault, why_torch_sees_no_gpu
from asrcoref.runtime.downloads import Download, cache_folder, hub_cache, size_of
from asrcoref.speech.recogniser import default_precision
from asrcoref.speech.settings import TranscribeSettings
from asrcoref.speech.stage import whisper_downloads

_EXTRAS = ("predict", "asr", "syntax", "train", "plot", "cluster")
_PACKAGES = (
    "torch torchaudio whisperx faster-whisper ctranslate2 pyannote-audio av nltk stanza transformers "
    "huggingface-hub peft distributed".split()
)


@dataclass(frozen=True)
class DeviceStatus:
    device: str
    description: str
    fault: str = ""


@dataclass(frozen=True)
class CacheStatus:
    holds: str
    variable: str
    path: str
    bytes: int


@dataclass
class Checkup:
    asrcoref: str
    python: str
    platform: str
    extras: dict[str, bool]
    packages: dict[str, str | None]
    devices: list[DeviceStatus] = field(default_factory=list)
    caches: list[CacheStatus] = field(default_factory=list)
    models: list[ModelStatus] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def check_up(needs: Callable[[], list[Download]] | None) -> Checkup:
    """`needs` gives a recipe's models. Without one, they are the default ones for French."""
    disable_telemetry()
    checkup = Checkup(
        __version__,
        platform.python_version(),
        platform.platform(),
        {extra: has_extra(extra) for extra in _EXTRAS},
        {package: _version(package) for package in _PACKAGES},
    )
    if not needs and (lacking := [extra for extra, has in checkup.extras.items() if not has]):
        checkup.problems.append(
            f"For the missing extras, run `pip install '.[{','.join(lacking)}]'` in a clone."
        )

    def attempt(check: Callable[[], None]) -> None:
        """A broken install is what this is run to find, so nothing may stop the other checks."""
        try:
            check()
        except AsrcorefError as error:
            checkup.problems.append(str(error))
        except Exception as error:
            checkup.problems.append(f"A library does not work ({first_line(error)}). Install it again.")

    attempt(lambda: checkup.devices.extend(_devices()))
    attempt(lambda: checkup.caches.extend(_caches()))
    attempt(lambda: checkup.models.extend(map(_status, (needs or _default_downloads)())))
    checkup.problems += (own.fault for own in checkup.devices if own.fault)
    if missing := [model.name for model in checkup.models if model.status == "missing"]:
        checkup.problems.append(
            f"Not downloaded yet: {', '.join(missing)}. With a network, run `asrcoref download RECIPE.toml`."
        )
    return checkup


def _version(package: str) -> str | None:
    with suppress(PackageNotFoundError):
        return version(package)
    return None


def _status(needed: Download) -> ModelStatus:
    return ModelStatus(
        needed.what, needed.name, "in the cache" if needed.is_there() else "missing", needed.note
    )


def _default_downloads() -> list[Download]:
    whisper = (
        whisper_downloads(TranscribeSettings(), DEFAULT_LANGUAGE, lambda _: None) if has_extra("asr") else []
    )
    return whisper + (stanza_downloads(DEFAULT_MODEL, DEFAULT_LANGUAGE) if has_extra("syntax") else [])


def _devices() -> Iterator[DeviceStatus]:
    yield DeviceStatus("cpu", f"{choose_threads(None)} cores")
    if not find_spec("torch"):
        return
    if cause := why_torch_sees_no_gpu():
        yield DeviceStatus("cuda", "", cause)
    yield from map(_gpu, range(count_gpus()))


def _gpu(index: int) -> DeviceStatus:
    import torch

    device = f"cuda:{index}"
    if fault := gpu_fault(index):
        return DeviceStatus(device, "", fault)
    card = torch.cuda.get_device_properties(index)
    description = f"{card.name}, {card.total_memory / 1e9:.0f} GB, capability {card.major}.{card.minor}"
    try:
        precision = f", Whisper in {default_precision(device)}" if has_extra("asr") else ""
    except (RuntimeError, ValueError) as error:
        fault = f"CTranslate2, which runs Whisper, cannot use {device} ({first_line(error)})."
        return DeviceStatus(device, description, fault)
    return DeviceStatus(device, description + precision)


def _caches() -> Iterator[CacheStatus]:
    def status(holds: str, variable: str, folder: Path) -> CacheStatus:
        return CacheStatus(holds, variable, os.fspath(folder), size_of(folder))

    if find_spec("huggingface_hub"):
        yield status("Models from the hub", "HF_HOME", hub_cache())
    if has_extra("predict"):
        yield status("Converted models", "ASRCOREF_CACHE", cache_folder())
    if has_extra("asr"):
        import torch

        yield status("WhisperX's aligner", "TORCH_HOME", Path(torch.hub.get_dir(), "checkpoints"))
    if has_extra("syntax"):
        from stanza.resources.common import DEFAULT_MODEL_DIR

        yield status("Stanza's models", "STANZA_RESOURCES_DIR", Path(DEFAULT_MODEL_DIR))
