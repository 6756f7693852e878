"""The last stage of a recipe: describe what was built, and release it."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from asrcoref.pipeline.building import Build, Item
from asrcoref.pipeline.outputs import by_split, signature
from asrcoref.pipeline.recipe import Recipe, Release
from asrcoref.pipeline.runner import Runner
from asrcoref.pipeline.store import Store, key_of
from asrcoref.release.record import About, DocumentRecord, ReleaseError, ReleaseRecord, archive_of
from asrcoref.version import __version__

_FACTS = ("recording", "gold", "statistics", "fates", "word_errors", "normalised_word_errors")
_MADE_WITH = ("device", "compute_type", "batch_size", "versions")


def release_build(
    build: Build, recipe: Recipe, settings: Release, store: Store, run: Runner, is_built: bool
) -> Path:
    """`is_built` is false in a dry run that found earlier work to do."""
    about = About(**settings.model_dump(include=set(About.model_fields)))
    target = settings.folder / about.title(recipe.language)
    splits = by_split(build.items)
    texts = {split: [item.text for item in items if item.text] for split, items in splits.items()}
    ledgers = [item.ledger for items in splits.values() for item in items if item.ledger]
    reason = "this version exists, and must come out the same" if target.exists() else "new"
    if not is_built:
        run.plan("release", target.name, reason)
        return target
    failed = [item.subject for item in build.items if item.failure]
    if failed and not settings.allow_failures:
        raise ReleaseError(
            "a version cannot be changed, so none is made while documents fail. "
            "Mend them, or set release.allow_failures."
        )
    record = _record(build, recipe, about, splits)
    key = key_of(
        [record.model_dump(), [file.digest for files in (*texts.values(), ledgers) for file in files]]
    )

    def state() -> list[Any]:
        return [key, [signature(path) for path in (archive_of(target), *sorted(target.glob("*/*")))]]

    if store.recall(["release", target.name]) != state():
        run.plan("release", target.name, reason)
        if not store.is_read_only:
            from asrcoref.release.writing import write_release

            for items in splits.values():
                _check_ids(items)
            files = {split: [text.path for text in own] for split, own in texts.items()}
            write_release(settings.folder, record, files, [ledger.path for ledger in ledgers], may_exist=True)
            store.remember(["release", target.name], state())
    return target


def _record(
    build: Build, recipe: Recipe, about: About, splits: Mapping[str, Sequence[Item]]
) -> ReleaseRecord:
    documents = [
        DocumentRecord(
            id=item.id,
            split=split,
            origin=item.origin,
            corrections=item.facts.get("applied", 0),
            stale_corrections=len(item.facts.get("stale", ())),
            inputs=item.provenance,
            **{name: item.facts[name] for name in _FACTS if name in item.facts},
        )
        for split, items in splits.items()
        for item in items
    ]
    made_with = {json.dumps({k: entry.facts[k] for k in _MADE_WITH}) for entry in build.transcripts.values()}
    provenance: dict[str, Any] = {"asrcoref": __version__, **build.settings}
    if made_with:
        provenance["transcribed_with"] = list(map(json.loads, sorted(made_with)))
    left_out = {item.subject: item.facts.get("reason", "failed") for item in build.items if not item.text}
    return ReleaseRecord(
        about=about, language=recipe.language, provenance=provenance, documents=documents, left_out=left_out
    )


def _check_ids(items: Sequence[Item]) -> None:
    """Each document was validated alone. This is what remains to be checked once they share a file."""
    owners: dict[tuple[str, str], str] = {}
    for item in items:
        assert item.ids
        for kind, names in json.loads(item.ids.path.read_bytes()).items():
            for name in names:
                if (owner := owners.setdefault((kind, name), item.id)) != item.id:
                    raise ReleaseError(
                        f"the {kind} id {name} is in both {owner} and {item.id}. Rename one in its source."
                    )
