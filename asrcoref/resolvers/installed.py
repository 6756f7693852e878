"""A model by its folder, or by the name under which a package has installed it."""

from importlib.metadata import entry_points
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, ValidationInfo

from asrcoref.core.errors import InputError, StrPath, first_line
from asrcoref.files.plain import as_path
from asrcoref.files.settings import is_from_file
from asrcoref.resolvers.folder import RECORD

GROUP = "asrcoref.models"
"""An entry point of this group has a model's name, and points at a package with a folder `model`."""


def installed_models() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def find_model(model: StrPath, base: Path = Path()) -> Path:
    """A model's folder wins over an installed model of the same name. Paths start from `base`."""
    path, names = base / as_path(model).expanduser(), installed_models()
    if str(model) in names and not (path / RECORD).is_file():
        return _installed(str(model))
    if not path.exists():
        known = f"The installed ones are {', '.join(names)}" if names else "No model is installed"
        remedy = "Name a folder that `train` wrote, or install the model's package."
        raise InputError(path, f"not a model: there is no such folder or installed model. {known}. {remedy}")
    return path


def name_of(folder: Path) -> str:
    """The name that it is installed under, or else its folder's."""
    package = folder.resolve().parent.name
    names = (point.name for point in entry_points(group=GROUP) if point.module == package)
    return next(names, folder.resolve().name)


def _installed(name: str) -> Path:
    package = entry_points(group=GROUP)[name].module
    try:
        folder = Path(str(files(package))) / "model"
    except ImportError as error:
        raise InputError(name, f"its package did not load ({first_line(error)}). Install it again.") from None
    if not (folder / RECORD).is_file():
        raise InputError(name, f"its package, {package}, has no model/{RECORD}. Install it again.")
    return folder


def _in_settings(value: object, info: ValidationInfo) -> Path:
    if isinstance(value, str) and not is_from_file(info):
        return find_model(value)
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError("it must be a path or an installed model's name, in quotes")
    try:
        return find_model(value, (info.context or {}).get("folder", Path()))
    except InputError as error:
        raise ValueError(f"{error} Paths start from this file's folder") from None


ModelFolder = Annotated[Path, BeforeValidator(_in_settings)]
