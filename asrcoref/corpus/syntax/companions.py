"""The word vectors and character models of a Stanza model, which Stanza does not save with its weights."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from asrcoref.core.errors import ModelError


def companion_options(folder: Path, processor: str) -> dict[str, str]:
    """Stanza's options for them. Each is looked for in the folder, and then where training read it."""
    import torch

    config = torch.load(folder / f"{processor}.pt", "cpu", weights_only=True)["config"]
    options = {}
    for kind, places in _needed(config, folder):
        if not (found := next(filter(Path.is_file, [folder / f"{kind}.pt", *places]), None)):
            raise ModelError(
                f"{folder}: {processor}.pt was trained with {places[-1]}, which is not there. "
                f"Copy that file into the folder as {kind}.pt."
            )
        options[f"{processor}_{kind}_path"] = str(found)
    return options


def _needed(config: dict[str, Any], folder: Path) -> Iterator[tuple[str, list[Path]]]:
    from stanza.models.common.pretrain import find_pretrain_file

    if config.get("pretrain"):
        clues = (config.get(key) or "" for key in ("wordvec_pretrain_file", "save_dir", "shorthand", "lang"))
        vectors = Path(find_pretrain_file(*clues))
        yield "pretrain", [folder / vectors.name, vectors]
    # Stanza gives both directions the same file name, so that name says nothing in the folder.
    for direction in ("forward", "backward") if config.get("charlm") else ():
        if recorded := config.get(f"charlm_{direction}_file"):
            yield f"{direction}_charlm", [Path(recorded)]
