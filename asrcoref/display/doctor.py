"""What `doctor` and `download` found."""

from collections.abc import Sequence

from rich.filesize import decimal

from asrcoref.core.errors import printable
from asrcoref.display.terminal import say
from asrcoref.files.markup import plain_table
from asrcoref.pipeline.recipe.doctor import Checkup
from asrcoref.pipeline.recipe.download import ModelStatus


def print_checkup(checkup: Checkup) -> None:
    print(f"asrcoref {checkup.asrcoref}, Python {checkup.python}, {checkup.platform}")
    _table("Extra", "", [(name, "installed" if has else "missing") for name, has in checkup.extras.items()])
    _table("Package", "Version", [(name, known or "missing") for name, known in checkup.packages.items()])
    _table("Device", "", [(own.device, own.description, own.fault or "works") for own in checkup.devices])
    caches = [(own.holds, own.variable, decimal(own.bytes), own.path) for own in checkup.caches]
    _table("Cache", "Set by", caches)
    _table("Model", "", [(own.what, own.name, _state(own)) for own in checkup.models])
    print()
    for line in checkup.problems or ["Nothing is missing."]:
        print(printable(line))


def _state(model: ModelStatus) -> str:
    return f"{model.status}. {model.note}" if model.note else model.status


def _table(title: str, second: str, rows: Sequence[Sequence[str]]) -> None:
    if rows:
        header = [title, second, *[""] * (len(rows[0]) - 2)]
        print()
        print(plain_table([header, *rows], "text", names=len(header)))


def tell_download(model: ModelStatus) -> None:
    if model.status == "failed":
        say(f"error: {model.what} {model.name}: {model.note}")
    else:
        say(f"{model.what} {model.name}: {_state(model)}")
