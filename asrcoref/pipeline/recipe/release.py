"""The last stage of a recipe: describe what was built, and release it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from asrcoref.core.errors import InputError
from asrcoref.core.version import __version__
from asrcoref.files.plain import file_digest
from asrcoref.pipeline.engine.outputs import signature
from asrcoref.pipeline.engine.store import key_of
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.recipe.build import Build
from asrcoref.pipeline.recipe.schema import Recipe
from asrcoref.pipeline.recipe.subjects import Item
from asrcoref.release.findings import Findings
from asrcoref.release.record import (
    AGREEMENT,
    DocumentRecord,
    ReleaseError,
    ReleaseRecord,
    VersionTakenError,
    archive_of,
)
from asrcoref.release.settings import ReleaseSettings
from asrcoref.release.writing import Part, write_release
from asrcoref.review.agreement.measure import agreement

_FACTS = (
    "word_errors",
    "normalised_word_errors",
    "removed_links",
    "corrected_words",
    "recogniser",
    "resolver",
)
_MADE_WITH = ("device", "compute_type", "batch_size", "versions")


def release_build(build: Build, recipe: Recipe, settings: ReleaseSettings, work: Work) -> Path:
    if not settings.auto_version:
        return _release(build, recipe, settings, work)
    latest = settings.latest(recipe.language)
    try:
        return _release(build, recipe, latest, work)
    except VersionTakenError:
        return _release(build, recipe, latest.raised(), work)


def _release(build: Build, recipe: Recipe, settings: ReleaseSettings, work: Work) -> Path:
    target = settings.path(recipe.language)
    reason = "this version exists, and must come out the same" if target.exists() else "new"
    if target.exists() and settings.auto_version:
        reason = "this version exists, and the next is made if it comes out otherwise"
    if work.lacks_results:
        work.plan("release", target.name, reason)
        return target
    if recipe.corrections:
        _refuse_strays(recipe.corrections.folder, build)
    items = [item for own in build.by_split().values() for item in own]
    described = list(map(_described, items))
    record = ReleaseRecord(
        about=settings.about,
        language=recipe.language,
        provenance=_provenance(build, recipe),
        documents=[document for document, _ in described],
        left_out={
            own.name: own.facts.get("reason", "failed") for own in build.items if not own.get("document")
        },
        allow_shared_recordings=recipe.split.allow_shared_recordings,
    )
    files = [file for item in items for file in (item["document"], item.get("ledger")) if file]
    key = key_of([record.model_dump(), settings.formats, [file.digest for file in files]])

    def state() -> list[Any]:
        return [key, [signature(path) for path in (archive_of(target), *sorted(target.glob("*/*")))]]

    if work.store.recall(["release", target.name]) != state():
        work.plan("release", target.name, reason)
        if not work.store.is_read_only:
            if changed := next((file for file in files if file_digest(file.path) != file.digest), None):
                raise ReleaseError(
                    f"{changed.path} has changed since it was checked. Remove it, and run again."
                )
            write_release(settings, record, [part for _, part in described], may_exist=True)
            work.store.remember(["release", target.name], state())
    return target


def _refuse_strays(folder: Path, build: Build) -> None:
    if strays := build.strays(folder):
        raise ReleaseError(
            f"the release would lack the corrections in {strays[0]}, for no document has that name. "
            "Rename the file after its document, or move it away."
        )


def _described(item: Item) -> tuple[DocumentRecord, Part]:
    found, ledger = Findings.model_validate_json(item["findings"].path.read_bytes()), item.get("ledger")
    if item.origin == "predicted":  # Its ledger holds only confidences, for no mention was moved.
        found, ledger = found.model_copy(update={"fates": {}}), None
    record = DocumentRecord.of(
        found,
        id=item.id,
        split=item.split,
        origin=item.origin,
        corrections=item.facts.get("applied", 0),
        stale_corrections=len(item.facts.get("stale", ())),
        inputs=dict(item.provenance),
        **{name: item.facts[name] for name in _FACTS if name in item.facts},
    )
    return record, Part(found, item["document"].path, ledger and ledger.path)


def _provenance(build: Build, recipe: Recipe) -> dict[str, Any]:
    made_with = {json.dumps({k: own.facts[k] for k in _MADE_WITH}) for own in build.transcribed}
    provenance: dict[str, Any] = {"asrcoref": __version__, **build.settings}
    if made_with:
        provenance["transcribed_with"] = list(map(json.loads, sorted(made_with)))
    if recipe.corrections and (folders := recipe.corrections.reviewers):
        provenance[AGREEMENT] = _agreement(build, folders, recipe.language)
    return provenance


def _agreement(build: Build, folders: Sequence[Path], language: str) -> dict[str, Any]:
    silver = [item["document"].path for item in build.silver if item.get("document")]
    try:
        found = agreement(silver, folders, language=language, shared=True)
    except InputError as error:
        raise ReleaseError(f"corrections.reviewers: {error}") from None
    if found.problems:
        remedy = "Withdraw it in that reviewer's folder, or remove corrections.reviewers."
        raise ReleaseError(f"the agreement would leave a correction out: {found.problems[0]} {remedy}")
    return found.for_a_release()
