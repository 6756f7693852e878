"""TOML files of settings, checked against a model, with errors that name the key and its line."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Strict,
    ValidationError,
    ValidationInfo,
)
from pydantic_core import ErrorDetails

from asrcoref.core.errors import AsrcorefError, InputError, StrPath
from asrcoref.files.plain import read_lines

FORMAT_VERSION = 1


class Section(BaseModel):
    """A table of a TOML file, or the same settings from a command or a call."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    @classmethod
    def given(cls, **options: Any) -> Self:
        """From the options of a command or a call, unchecked. One that is `None` takes its default."""
        return cls.model_construct(**{name: value for name, value in options.items() if value is not None})


def _path(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError("it must be a path, in quotes")
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / Path(value).expanduser()


def _existing(path: Path) -> Path:
    if not path.exists():
        raise ValueError(f"{path} does not exist. Paths start from this file's folder")
    return path


def _file(path: Path) -> Path:
    if not path.is_file():
        raise ValueError(f"{path} is a folder. Name a file")
    return path


def _folder(path: Path) -> Path:
    if path.exists() and not path.is_dir():
        raise ValueError(f"{path} is a file. Name a folder")
    return path


def _model(name: str, info: ValidationInfo) -> str:
    """A folder beside the file wins over a hub's model of the same name."""
    path = _path(name, info)
    is_path = name.startswith((".", "/", "~"))
    return str(_existing(path).absolute()) if is_path or path.is_dir() else name


AnyPath = Annotated[Path, BeforeValidator(_path)]
Folder = Annotated[AnyPath, AfterValidator(_folder)]
"""It need not exist yet."""
ExistingPath = Annotated[AnyPath, AfterValidator(_existing)]
File = Annotated[ExistingPath, AfterValidator(_file)]
_ONE_OR_A_LIST = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Files = Annotated[tuple[File, ...], Strict(False), _ONE_OR_A_LIST]
ExistingPaths = Annotated[tuple[ExistingPath, ...], Strict(False), _ONE_OR_A_LIST]
ModelName = Annotated[str, AfterValidator(_model)]
Device = Literal["auto", "cpu", "cuda"]

S = TypeVar("S", bound=Section)


def read_settings(path: StrPath, model: type[S]) -> S:
    lines = [line for _, line in read_lines(path)]
    try:
        content = tomllib.loads("\n".join(lines))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r" \(at line (\d+), .*| \(at end.*", str(error))
        cause = str(error)[: place.start() if place else None]
        remedy = "Put text in straight quotes, and a path with backslashes in single ones"
        line = int(place[1]) if place and place[1] else len(lines)
        raise InputError(path, f"not TOML ({cause}). {remedy}.", line) from None
    if (version := content.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        message = (
            f"format_version: {version!r} is not one of ours. Write {FORMAT_VERSION}, or upgrade asrcoref."
        )
        raise InputError(path, message, _line(lines, ["format_version"]))
    try:
        return model.model_validate(content, context={"folder": Path(path).parent})
    except ValidationError as error:
        # A misspelt key also makes the right one go missing, so it is named first.
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        message = " ".join(_explain(fault, model) for fault in faults)
        raise InputError(path, message, _line(lines, _keys(faults[0]))) from None


def check_options(model: type[S], options: Mapping[str, Any]) -> S:
    """The same checks, for settings that come from a command or a call."""
    try:
        return model.model_validate(
            {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in options.items()}
        )
    except ValidationError as error:
        raise AsrcorefError(" ".join(_explain(fault, model) for fault in error.errors())) from None


def _keys(fault: ErrorDetails) -> list[str]:
    return [key for key in fault["loc"] if isinstance(key, str) and key != "[key]"]


def _explain(fault: ErrorDetails, model: type[Section]) -> str:
    keys = _keys(fault)
    if fault["type"] == "extra_forbidden":
        known = list(_known_keys(model))
        siblings = [
            key[-1] for key in known if len(key) == len(keys) and key[:2][:-1] == tuple(keys[:2][:-1])
        ]
        elsewhere = [".".join(key) for key in known if key[-1] == keys[-1]]
        guess = elsewhere or get_close_matches(keys[-1], siblings, 1)
        remedy = f"Did you mean {guess[0]}?" if guess else f"The keys here are {', '.join(siblings)}."
        return f"{'.'.join(keys)}: no such key. {remedy}"
    if fault["type"] == "missing":
        cause = "it is missing. Add it"
    elif fault["type"] == "value_error":
        cause = str(fault["ctx"]["error"])
    elif fault["type"] in ("model_type", "dict_type"):
        cause = f"it must be a table, such as [{'.'.join(keys)}]"
    else:
        cause = f"{re.sub('^(Input|String)', 'it', fault['msg'])}, and is {fault['input']!r}"
    return f"{'.'.join(keys)}: {cause}." if keys else f"{cause}."


def _known_keys(kind: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if isinstance(kind, type) and issubclass(kind, Section):
        for name, field in kind.model_fields.items():
            yield (*above, name)
            yield from _known_keys(field.annotation, (*above, name))
    for inner in get_args(kind):
        yield from _known_keys(
            inner, (*above, "NAME") if getattr(kind, "__origin__", None) is dict else above
        )


def _line(lines: Sequence[str], keys: Sequence[str]) -> int | None:
    """The line that names the most of a dotted key. tomllib keeps no positions."""
    table: list[str] = []
    best, depth = None, 0
    for number, line in enumerate(lines, 1):
        if header := re.match(r"\s*\[+\s*([\w.-]+)", line):
            named = table = header[1].split(".")
        elif key := re.match(r"\s*([\w.-]+)\s*=", line):
            named = table + key[1].split(".")
        else:
            continue
        if len(named) > depth and named == list(keys[: len(named)]):
            best, depth = number, len(named)
    return best
