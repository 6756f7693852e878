"""Fetch models into their libraries' caches. What is there already is used with no network."""

import json
import logging
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from rich.filesize import decimal

from asrcoref.core.errors import ModelError
from asrcoref.runtime.devices import disable_telemetry

log = logging.getLogger(__name__)

SMALL_FILES = ("*.json", "*.txt")
TORCH_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_TOKENISERS = ("tokenizer.json", "vocab.json", "vocab.txt", "*.model")
_IGNORED = ("*fp32*", "*/*")


@dataclass(frozen=True)
class Download:
    """Something that a run needs, and that does not come with the packages."""

    what: str
    name: str
    is_there: Callable[[], bool]
    """It uses no network."""
    fetch: Callable[[], Any]
    note: str = ""


def cache_folder() -> Path:
    """For the models that we convert."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("ASRCOREF_CACHE") or user_cache_path("asrcoref"))


def hub_cache() -> Path:
    disable_telemetry()
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def cache_of(name: str) -> Path:
    """The folder in which the hub's cache keeps a model, whether or not it is there."""
    return hub_cache() / f"models--{name.replace('/', '--')}"


def is_offline() -> bool:
    """The hub's switch also stands for torch and Stanza, which have none and would wait for minutes."""
    disable_telemetry()
    from huggingface_hub import constants

    return bool(constants.HF_HUB_OFFLINE)


def require_network(name: str) -> None:
    if is_offline():
        raise ModelError(f"{name} is not in the cache, and HF_HUB_OFFLINE is set")


@dataclass(frozen=True)
class HubModel:
    """A repository of the Hugging Face hub, less its other copies of the weights."""

    name: str
    revision: str | None = None
    weights: Sequence[str] = TORCH_WEIGHTS
    """In order of preference."""
    hears_audio: bool = False
    """Then Transformers' weights are of no use without the settings of their feature extractor."""

    def cached(self) -> Path | None:
        """Its folder, unless a file is lacking, as after a download that was stopped."""
        cache = hub_cache()
        from huggingface_hub import snapshot_download

        try:
            folder = Path(
                snapshot_download(self.name, revision=self.revision, cache_dir=cache, local_files_only=True)
            )
            return folder if self._is_whole(folder) else None
        except (OSError, ValueError, KeyError):
            return None

    def _is_whole(self, folder: Path) -> bool:
        if not any(any(folder.glob(name)) for name in _TOKENISERS):
            return False
        for pattern in self.weights:
            index = folder / f"{pattern.replace('*', '')}.index.json"
            parts = json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else ()
            extractor = ["preprocessor_config.json"] * (self.hears_audio and pattern in TORCH_WEIGHTS)
            needed = ("config.json", *extractor, *parts)
            if any(folder.glob(pattern)) and all((folder / name).is_file() for name in needed):
                return True
        return False

    def is_cached(self) -> bool:
        return bool(self.cached())

    def fetch(self) -> Path:
        """The hub is asked only for what the cache lacks, or for where a named branch now stands."""
        cached = self.cached()
        if cached and self.revision in (None, cached.name):
            return cached
        try:
            return self._from_hub()
        except (OSError, ModelError):
            if not cached:
                raise
            return cached

    def _from_hub(self) -> Path:
        from huggingface_hub import get_hf_file_metadata, hf_hub_url, model_info, snapshot_download

        require_network(self.name)
        known = model_info(self.name, revision=self.revision, timeout=60)
        names = [file.rfilename for file in known.siblings or ()]
        names = [name for name in names if not any(fnmatch(name, pattern) for pattern in _IGNORED)]
        choices = ([name for name in names if fnmatch(name, pattern)] for pattern in self.weights)
        if not (weights := next(filter(None, choices), None)):
            raise ModelError(
                f"it has no weights that can be used, such as {self.weights[0].replace('*', '')}"
            )
        if (cached := self.cached()) and cached.name == known.sha:
            return cached
        urls = (hf_hub_url(self.name, name, revision=known.sha) for name in weights)
        size = sum(get_hf_file_metadata(url).size or 0 for url in urls)
        cache = hub_cache()
        log.info("Downloading %s, %s, into %s.", self.name, decimal(size), cache)
        # The weights come last, so that a folder that has them has the rest.
        for patterns in ([*SMALL_FILES, "*.model"], weights):
            folder = snapshot_download(
                self.name,
                revision=self.revision,
                cache_dir=cache,
                allow_patterns=patterns,
                ignore_patterns=list(_IGNORED),
            )
        return Path(folder)


def size_of(folder: Path) -> int:
    """In bytes. Files may come and go meanwhile."""
    size = 0
    for file in folder.rglob("*"):
        with suppress(OSError):
            size += file.stat().st_size if file.is_file() and not file.is_symlink() else 0
    return size
