"""Take a recipe's documents through the stages, one stage after another."""

import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from asrcoref.core.errors import InputError
from asrcoref.corpus.links import warn_of_removed_links
from asrcoref.corpus.recordings import NoRecordingError, RecordingPlace
from asrcoref.corpus.splits import HUMAN_SUFFIX
from asrcoref.corpus.strict import SentenceIds
from asrcoref.formats.transcripts.rttm import Diarised
from asrcoref.pipeline.engine.store import Entry, Facts, Stored
from asrcoref.pipeline.engine.tasks import Task
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.recipe.plan import Plan
from asrcoref.pipeline.recipe.registry import document_stages
from asrcoref.pipeline.recipe.schema import Recipe
from asrcoref.pipeline.recipe.upgrade import with_kept_silver
from asrcoref.pipeline.stages import (
    adopt,
    correct,
    diarize,
    project,
    report,
    tokenise,
    transcribe,
    validate,
    withdraw,
)
from asrcoref.pipeline.stages.document_stage import DocumentStage, Prepared
from asrcoref.pipeline.stages.entries import CHAINS, FINDINGS, LEDGER, SECTION, TEXT, TRANSCRIPT
from asrcoref.release.record import PREDICTED
from asrcoref.review.corrections.apply import SUFFIX, corrections_file

log = logging.getLogger(__name__)


class _Recorded(NamedTuple):
    """A recording's own file, and its transcript. They are one file where transcripts come ready."""

    file: Stored
    transcript: Stored
    speakers: Diarised | None


_Recordings = dict[RecordingPlace, _Recorded | str]
"""A string says why a recording has no transcript."""


@dataclass
class Item:
    """A document on its way. It has a `text` for as long as no stage has failed on it."""

    id: str
    split: str = ""
    origin: str = "projected"
    """Or `predicted`, `ready` or `human`."""
    text: Stored | None = None
    ledger: Stored | None = None
    silver: Stored | None = None
    silver_ledger: Stored | None = None
    chains: Stored | None = None
    audio: Stored | None = None
    findings: Stored | None = None
    section: Stored | None = None
    """Its part of the report. A stage that changes its mentions clears it."""
    facts: Facts = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)
    skipped: str = ""
    failure: str = ""

    @property
    def subject(self) -> str:
        return f"{self.id} (human)" if self.origin == "human" else self.id

    def fail(self, why: str) -> None:
        self.failure, self.text, self.section = self.failure or why, None, None


class Build:
    def __init__(self, recipe: Recipe, plan: Plan, work: Work) -> None:
        self._recipe, self._plan, self._work, self._language = recipe, plan, work, recipe.language
        self.items: list[Item] = []
        self.transcripts: dict[str, Entry] = {}
        """Those that were made here, by recording."""
        self.settings: dict[str, dict[str, Any]] = {}
        """For each stage, all that decides its results."""
        self._document_stages: list[tuple[DocumentStage, Prepared]] = []
        if not plan.recordings:
            return
        if not recipe.predict:
            self.settings["project"] = recipe.project.model_dump()
        for stage in document_stages():
            if (settings := getattr(recipe, stage.name)) is not None:
                prepared = stage.prepare(settings, recipe.language, work)
                self._document_stages.append((stage, prepared))
                self.settings[stage.name] = prepared.identity
        if recipe.transcribe.diarize:
            self.settings["diarize"] = diarize.identity(recipe.transcribe, work)
        if recipe.source.audio:
            self.settings["transcribe"] = transcribe.identity(recipe.transcribe, work)

    def run(self) -> None:
        recordings = self._transcribe()
        if known := self.settings.get("diarize"):
            self._diarize(recordings, known)
        if self._recipe.predict:
            self._tokenise(recordings)
        else:
            self._project(recordings)
            self._correct()
        for stage, prepared in self._document_stages:
            self._apply(stage, prepared)
        self._adopt()
        self._validate()
        self._withdraw()
        self._report()

    def by_split(self) -> dict[str, list[Item]]:
        splits: dict[str, list[Item]] = {}
        for item in self._alive():
            splits.setdefault(item.split, []).append(item)
        return splits

    def _transcribe(self) -> _Recordings:
        results: _Recordings = {}
        tasks = {}
        for place, name in self._plan.recordings.items():
            try:
                if isinstance(speakers := self._plan.speakers.get(place), InputError):
                    raise speakers
                results[place] = recorded = _Recorded(file := self._work.digests(place.file), file, speakers)
            except InputError as error:
                results[place] = str(error)
                continue
            if known := self.settings.get("transcribe"):
                task = transcribe.task(name, file, self._language, self._recipe.transcribe, known)
                tasks[place] = recorded, task
        fetch = partial(
            transcribe.fetch_for_workers, self._recipe.transcribe, self._language, self._work.store
        )
        made = self._work.run((task for _, task in tasks.values()), fetch)
        fresh = {step.subject for step in self._work.steps if step.stage == transcribe.STAGE.name}
        for place, (recorded, task) in tasks.items():
            if isinstance(entry := made[task.subject], Entry):
                self.transcripts[task.subject] = entry
                if task.subject not in fresh:
                    transcribe.repeat_warnings(recorded.file.path, entry)
                results[place] = recorded._replace(transcript=entry[TRANSCRIPT])
            else:
                results[place] = entry
        return results

    def _diarize(self, recordings: _Recordings, known: dict[str, Any]) -> None:
        heard = {
            self._plan.recordings[at]: (at, own) for at, own in recordings.items() if not isinstance(own, str)
        }
        settings = self._recipe.transcribe
        tasks = (
            diarize.task(name, own.file, own.transcript, settings, known) for name, (_, own) in heard.items()
        )
        for name, entry in self._work.run(tasks).items():
            place, recorded = heard[name]
            if isinstance(entry, Entry):
                self.transcripts[name] = entry
                recordings[place] = recorded._replace(transcript=entry[TRANSCRIPT])
            else:
                recordings[place] = entry

    def _project(self, recordings: _Recordings) -> None:
        plan, tasks = self._plan, []
        for name, source in plan.human.items():
            item = Item(name, plan.splits.get(name, ""))
            if name in plan.superseded:
                item.skipped, item.facts["reason"] = (
                    f"its split, {item.split}, is a ready one.",
                    "ready-split",
                )
            elif name in plan.unpaired or name in plan.stretches:
                heard = self._heard(item, recordings)
                item.provenance["source_sha256"] = source.text.digest
                tasks.append((item, project.task(source, heard, self._language, self._recipe.project)))
            else:
                continue
            self.items.append(item)
        tasks = list(with_kept_silver(tasks, self._recipe, self._work))
        for item, task in tasks:
            if task.kept:
                item.provenance["projected_by"] = "an earlier asrcoref"
        for item, entry in self._results(tasks):
            item.ledger = item.silver_ledger = entry[LEDGER]
            if "reason" in entry.facts:
                item.fail(entry.facts["failure"])
            elif not item.skipped and not item.failure:
                item.text = item.silver = entry[TEXT]
                # An earlier version's section is not one that today's page can draw.
                is_kept = "projected_by" in item.provenance
                item.section = entry[SECTION] if SECTION in entry.files and not is_kept else None

    def _heard(self, item: Item, recordings: _Recordings) -> project.Heard:
        """A document with no transcript is projected too, for the sake of its ledger."""
        if isinstance(error := self._plan.unpaired.get(item.id), NoRecordingError):
            item.skipped = str(error)
        elif error:
            item.fail(str(error))
        else:
            stretch = self._plan.stretches[item.id]
            if recorded := self._recorded(item, recordings[stretch.place]):
                name, times = self._plan.recordings[stretch.place], (stretch.start, stretch.end)
                item.provenance |= {
                    key: at for key, at in zip(("start", "end"), times, strict=True) if at is not None
                }
                return project.Heard(recorded.transcript, name, times, stretch.part, recorded.speakers)
        return project.Heard()

    def _recorded(self, item: Item, recorded: _Recorded | str) -> _Recorded | None:
        if isinstance(recorded, str):
            item.fail(recorded)
            return None
        item.provenance["audio_sha256" if self._recipe.source.audio else "transcript_sha256"] = (
            recorded.file.digest
        )
        item.audio = recorded.file if self._recipe.source.audio else None
        if recorded.speakers:
            item.provenance["rttm_sha256"] = self._work.digests(recorded.speakers.file).digest
        return recorded

    def _tokenise(self, recordings: _Recordings) -> None:
        tasks = []
        for place, name in self._plan.recordings.items():
            self.items.append(item := Item(name, PREDICTED, PREDICTED))
            if recorded := self._recorded(item, recordings[place]):
                task = tokenise.task(name, recorded.transcript, self._language, place.part, recorded.speakers)
                tasks.append((item, task))
        for item, entry in self._results(tasks):
            if "reason" in entry.facts:
                item.skipped = "no speech was heard."
            else:
                item.text = entry[TEXT]

    def _correct(self) -> None:
        if not self._recipe.corrections or not self._recipe.corrections.folder.exists():
            return
        folder, tasks = self._recipe.corrections.folder, []
        unused = set(folder.glob(f"*{SUFFIX}"))
        for item in self._alive():
            if (path := corrections_file(folder, item.id)).exists():
                unused.discard(path)
                item.provenance["corrections_sha256"] = (file := self._work.digests(path)).digest
                tasks.append((item, correct.task(item.id, item.text, item.ledger, file, self._language)))
        for path in sorted(unused):
            log.warning("%s: its document was not built, so none of it applies.", path)
        for item, entry in self._results(tasks):
            item.text, item.ledger, item.section = entry[TEXT], entry[LEDGER], None
            for message in entry.facts.get("stale", ()):
                log.warning("%s", message)

    def _apply(self, stage: DocumentStage, prepared: Prepared) -> None:
        tasks = ((item, stage.task(item.id, item.text, item.ledger, prepared)) for item in self._alive())
        for item, entry in self._results(tasks):
            item.text = entry[TEXT]
            if stage.changes_mentions and item.ledger:
                item.ledger, item.section = entry[LEDGER], None
            if CHAINS in entry.files:
                item.chains = entry[CHAINS]

    def _adopt(self) -> None:
        plan, rule = self._plan, self._recipe.split
        new = [
            (Item(name, split, "ready"), source, rule.ready[split].gold)
            for split, documents in plan.ready.items()
            for name, source in documents.items()
        ]
        for item in [*self._alive(), *(item for item, _, _ in new)]:
            if item.split in rule.human and item.id in plan.human:
                new.append((Item(item.id, item.split + HUMAN_SUFFIX, "human"), plan.human[item.id], False))
            elif item.split in rule.human:
                item.fail("split.human wants its human transcript, which source.human lacks. Add that file.")
        tasks = []
        for item, source, gold in new:
            self.items.append(item)
            if not item.failure:
                item.provenance["source_sha256"] = source.text.digest
                tasks.append(
                    (item, adopt.task(item.subject, source, gold=gold, human=item.origin == "human"))
                )
        for item, entry in self._results(tasks):
            item.text = entry[TEXT]
            warn_of_removed_links(item.subject, entry.facts.get("removed_links", ()))

    def _validate(self) -> None:
        tasks = (
            (item, validate.task(item.subject, item.text, item.ledger, self._language))
            for item in self._alive()
        )
        for item, entry in self._results(tasks):
            item.findings = entry[FINDINGS]
            if item.text and (errors := entry.facts.get("errors")):
                line, fault = errors[0]
                remedy = "Run `asrcoref validate` on the file that it comes from"
                item.fail(f"it is not valid CorefUD: {item.text.path}:{line}: {fault}. {remedy}.")
        built = SentenceIds()
        for item in self._alive() if not self._work.lacks_results else ():
            if item.findings and item.origin in ("projected", PREDICTED):
                ids = json.loads(item.findings.path.read_bytes())["ids"]["sentence"]
                if clash := built.clash(item.id, ids):
                    item.fail(clash)

    def _withdraw(self) -> None:
        failed = [item for item in self.items if item.silver and item.failure]
        for item, entry in self._results((item, withdraw.task(item.id, item.ledger)) for item in failed):
            item.ledger = entry[LEDGER]

    def _report(self) -> None:
        tasks = (
            (i, report.task(self._plan.human[i.id], i.text, i.ledger, i.section, self._language))
            for i in self.items
            if i.ledger
        )
        for item, entry in self._results(tasks):
            item.section = entry[SECTION]

    def _alive(self) -> list[Item]:
        return [item for item in self.items if item.text]

    def _results(self, tasks: Iterable[tuple[Item, Task]]) -> Iterator[tuple[Item, Entry]]:
        items = {task.subject: (item, task) for item, task in tasks}
        for subject, result in self._work.run(task for _, task in items.values()).items():
            item, _ = items[subject]
            if isinstance(result, Entry):
                item.facts |= result.facts
                yield item, result
            else:
                item.fail(result)
