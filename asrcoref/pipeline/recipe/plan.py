"""What a recipe asks for, before any work: each document with its recording and its split."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from asrcoref.core.errors import AsrcorefError, InputError
from asrcoref.corpus.draw import Assignment
from asrcoref.corpus.pairing import paired
from asrcoref.corpus.recordings import (
    Catalogue,
    RecordingPlace,
    Stretch,
    any_suffixes,
    recording_names,
    recording_stem,
    recording_suffixes,
)
from asrcoref.corpus.splits import HUMAN_SUFFIX, splits_by_name, splits_from_manifest, splits_like
from asrcoref.formats.manifest import read_manifest
from asrcoref.formats.suffixes import is_audio
from asrcoref.formats.transcripts.rttm import Diarised, RttmFiles
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.recipe.leaks import refuse_shared_recordings
from asrcoref.pipeline.recipe.schema import Recipe
from asrcoref.pipeline.sources import SourceDocument, source_documents

log = logging.getLogger(__name__)

# A work folder may be the very folder of the recordings.
_OUTPUTS = (
    "store",
    "transcripts",
    "corrected-transcripts",
    "splits",
    "chains",
    "silver.conllu",
    "corpus.conllu",
    "silver-ledger.tsv",
    "ledger.tsv",
    "problems.tsv",
    "index.csv",
)


@dataclass
class Plan:
    human: dict[str, SourceDocument]
    ready: dict[str, dict[str, SourceDocument]]
    """By split."""
    stretches: dict[str, Stretch] = field(default_factory=dict)
    """The documents to build."""
    recordings: dict[RecordingPlace, str] = field(default_factory=dict)
    """A name for each of their recordings."""
    audio: dict[RecordingPlace, Path] = field(default_factory=dict)
    """The sound of an archive's recordings, whether they have a transcript or not."""
    speakers: dict[RecordingPlace, Diarised | InputError] = field(default_factory=dict)
    """From `source.rttm`, or why it has none for a recording."""
    splits: dict[str, str] = field(default_factory=dict)
    unpaired: dict[str, InputError] = field(default_factory=dict)
    """Documents that match no recording, or several."""
    superseded: dict[str, str] = field(default_factory=dict)
    """Documents that give way to a ready split."""


def plan_recipe(recipe: Recipe, work: Work) -> Plan:
    source, rule = recipe.source, recipe.split
    plan = Plan(
        source_documents(source.human, work),
        {name: source_documents([ready.file], work) for name, ready in rule.ready.items()},
    )
    in_ready = _ready_documents(plan)
    work.inputs |= {*source.human, *rule.like, *(own.file for own in rule.ready.values())}
    others = [*work.inputs, *(work.folder / name for name in _OUTPUTS)]
    others += [recipe.release.folder] if recipe.release else []
    if recipe.predict:
        _plan_archive(recipe, plan, others, work)
    elif folder := source.audio or source.transcripts:
        suffixes = recording_suffixes(bool(source.audio))
        catalogue = Catalogue(
            folder, suffixes, manifest=source.manifest, patterns=source.patterns, ignored=others
        )
        work.inputs.update(*catalogue.groups())
        for name in (name for name in plan.human if name not in in_ready):
            try:
                plan.stretches[name] = catalogue.find(name)
            except InputError as error:
                plan.unpaired[name] = error
        if not plan.stretches and plan.unpaired and not plan.ready:
            name, fault = next(iter(plan.unpaired.items()))
            raise AsrcorefError(f"no document matches a file of {folder}. The first is {name}: {fault}")
        names = recording_names({stretch.place for stretch in plan.stretches.values()}, folder)
        plan.splits = _splits(
            recipe, plan, {name: names[own.place] for name, own in plan.stretches.items()}, work
        )
        for name in list(plan.stretches):
            if (split := plan.splits[name]) in plan.ready:
                plan.superseded[name] = split
                del plan.stretches[name]
        plan.recordings = recording_names({stretch.place for stretch in plan.stretches.values()}, folder)
        plan.speakers = _speakers(source.rttm, plan, catalogue)
    known = {*plan.ready, *(plan.splits[name] for name in plan.stretches)}
    if unknown := [name for name in rule.human if name not in known]:
        raise AsrcorefError(
            f"split.human: there is no split '{unknown[0]}'. Choose among {', '.join(sorted(known))}."
        )
    return plan


def _plan_archive(recipe: Recipe, plan: Plan, ignored: list[Path], work: Work) -> None:
    """Audio that has a transcript is not transcribed. Without `source.audio`, no audio is."""
    source = recipe.source
    suffixes = {source.audio: recording_suffixes(True), source.transcripts: any_suffixes()}
    catalogues = [Catalogue(path, own, ignored=ignored) for path, own in suffixes.items() if path]
    groups = [group for catalogue in catalogues for group in catalogue.groups()]
    work.inputs.update(*groups)
    pairs = paired(groups)
    if not source.audio and (unheard := [own.file for own in pairs if is_audio(own.file)]):
        log.info("Audio with no transcript is left out, such as %s. Add source.audio for it.", unheard[0])
        pairs = [own for own in pairs if not is_audio(own.file)]
    places = {place: audio for file, audio in pairs for place in Catalogue(file, ()).places()}
    top = Path(os.path.commonpath([own.path.absolute() for own in catalogues]))
    plan.recordings = recording_names(set(places), top, recording_stem)
    plan.audio = {place: audio for place, audio in places.items() if audio and not place.part}
    plan.speakers = _speakers(source.rttm, plan, catalogues[-1])
    if recipe.split.ratio or recipe.split.like:
        plan.splits = _splits(recipe, plan, {name: name for name in plan.recordings.values()}, work)
        # A recording whose split is a ready one has been annotated already.
        plan.recordings = {
            at: name for at, name in plan.recordings.items() if plan.splits[name] not in plan.ready
        }


def _splits(recipe: Recipe, plan: Plan, recordings: Mapping[str, str], work: Work) -> dict[str, str]:
    """`recordings` has the recording of each document to build."""
    assignment = Assignment(work.folder / "splits")
    if recipe.split.ratio:
        try:
            splits = assignment.draw(recordings, recipe.split)
        except ValueError as error:
            raise AsrcorefError(f"split.ratio: {error}") from None
    else:
        splits = _given_splits(recipe, plan, recordings, work)
        assignment.follow({name: splits[name] for name in recordings})
    built = {name: own for name, own in recordings.items() if splits[name] not in plan.ready}
    refuse_shared_recordings(built, splits, recipe.split, work)
    if not work.store.is_read_only:
        assignment.save()
    return splits


def _given_splits(recipe: Recipe, plan: Plan, names: Iterable[str], work: Work) -> dict[str, str]:
    like, manifest = recipe.split.like, recipe.source.manifest
    if like:
        key, splits = "split.like", splits_like(like, lambda file: source_documents([file], work))
    elif manifest and any(row.split for row in read_manifest(manifest).values()):
        key, splits = str(manifest), splits_from_manifest(manifest)
    else:
        of_file = splits_by_name(recipe.source.human)
        if unclear := [file for file, split in of_file.items() if not split]:
            remedy = "Put train, dev or test in its name, or give the manifest a column `split`."
            raise InputError(unclear[0], f"its name says no split, where other sources' do. {remedy}")
        # A source in another format is read from a copy.
        copies = dict.fromkeys(document.text.path for document in plan.human.values())
        of_copy = dict(zip(copies, of_file.values(), strict=True))
        return {name: of_copy[document.text.path] for name, document in plan.human.items()}
    if lacking := [name for name in names if name not in splits]:
        more = f", like {len(lacking) - 1} more" * (len(lacking) > 1)
        raise AsrcorefError(f"{key}: the document {lacking[0]} is in no split{more}. Add it to one.")
    if reserved := [split for split in splits.values() if split.endswith(HUMAN_SUFFIX)]:
        raise AsrcorefError(f"{key}: '{reserved[0]}' is a name for a human subset. Rename that split.")
    return splits


def _ready_documents(plan: Plan) -> dict[str, str]:
    splits: dict[str, str] = {}
    for split, names in plan.ready.items():
        for name in names:
            if splits.setdefault(name, split) != split:
                raise AsrcorefError(
                    f"split.ready: the document {name} is in {splits[name]} and {split}. Keep it in one."
                )
    return splits


def _speakers(
    rttm: Path | None, plan: Plan, catalogue: Catalogue
) -> dict[RecordingPlace, Diarised | InputError]:
    if not rttm:
        return {}
    files, found = RttmFiles(rttm), dict[RecordingPlace, Diarised | InputError]()
    for place in plan.recordings:
        try:
            found[place] = files.find(catalogue.names_of(place), catalogue.has_only(place))
        except InputError as error:
            found[place] = error
    return found
