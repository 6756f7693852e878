"""From a size, a folder or a Hugging Face name to a CTranslate2 folder, which both back ends load."""

import hashlib
import json
import logging
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from asrcoref.core.errors import ModelError, first_line, require_extra
from asrcoref.files.plain import file_digest
from asrcoref.runtime.devices import disable_telemetry
from asrcoref.runtime.downloads import SMALL_FILES, TORCH_WEIGHTS, HubModel, cache_folder

log = logging.getLogger(__name__)

_CONVERTED = "model.bin"
# In order of preference, so that a repository's other copies of its weights are not downloaded.
_WEIGHTS = (_CONVERTED, *TORCH_WEIGHTS)


class WhisperFiles(NamedTuple):
    folder: Path
    revision: str
    """The hub's commit, or a digest of a local model's files."""


def resolve_model(name: str, compute_type: str, revision: str | None) -> WhisperFiles:
    """`revision` is the `folder_digest` of a local model, or a hub's commit, tag or branch."""
    model = (
        WhisperFiles(Path(name), revision) if revision and Path(name).is_dir() else download(name, revision)
    )
    if (model.folder / _CONVERTED).is_file():
        return model
    with _explained(name, "converted", f"Check the model, and that there is room in {cache_folder()}"):
        return WhisperFiles(_converted(*model, compute_type), model.revision)


def download(name: str, revision: str | None) -> WhisperFiles:
    model = on_hub(name, revision)
    remedy = "Check the name and the network, run `asrcoref download` where there is one, or give a folder"
    with _explained(name, "fetched", remedy):
        folder = model.fetch()
    return WhisperFiles(folder, folder.name)


@contextmanager
def _explained(name: str, what: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ModelError(
            f"the Whisper model '{name}' could not be {what} ({first_line(error)}). {remedy}."
        ) from error


def model_files(folder: Path) -> list[Path]:
    if not (folder / "config.json").is_file():
        raise ModelError(f"{folder}: not a Whisper model, for it has no config.json. Check the path.")
    return sorted(file for pattern in (*SMALL_FILES, *_WEIGHTS) for file in folder.glob(pattern))


def folder_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for file in model_files(folder):
        digest.update(bytes.fromhex(file_digest(file)))
    return digest.hexdigest()[:40]


def on_hub(name: str, revision: str | None) -> HubModel:
    disable_telemetry()
    from faster_whisper.utils import _MODELS

    if name not in _MODELS and not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
        raise ModelError(
            f"'{name}' is not a folder, a Hugging Face name such as openai/whisper-base, "
            f"or a size ({', '.join(_MODELS)})."
        )
    return HubModel(_MODELS.get(name, name), revision, _WEIGHTS, hears_audio=True)


def _converted(source: Path, revision: str, compute_type: str) -> Path:
    from filelock import FileLock

    target = cache_folder() / "whisper" / f"{revision}-{compute_type}"
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.is_dir():
            log.info("Converting the model for CTranslate2. This is done once.")
            with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
                _convert(source, Path(scratch, "model"), compute_type)
                Path(scratch, "model").rename(target)
    return target


def _convert(source: Path, target: Path, compute_type: str) -> None:
    require_extra("asr", "Converting it")
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer

    if (kind := json.loads((source / "config.json").read_bytes()).get("model_type")) != "whisper":
        raise ModelError(f"it is of the type '{kind}', not a Whisper checkpoint")
    TransformersConverter(str(source), copy_files=["preprocessor_config.json"]).convert(
        str(target), quantization=compute_type
    )
    # Many fine-tuned checkpoints lack tokenizer.json, and faster-whisper would take another model's.
    AutoTokenizer.from_pretrained(source).backend_tokenizer.save(str(target / "tokenizer.json"))
