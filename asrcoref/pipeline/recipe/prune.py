"""Free what a work folder's recipe or experiment no longer uses."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.pipeline.engine.store import Store
from asrcoref.pipeline.engine.usage import alone, recorded_usage
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.experiment import gtm, resolver_trial
from asrcoref.resolvers.folder import RECORD
from asrcoref.speech.stage import TRANSCRIBE

TRANSCRIPTS, MODELS = "transcripts", "models"
# These take hours to make again, so they go only when they are asked for.
_COSTLY = {
    TRANSCRIBE.name: TRANSCRIPTS,
    resolver_trial.STAGE.name: MODELS,
    gtm.STAGE.name: MODELS,
    MODELS: MODELS,
}
_KEY = "[0-9a-f]"


@dataclass
class Unused:
    """The results of one stage, or the folders under `models`."""

    stage: str
    results: int = 0
    bytes: int = 0
    needs: str | None = None
    """`transcripts` or `models`, if they are kept because that was not asked for."""


@dataclass
class PruneSummary:
    work: Path
    removed: list[Unused] = field(default_factory=list)
    """In a dry run, what would be."""
    kept: list[Unused] = field(default_factory=list)


def prune(recipe: Path, work: Work, *, also: Collection[str], dry_run: bool) -> PruneSummary:
    """`work` has been through a dry run of the recipe. `also` may hold `transcripts` and `models`.

    Outputs, releases, corrections and logs always stay.
    """
    if not work.store.root.is_dir():
        raise InputError(work.folder, f"nothing has run here. Run {recipe} first, or give --work.")
    summary, store = PruneSummary(work.folder), replace(work.store, is_read_only=dry_run)
    with nullcontext() if dry_run else alone(store):
        found: dict[str, list[Path]] = {}
        used = _used(work, recipe)
        for path in (path for path in _results(store) if path not in used):
            found.setdefault(path.parent.name, []).append(path)
        for stage, paths in found.items():
            needs = None if _COSTLY.get(stage) in also else _COSTLY.get(stage)
            size = sum(file.stat().st_size for path in paths for file in path.rglob("*") if file.is_file())
            (summary.kept if needs else summary.removed).append(Unused(stage, len(paths), size, needs))
            for path in () if needs or dry_run else paths:
                shutil.rmtree(path)
                (store.root / "locks" / path.stem).unlink(missing_ok=True)
    return summary


def _used(work: Work, recipe: Path) -> set[Path]:
    """What this recipe needs now, and what the folder's other recipes needed when they last ran."""
    recorded = recorded_usage(work.store)
    last_time = recorded.pop(recipe.resolve(), None)
    if work.lacks_results and last_time is None:
        message = "it has work left to do, so what it will use is not known yet. Run it first."
        raise InputError(recipe, message)
    # What follows from a task that is not done may be what the last run used.
    return work.used.union(*recorded.values(), last_time or () if work.lacks_results else ())


def _results(store: Store) -> Iterator[Path]:
    """Only what has the name that we give: entries, drafts that a killed run left, and models."""
    entries = (path for suffix in ("", ".part") for path in store.root.glob(f"*/{_KEY * 32}{suffix}"))
    models = (record.parent for record in store.root.parent.glob(f"{MODELS}/*-{_KEY * 8}/{RECORD}"))
    return (path for path in sorted((*entries, *models)) if path.is_dir() and not path.is_symlink())
