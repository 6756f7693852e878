"""The chains of each recording of an archive, in the formats that its recipe asks for."""

import json
from collections.abc import Container
from functools import partial
from pathlib import Path
from typing import Any

from asrcoref.core.version import __version__
from asrcoref.corpus.pairing import audio_of
from asrcoref.files.plain import file_digest, path_from
from asrcoref.formats.chains.record import without_singletons
from asrcoref.formats.chains.writers import write_records
from asrcoref.pipeline.engine.outputs import Output
from asrcoref.pipeline.recipe.build import Build
from asrcoref.pipeline.recipe.subjects import Item
from asrcoref.resolvers.stage import PredictSettings, described


def chain_outputs(build: Build, settings: PredictSettings, base: Path, work: Path) -> dict[str, Output]:
    """`base` is the recipe's folder, from which the paths of audio start."""
    items = {item.id: (item, item["chains"]) for item in build.items if item.get("chains")}
    made_with = {stage: own for stage, own in build.settings.items() if stage != "predict"}
    shared, outputs = {"model": described(settings.model), "settings": made_with} if items else {}, {}

    def write(stored: Path, added: dict[str, Any], kind: str, folder: Path, path: Path) -> None:
        chains = json.loads(stored.read_bytes()) | added
        write_records(
            [chains if settings.singletons else without_singletons(chains)], path, kind, base, folder
        )

    for name, (item, stored) in items.items():
        added = shared | {"audio": _audio(item, base)}
        for kind in settings.formats:
            file = f"chains/{_stem(name, items)}.{kind}"
            made_from = [__version__, stored.digest, added, settings.singletons, path_from(work, base)]
            outputs[file] = Output(made_from, partial(write, stored.path, added, kind, (work / file).parent))
    return outputs


def _audio(item: Item, base: Path) -> dict[str, str | None] | None:
    heard = item.get("audio")
    found = audio_of(
        item["file"],
        item.facts.get("names_audio", {}),
        heard and heard.path,
        lambda path: heard.digest if heard else file_digest(path),
    )
    return {"path": path_from(base, found[0]) if found[0] else None, "sha256": found[1]} if found else None


def _stem(name: str, names: Container[str]) -> str:
    """Recordings that share a stem are named by their files, which may end in `.json` already."""
    stem = name.removesuffix(".json")
    return name if stem in names else stem
