"""The last stage of a recipe: describe what was built, and release it."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from asrcoref.core.errors import InputError
from asrcoref.core.version import __version__
from asrcoref.pipeline.engine.outputs import signature
from asrcoref.pipeline.engine.store import key_of
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.recipe.build import Build, Item
from asrcoref.pipeline.recipe.schema import Recipe
from asrcoref.pipeline.stages.entries import read_text
from asrcoref.pipeline.stages.release import ReleaseSettings
from asrcoref.release.record import AGREEMENT, About, DocumentRecord, ReleaseError, ReleaseRecord, archive_of
from asrcoref.release.writing import write_release
from asrcoref.review.agreement.measure import agreement

_FACTS = (
    "recording",
    "gold",
    "statistics",
    "fates",
    "word_errors",
    "normalised_word_errors",
    "removed_links",
)
_MADE_WITH = ("device", "compute_type", "batch_size", "versions")


def release_build(build: Build, recipe: Recipe, settings: ReleaseSettings, work: Work) -> Path:
    about, target = settings.about, settings.path(recipe.language)
    splits = build.by_split()
    texts = {split: [item.text for item in items if item.text] for split, items in splits.items()}
    ledgers = [item.ledger for items in splits.values() for item in items if item.ledger]
    reason = "this version exists, and must come out the same" if target.exists() else "new"
    if work.lacks_results:
        work.plan("release", target.name, reason)
        return target
    failed = [item.subject for item in build.items if item.failure]
    if failed and not settings.allow_failures:
        raise ReleaseError(
            "a version cannot be changed, so none is made while documents fail. "
            "Mend them, or set release.allow_failures."
        )
    record = _record(build, recipe, about, splits)
    key = key_of(
        [
            record.model_dump(),
            settings.formats,
            [file.digest for files in (*texts.values(), ledgers) for file in files],
        ]
    )

    def state() -> list[Any]:
        return [key, [signature(path) for path in (archive_of(target), *sorted(target.glob("*/*")))]]

    if work.store.recall(["release", target.name]) != state():
        work.plan("release", target.name, reason)
        if not work.store.is_read_only:
            for items in splits.values():
                _check_ids(items)
            files = {split: [text.path for text in own] for split, own in texts.items()}
            write_release(
                settings.folder,
                record,
                files,
                [ledger.path for ledger in ledgers],
                formats=settings.formats,
                may_exist=True,
                are_valid_apart=True,
            )
            work.store.remember(["release", target.name], state())
    return target


def _agreement(build: Build, folders: Sequence[Path], language: str) -> dict[str, Any]:
    silver = [read_text(item.silver) for item in build.items if item.silver]
    try:
        found = agreement(silver, folders, language=language, shared=True)
    except InputError as error:
        raise ReleaseError(f"corrections.reviewers: {error}") from None
    if found.problems:
        remedy = "Withdraw it in that reviewer's folder, or remove corrections.reviewers."
        raise ReleaseError(f"the agreement would leave a correction out: {found.problems[0]} {remedy}")
    return found.for_a_release()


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
    if recipe.corrections and (folders := recipe.corrections.reviewers):
        provenance[AGREEMENT] = _agreement(build, folders, recipe.language)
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
