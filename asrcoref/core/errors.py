"""What can go wrong, in the words that a user reads."""

import re
from dataclasses import dataclass
from importlib.util import find_spec
from os import PathLike
from typing import Literal

StrPath = str | PathLike[str]


class AsrcorefError(Exception):
    """A failure that the user can mend. The message says what happened and what to do."""


class InputError(AsrcorefError):
    """A file that cannot be used as it is."""

    def __init__(self, path: StrPath, message: str, line: int | None = None) -> None:
        super().__init__(path, message, line)
        self.path, self.message, self.line = path, message, line

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"


class ArgumentError(AsrcorefError, TypeError):
    """A function was given the wrong kind of thing."""

    @classmethod
    def expected(cls, what: str, given: object) -> "ArgumentError":
        hint = " Give its `.document`." if type(given).__name__ == "Projection" else ""
        return cls(f"expected {what}, and got {type(given).__name__}.{hint}")


class MismatchError(AsrcorefError):
    """A document that is not in the transcript that it was paired with, or a response with another text."""


class ModelError(AsrcorefError):
    """A model that could not be fetched or loaded."""


class MissingExtraError(AsrcorefError):
    """A stage whose optional dependencies are not installed."""


@dataclass(frozen=True, slots=True, order=True)
class Problem:
    """One fault in a CorefUD file."""

    line: int
    code: str
    message: str
    severity: Literal["error", "warning"] = "error"
    file: str = ""

    def __str__(self) -> str:
        warning = "warning: " if self.severity == "warning" else ""
        return f"{self.file}:{self.line}: {self.code}: {warning}{self.message}"


_EXTRAS = {
    "asr": ("whisperx", "faster_whisper", "transformers"),
    "syntax": ("stanza",),
    "predict": ("onnx", "onnxruntime", "safetensors", "tokenizers", "faster_whisper"),
    "train": ("torch", "transformers", "safetensors", "onnx"),
    "plot": ("matplotlib",),
    "cluster": ("distributed", "dask_jobqueue"),
}


def has_extra(extra: str) -> bool:
    return all(find_spec(module) for module in _EXTRAS[extra])


def require_extra(extra: str, stage: str) -> None:
    if not has_extra(extra):
        raise MissingExtraError(
            f"{stage} needs the '{extra}' extra. In a clone of asrcoref, run "
            f"`uv sync --extra {extra}` or `pip install '.[{extra}]'` to install asrcoref[{extra}]."
        )


def first_line(error: BaseException) -> str:
    """Shorten a library's exception to something that fits in one of our messages."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300]


def printable(text: str) -> str:
    """Users' text must not drive a terminal, start a line of its own, or break a table's row."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda match: ascii(match[0])[1:-1], text)
