"""Settings from a TOML file, a command or a call, checked against a model, with errors in their words."""

import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    Strict,
    ValidationError,
    ValidationInfo,
)
from pydantic_core import ErrorDetails

from asrcoref.core.errors import ArgumentError, InputError, StrPath
from asrcoref.files.plain import read_lines

FORMAT_VERSION = 1


class Section(BaseModel):
    """A table of a TOML file, or the same settings from a command or a call."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    @classmethod
    def given(cls, **options: Any) -> Self:
        """From the keyword arguments of a call. One that is `None` takes its default."""
        return check_options(cls, options)


def is_from_file(info: ValidationInfo) -> bool:
    return "folder" in (info.context or {})


def spelt(name: str, info: ValidationInfo) -> str:
    """A setting's name as the user writes it: on the command line, it is a flag."""
    return str((info.context or {}).get("spell", str)(name))


def _path(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str | os.PathLike) or not value or "\0" in os.fspath(value):
        raise ValueError("it must be a path" + ", in quotes" * is_from_file(info))
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / Path(value).expanduser()


def _existing(path: Path, info: ValidationInfo) -> Path:
    if not path.exists():
        remedy = "Paths start from this file's folder" if is_from_file(info) else "Check the path"
        raise ValueError(f"{path} does not exist. {remedy}")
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
    return str(_existing(path, info).absolute()) if is_path or path.is_dir() else name


def _device(name: str, info: ValidationInfo) -> str:
    """A recipe names no card, for each of its workers claims one."""
    if is_from_file(info) and name not in ("auto", "cpu", "cuda"):
        raise ValueError(f"it should be 'auto', 'cpu' or 'cuda', and is {name!r}")
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise ValueError(f"'{name}' is not a device. Give auto, cpu, cuda or cuda:N")
    return name


AnyPath = Annotated[Path, BeforeValidator(_path)]
Folder = Annotated[AnyPath, AfterValidator(_folder)]
"""It need not exist yet."""
ExistingPath = Annotated[AnyPath, AfterValidator(_existing)]
File = Annotated[ExistingPath, AfterValidator(_file)]
_ONE_OR_A_LIST = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
Files = Annotated[tuple[File, ...], Strict(False), _ONE_OR_A_LIST]
ExistingPaths = Annotated[tuple[ExistingPath, ...], Strict(False), _ONE_OR_A_LIST]
ModelName = Annotated[str, AfterValidator(_model)]
Device = Annotated[str, AfterValidator(_device), Field(description="auto, cpu, cuda or cuda:N.")]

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
        message = " ".join(_explain(fault, model, "key") for fault in faults)
        raise InputError(path, message, _line(lines, _keys(faults[0]))) from None


def check_options(model: type[S], options: Mapping[str, Any], spell: Callable[[str], str] = str) -> S:
    """The same checks for a call, or for a command, whose `spell` turns a setting's name into its flag."""
    values = {name: _plain(value) for name, value in options.items() if value is not None}
    try:
        return model.model_validate(values, strict=False, context={"spell": spell})
    except ValidationError as error:
        raise ArgumentError(" ".join(_explain(f, model, "setting", spell) for f in error.errors())) from None


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.value if isinstance(value, Enum) else value


def _keys(fault: ErrorDetails) -> list[str]:
    return [key for key in fault["loc"] if isinstance(key, str) and key != "[key]"]


def _explain(fault: ErrorDetails, model: type[Section], noun: str, spell: Callable[[str], str] = str) -> str:
    keys = _keys(fault)
    if fault["type"] == "extra_forbidden":
        known = list(_known_keys(model))
        siblings = [
            key[-1] for key in known if len(key) == len(keys) and key[:2][:-1] == tuple(keys[:2][:-1])
        ]
        elsewhere = [".".join(key) for key in known if key[-1] == keys[-1]]
        guess = elsewhere or get_close_matches(keys[-1], siblings, 1)
        remedy = f"Did you mean {guess[0]}?" if guess else f"The {noun}s here are {', '.join(siblings)}."
        return f"{'.'.join(keys)}: no such {noun}. {remedy}"
    if fault["type"] == "missing":
        cause = "it is missing. Add it"
    elif fault["type"] == "value_error":
        cause = str(fault["ctx"]["error"])
    elif fault["type"] in ("model_type", "dict_type"):
        cause = f"it must be a table, such as [{'.'.join(keys)}]"
    else:
        cause = f"{re.sub('^(Input|String)', 'it', fault['msg'])}, and is {fault['input']!r}"
    return f"{spell('.'.join(keys))}: {cause}." if keys else f"{cause}."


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
