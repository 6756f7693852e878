"""What a recipe asks for, before any work: each document with its recording and its split."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from asrcoref.corpus.splits import share_out, split_in_name, splits_from_manifest
from asrcoref.errors import AsrcorefError, InputError
from asrcoref.formats.manifest import read_manifest
from asrcoref.formats.suffixes import AUDIO_SUFFIXES
from asrcoref.formats.transcripts import READERS
from asrcoref.pipeline.catalogue import Catalogue, Place, nfc
from asrcoref.pipeline.recipe import Recipe
from asrcoref.pipeline.sources import SourceDocument, source_documents
from asrcoref.pipeline.store import Digests, Store
from asrcoref.release.record import HUMAN_SUFFIX


@dataclass
class Layout:
    human: dict[str, SourceDocument]
    ready: dict[str, dict[str, SourceDocument]]
    """By split."""
    places: dict[str, Place] = field(default_factory=dict)
    """The documents to build."""
    recordings: dict[Path, str] = field(default_factory=dict)
    """A name for each of their files."""
    splits: dict[str, str] = field(default_factory=dict)
    unpaired: dict[str, InputError] = field(default_factory=dict)
    """Documents that match no recording, or several."""
    superseded: dict[str, str] = field(default_factory=dict)
    """Documents that give way to a ready split."""


def lay_out(recipe: Recipe, store: Store, digests: Digests) -> Layout:
    source, rule = recipe.source, recipe.split
    layout = Layout(
        source_documents([digests(file) for file in source.human], store),
        {name: source_documents([digests(ready.file)], store) for name, ready in rule.ready.items()},
    )
    in_ready = _assign({name: list(documents) for name, documents in layout.ready.items()}, "split.ready")
    if folder := source.audio or source.transcripts:
        others = [
            *source.human,
            *rule.like,
            *(r.file for r in rule.ready.values()),
            store.root.parent / "transcripts",
        ]
        catalogue = Catalogue(
            folder,
            AUDIO_SUFFIXES if source.audio else list(READERS),
            manifest=source.manifest,
            patterns=source.patterns,
            ignored=[*others, store.root, *([recipe.release.folder] if recipe.release else [])],
        )
        if recipe.predict:
            layout.recordings = _names(set(catalogue.files()), folder)
            return layout
        for name in (name for name in layout.human if name not in in_ready):
            try:
                layout.places[name] = catalogue.find(name)
            except InputError as error:
                layout.unpaired[name] = error
        if not layout.places and layout.unpaired and not layout.ready:
            name, fault = next(iter(layout.unpaired.items()))
            raise AsrcorefError(f"no document matches a file of {folder}. The first is {name}: {fault}")
        layout.splits = _splits(recipe, layout, store, digests)
        for name in list(layout.places):
            if (split := layout.splits[name]) in layout.ready:
                layout.superseded[name] = split
                del layout.places[name]
        layout.recordings = _names({place.file for place in layout.places.values()}, folder)
    known = {*layout.ready, *(layout.splits[name] for name in layout.places)}
    if unknown := [name for name in rule.human if name not in known]:
        raise AsrcorefError(
            f"split.human: there is no split '{unknown[0]}'. Choose among {', '.join(sorted(known))}."
        )
    return layout


def _splits(recipe: Recipe, layout: Layout, store: Store, digests: Digests) -> dict[str, str]:
    rule, manifest = recipe.split, recipe.source.manifest
    if rule.ratio:
        groups = {
            name: str(place.file.name) if rule.by_recording else name for name, place in layout.places.items()
        }
        try:
            return share_out(groups, rule.ratio, rule.seed)
        except ValueError as error:
            raise AsrcorefError(f"split.ratio: {error}") from None
    if rule.like:
        members: dict[str, list[str]] = {}
        for file in rule.like:
            members.setdefault(split_in_name(file) or file.stem, []).extend(
                source_documents([digests(file)], store)
            )
        splits, key = _assign(members, "split.like"), "split.like"
    elif manifest and any(row.split for row in read_manifest(manifest).values()):
        splits, key = splits_from_manifest(manifest), str(manifest)
    else:
        return {name: split_in_name(document.text.path) or "train" for name, document in layout.human.items()}
    if lacking := [name for name in layout.places if name not in splits]:
        more = f", like {len(lacking) - 1} more" * (len(lacking) > 1)
        raise AsrcorefError(f"{key}: the document {lacking[0]} is in no split{more}. Add it to one.")
    if reserved := [split for split in splits.values() if split.endswith(HUMAN_SUFFIX)]:
        raise AsrcorefError(f"{key}: '{reserved[0]}' is a name for a human subset. Rename that split.")
    return splits


def _assign(members: Mapping[str, list[str]], key: str) -> dict[str, str]:
    splits: dict[str, str] = {}
    for split, names in members.items():
        for name in names:
            if splits.setdefault(name, split) != split:
                raise AsrcorefError(
                    f"{key}: the document {name} is in {splits[name]} and {split}. Keep it in one."
                )
    return splits


def _names(files: set[Path], folder: Path) -> dict[Path, str]:
    """The stem, or where two files share it, the path within the folder."""
    stems = Counter(nfc(file.stem) for file in files)
    return {
        file: nfc(file.stem if stems[nfc(file.stem)] == 1 else file.relative_to(folder).as_posix())
        for file in sorted(files)
    }
