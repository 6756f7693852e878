"""Take a recipe's recordings and documents through the list of stages."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from asrcoref.core.stage import Stage
from asrcoref.corpus.links import warn_of_removed_links
from asrcoref.corpus.strict import SentenceIds
from asrcoref.formats.transcripts import as_written
from asrcoref.pipeline import stage_list
from asrcoref.pipeline.driver import Configured, Subject, drive
from asrcoref.pipeline.engine.store import Entry
from asrcoref.pipeline.engine.tasks import Task
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.recipe.plan import Plan
from asrcoref.pipeline.recipe.schema import Recipe
from asrcoref.pipeline.recipe.started import StartedSilver
from asrcoref.pipeline.recipe.subjects import Item, recordings_of, to_adopt, to_annotate
from asrcoref.pipeline.recipe.upgrade import KeptSilver
from asrcoref.projection.stage import PROJECT
from asrcoref.resolvers.stage import PREDICT, TOKENISE
from asrcoref.review.agreement.folders import settled_in
from asrcoref.review.corrections.folder import SUFFIX, corrections_file, files_of
from asrcoref.review.corrections.settings import CorrectSettings
from asrcoref.review.gold.stage import ReviewersFiles
from asrcoref.speech.faults import AUDIO_FAULTS, warn_of_faults
from asrcoref.speech.stage import TRANSCRIBE


@dataclass(frozen=True)
class Build:
    transcribed: list[Subject]
    """The recordings whose transcripts were made here."""
    silver: list[Item]
    """The documents as projection or a resolver left them."""
    items: list[Item]
    settings: dict[str, dict[str, Any]]
    """For each stage, all that decides its results."""

    def by_split(self) -> dict[str, list[Item]]:
        splits: dict[str, list[Item]] = {}
        for item in self.items:
            if item.get("document"):
                splits.setdefault(item.split, []).append(item)
        return splits

    def strays(self, folder: Path) -> list[Path]:
        """The files of corrections that name none of the recipe's documents."""
        return sorted(
            set(folder.glob(f"*{SUFFIX}")) - {corrections_file(folder, own.id) for own in self.items}
        )


def build_recipe(recipe: Recipe, plan: Plan, work: Work, started: StartedSilver) -> Build:
    kept = KeptSilver(recipe, work)
    keepers: dict[str, Callable[[Task], Entry | None]] = {
        PROJECT.name: kept,
        TOKENISE.name: started,
        PREDICT.name: started,
    }
    chosen = {
        stage.name: Configured(stage, settings, recipe.language, keep=keepers.get(stage.name))
        for stage, settings in recipe.stages()
        if plan.recordings or not stage.section
    }
    # Every model is checked before any work, and Whisper, the largest download, comes last.
    last = [stage.name for stage in reversed(stage_list.TO_TRANSCRIPTS) if stage.name in chosen]
    chosen = {name: chosen[name].identified(work) for name in [*(n for n in chosen if n not in last), *last]}

    def through(stages: Sequence[Stage], subjects: Iterable[Any]) -> list[Any]:
        return list(drive([chosen[own.name] for own in stages if own.name in chosen], subjects, work))

    recordings = through(stage_list.TO_TRANSCRIPTS, recordings_of(recipe, plan, work))
    transcribed = [own for own in recordings if own.get("transcript") and "versions" in own.facts]
    _repeat_warnings(transcribed, work)
    bare = list(to_annotate(recipe, plan, dict(zip(plan.recordings, recordings, strict=True)), work))
    annotated = through(stage_list.TO_SILVER, bare)
    if started.has_grown():
        annotated = through(stage_list.TO_SILVER, bare)
    silver = list(map(_noted, kept.marked(annotated)))
    items = _with_corrections(silver, recipe.corrections, work) if recipe.corrections else iter(silver)
    built = through([*stage_list.FROM_SILVER, *stage_list.added_stages()], items)
    checked = _valid(through(stage_list.CHECKS, [*built, *to_adopt(recipe, plan, built)]), work)
    settings = {name: own.identity.stated for name, own in chosen.items() if own.identity}
    return Build(transcribed, silver, through(stage_list.ACCOUNTS, checked), settings)


def _repeat_warnings(recordings: Iterable[Subject], work: Work) -> None:
    """A fault of a recording lasts beyond the run that met it."""
    fresh = {step.subject for step in work.steps if step.stage == TRANSCRIBE.name}
    for own in recordings:
        # Only a transcript with no word times can be empty, so most need not be read.
        may_have_faults = AUDIO_FAULTS in own.facts or not own.facts.get("word_times")
        if may_have_faults and own.name not in fresh:
            warn_of_faults(own["audio"].path, as_written(own["transcript"].path))


def _noted(item: Item) -> Item:
    return replace(item, skipped="no speech was heard.") if item.facts.get("reason") == "no-speech" else item


def _with_corrections(items: Iterable[Item], settings: CorrectSettings, work: Work) -> Iterator[Item]:
    folder, reviewers = settings.folder, settled_in(settings.folder, settings.settles)
    for item in items:
        if item.get("document") and (path := corrections_file(folder, item.id)).exists():
            file = work.digests(path)
            theirs = ReviewersFiles(files_of(reviewers, item.id)) if reviewers else None
            item = item.with_values(corrections=file, reviewers=theirs).made_from(
                corrections_sha256=file.digest
            )
        yield item


def _valid(items: Iterable[Item], work: Work) -> Iterator[Item]:
    """Tell what the stages have found, and fail the documents that cannot stand in the corpus."""
    ids = SentenceIds()
    for item in items:
        warn_of_removed_links(
            item.name, [*item.facts.get("cut_links", ()), *item.facts.get("removed_links", ())]
        )
        if errors := item.facts.get("errors"):
            line, fault = errors[0]
            remedy = "Run `asrcoref validate` on the file that it comes from"
            item = item.failed(f"it is not valid CorefUD: {item['document'].path}:{line}: {fault}. {remedy}.")
        elif item.get("findings") and item.origin in ("projected", "predicted") and not work.lacks_results:
            clash = ids.clash(item.id, json.loads(item["findings"].path.read_bytes())["ids"]["sentence"])
            item = item.failed(clash) if clash else item
        yield item
