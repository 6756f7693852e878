"""From a size, a folder or a Hugging Face name to a CTranslate2 folder, which both back ends load."""

import hashlib
import json
import logging
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from asrcoref.errors import ModelError, first_line
from asrcoref.formats.files import file_digest

log = logging.getLogger(__name__)

_SMALL_FILES = ["*.json", "*.txt"]
_CONVERTED = "model.bin"
# In order of preference, so that a repository's other copies of its weights are not downloaded.
_WEIGHTS = (_CONVERTED, "model*.safetensors", "pytorch_model*.bin")


class Model(NamedTuple):
    folder: Path
    revision: str
    """The hub's commit, or a digest of a local model's files."""


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("ASRCOREF_CACHE") or user_cache_path("asrcoref"))


def resolve_model(name: str, compute_type: str, revision: str | None) -> Model:
    """`revision` is the `folder_digest` of a local model, or a hub's commit, tag or branch."""
    with _explained(name):
        model = Model(Path(name), revision) if revision and Path(name).is_dir() else download(name, revision)
        if (model.folder / _CONVERTED).is_file():
            return model
        return Model(_converted(*model, compute_type), model.revision)


def download(name: str, revision: str | None) -> Model:
    with _explained(name):
        folder = _download(name, revision)
        return Model(folder, folder.name)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(
            f"the Whisper model '{name}' could not be fetched or converted ({first_line(error)}). "
            "Check the name and the network, or give --model a folder."
        ) from error


def model_files(folder: Path) -> list[Path]:
    if not (folder / "config.json").is_file():
        raise ModelError(f"{folder}: not a Whisper model, for it has no config.json. Check the path.")
    return sorted(file for pattern in (*_SMALL_FILES, *_WEIGHTS) for file in folder.glob(pattern))


def folder_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for file in model_files(folder):
        digest.update(bytes.fromhex(file_digest(file)))
    return digest.hexdigest()[:40]


def _download(name: str, revision: str | None) -> Path:
    from faster_whisper.utils import available_models, disabled_tqdm, download_model
    from huggingface_hub import snapshot_download

    if name in available_models():
        return Path(download_model(name, revision=revision))
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
        raise ModelError(
            f"'{name}' is not a folder, a Hugging Face name such as openai/whisper-base, "
            f"or a size ({', '.join(available_models())})."
        )
    for weights in _WEIGHTS:
        folder = Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=[*_SMALL_FILES, weights],
                ignore_patterns=["*fp32*", "*/*"],
                tqdm_class=disabled_tqdm,
            )
        )
        if any(folder.glob(weights)):
            return folder
    raise ModelError(f"'{name}' has no Whisper weights. Give a Transformers or CTranslate2 checkpoint.")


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
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer

    if (kind := json.loads((source / "config.json").read_bytes()).get("model_type")) != "whisper":
        raise ModelError(f"the model is of the type '{kind}'. Give --model a Whisper checkpoint.")
    TransformersConverter(str(source), copy_files=["preprocessor_config.json"]).convert(
        str(target), quantization=compute_type
    )
    # Many fine-tuned checkpoints lack tokenizer.json, and faster-whisper would take another model's.
    AutoTokenizer.from_pretrained(source).backend_tokenizer.save(str(target / "tokenizer.json"))
