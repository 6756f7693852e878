"""Take a recipe's documents through the stages, one stage after another."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from asrcoref.errors import InputError
from asrcoref.pipeline.catalogue import NoRecordingError
from asrcoref.pipeline.identities import name_or_content, resolver_identity, stanza_identity, whisper_identity
from asrcoref.pipeline.layout import Layout
from asrcoref.pipeline.recipe import Recipe
from asrcoref.pipeline.runner import Runner
from asrcoref.pipeline.sources import SourceDocument
from asrcoref.pipeline.store import (
    CHAINS,
    IDS,
    LEDGER,
    SECTION,
    TEXT,
    TRANSCRIPT,
    Digests,
    Entry,
    Facts,
    Store,
    Stored,
)
from asrcoref.pipeline.tasks import Task
from asrcoref.release.record import HUMAN_SUFFIX, PREDICTED

log = logging.getLogger(__name__)

Transcripts = dict[Path, tuple[Stored, Stored] | str]
"""For each recording: its file and its transcript, or why it has none."""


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
    ids: Stored | None = None
    section: Stored | None = None
    facts: Facts = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)
    skipped: str = ""
    failure: str = ""

    @property
    def subject(self) -> str:
        return f"{self.id} (human)" if self.origin == "human" else self.id

    def fail(self, why: str) -> None:
        self.failure, self.text = self.failure or why, None


class Build:
    def __init__(self, recipe: Recipe, layout: Layout, store: Store, digests: Digests, run: Runner) -> None:
        self._recipe, self._layout, self._digests, self._run = recipe, layout, digests, run
        self.items: list[Item] = []
        self.transcripts: dict[str, Entry] = {}
        """Those that were made here, by recording."""
        self.settings: dict[str, dict[str, Any]] = {}
        """For each stage, all that decides its results."""
        if not layout.recordings:
            return
        if recipe.predict:
            self.settings["predict"] = {"model": resolver_identity(recipe.predict.model, digests)}
        else:
            self.settings["project"] = recipe.project.model_dump()
        if recipe.reparse:
            self.settings["reparse"] = {
                "model": stanza_identity(recipe.reparse.model, recipe.language, store, digests)
            }
        if recipe.source.audio:
            model, revision = whisper_identity(recipe.transcribe, store, digests)
            self.settings["transcribe"] = recipe.transcribe.model_dump(exclude={"device", "batch_size"}) | {
                "model": model,
                "revision": revision,
                "align_model": name_or_content(recipe.transcribe.align_model, digests),
            }

    def run(self) -> None:
        transcripts = self._transcribe()
        if self._recipe.predict:
            self._tokenise(transcripts)
        else:
            self._project(transcripts)
            self._correct()
        self._reparse()
        self._predict()
        self._adopt()
        self._validate()
        self._withdraw()
        self._report()

    def _transcribe(self) -> Transcripts:
        results: Transcripts = {}
        chosen, tasks = self._recipe.transcribe, []
        paths = chosen.model_dump(include={"model", "align_model"})
        for path, name in self._layout.recordings.items():
            try:
                results[path] = (file := self._digests(path)), file
            except InputError as error:
                results[path] = str(error)
                continue
            if self._recipe.source.audio:
                arguments = {"audio": file, "language": self._recipe.language, **self.settings["transcribe"]}
                hints = {"paths": paths, "device": chosen.device, "batch_size": chosen.batch_size}
                tasks.append((path, Task("transcribe", name, arguments, hints)))
        self._digests.save()
        made = self._run(task for _, task in tasks)
        for path, task in tasks:
            if isinstance(entry := made[task.subject], Entry):
                self.transcripts[task.subject] = entry
                results[path] = task.arguments["audio"], entry[TRANSCRIPT]
            else:
                results[path] = entry
        return results

    def _project(self, transcripts: Transcripts) -> None:
        layout, tasks = self._layout, []
        for name, source in layout.human.items():
            item, place = Item(name, layout.splits.get(name, "")), layout.places.get(name)
            heard: dict[str, Any] = {
                "transcript": None,
                "suffix": None,
                "recording": None,
                "times": (None, None),
            }
            if name in layout.superseded:
                item.skipped, item.facts["reason"] = (
                    f"its split, {item.split}, is a ready one.",
                    "ready-split",
                )
                self.items.append(item)
                continue
            if isinstance(error := layout.unpaired.get(name), NoRecordingError):
                item.skipped = str(error)
            elif error:
                item.fail(str(error))
            elif not place:
                continue
            elif isinstance(found := transcripts[place.file], str):
                item.fail(found)
            else:
                heard = self._heard(item, place.file, *found) | {"times": (place.start, place.end)}
                item.provenance |= {
                    key: at for key in ("start", "end") if (at := getattr(place, key)) is not None
                }
            self.items.append(item)
            arguments = {**self._source(item, source), **heard, "language": self._recipe.language}
            tasks.append((item, Task("project", name, arguments | self._recipe.project.model_dump())))
        for item, entry in self._results(tasks):
            item.ledger = item.silver_ledger = entry[LEDGER]
            if "reason" in entry.facts:
                item.fail(entry.facts["failure"])
            elif not item.skipped and not item.failure:
                item.text = item.silver = entry[TEXT]

    def _tokenise(self, transcripts: Transcripts) -> None:
        tasks = []
        for path, name in self._layout.recordings.items():
            self.items.append(item := Item(name, PREDICTED, PREDICTED))
            if isinstance(found := transcripts[path], str):
                item.fail(found)
            else:
                arguments = self._heard(item, path, *found) | {"language": self._recipe.language}
                tasks.append((item, Task("tokenise", name, arguments)))
        for item, entry in self._results(tasks):
            item.text, item.skipped = (
                (None, "no speech was heard.") if "reason" in entry.facts else (entry[TEXT], "")
            )

    def _correct(self) -> None:
        if not self._recipe.corrections or not self._recipe.corrections.folder.exists():
            return
        from asrcoref.review.corrections import SUFFIX, corrections_file

        folder, tasks = self._recipe.corrections.folder, []
        unused = set(folder.glob(f"*{SUFFIX}"))
        for item in self._alive():
            if (path := corrections_file(folder, item.id)).exists():
                unused.discard(path)
                item.provenance["corrections_sha256"] = (file := self._digests(path)).digest
                arguments = {"document": item.text, "ledger": item.ledger, "corrections": file}
                tasks.append(
                    (item, Task("correct", item.id, {**arguments, "language": self._recipe.language}))
                )
        for path in sorted(unused):
            log.warning("%s: its document was not built, so none of it applies.", path)
        for item, entry in self._results(tasks):
            item.text, item.ledger = entry[TEXT], entry[LEDGER]
            for message in entry.facts.get("stale", ()):
                log.warning("%s", message)

    def _reparse(self) -> None:
        if chosen := self._recipe.reparse:
            arguments = {"language": self._recipe.language, **self.settings.get("reparse", {})}
            hints = {"path": chosen.model, "device": chosen.device}
            tasks = [
                (i, Task("reparse", i.id, {"document": i.text, **arguments}, hints)) for i in self._alive()
            ]
            for item, entry in self._results(tasks):
                item.text = entry[TEXT]

    def _predict(self) -> None:
        if chosen := self._recipe.predict:
            hints = {"path": str(chosen.model.absolute()), "device": chosen.device}
            model = self.settings["predict"]
            tasks = [(i, Task("predict", i.id, {"document": i.text, **model}, hints)) for i in self._alive()]
            for item, entry in self._results(tasks):
                item.text, item.chains = entry[TEXT], entry[CHAINS]

    def _adopt(self) -> None:
        layout, rule = self._layout, self._recipe.split
        new = [
            (Item(name, split, "ready"), source, rule.ready[split].gold)
            for split, documents in layout.ready.items()
            for name, source in documents.items()
        ]
        for item in [*self._alive(), *(item for item, _, _ in new)]:
            if item.split in rule.human and item.id in layout.human:
                new.append((Item(item.id, item.split + HUMAN_SUFFIX, "human"), layout.human[item.id], False))
            elif item.split in rule.human:
                item.fail("split.human wants its human transcript, which source.human lacks. Add that file.")
        self.items += (item for item, _, _ in new)
        tasks = [
            (
                item,
                Task(
                    "adopt",
                    item.subject,
                    self._source(item, source) | {"gold": gold, "human": item.origin == "human"},
                ),
            )
            for item, source, gold in new
            if not item.failure
        ]
        for item, entry in self._results(tasks):
            item.text = entry[TEXT]

    def _validate(self) -> None:
        language = self._recipe.language
        tasks = [
            (i, Task("validate", i.subject, {"document": i.text, "language": language}))
            for i in self._alive()
        ]
        for item, entry in self._results(tasks):
            item.ids = entry[IDS]
            if item.text and (errors := entry.facts.get("errors")):
                line, fault = errors[0]
                remedy = "Run `asrcoref validate` on the file that it comes from"
                item.fail(f"it is not valid CorefUD: {item.text.path}:{line}: {fault}. {remedy}.")

    def _withdraw(self) -> None:
        failed = [item for item in self.items if item.silver and item.failure]
        for item, entry in self._results((i, Task("withdraw", i.id, {"ledger": i.ledger})) for i in failed):
            item.ledger = entry[LEDGER]

    def _report(self) -> None:
        tasks = []
        for item in (item for item in self.items if item.ledger and not item.skipped):
            source = self._layout.human[item.id]
            human = {"human": source.text, "name": item.id, "prefix": source.conventions["prefix"]}
            arguments = {"document": item.text, "ledger": item.ledger, "language": self._recipe.language}
            tasks.append((item, Task("report", item.id, human | arguments)))
        for item, entry in self._results(tasks):
            item.section = entry[SECTION]

    def _alive(self) -> list[Item]:
        return [item for item in self.items if item.text]

    def _source(self, item: Item, source: SourceDocument) -> dict[str, Any]:
        item.provenance["source_sha256"] = source.text.digest
        return {"document": source.text, "name": item.id, "conventions": source.conventions}

    def _heard(self, item: Item, path: Path, file: Stored, transcript: Stored) -> dict[str, Any]:
        item.provenance["audio_sha256" if self._recipe.source.audio else "transcript_sha256"] = file.digest
        return {
            "transcript": transcript,
            "suffix": transcript.path.suffix,
            "recording": self._layout.recordings[path],
        }

    def _results(self, tasks: Iterable[tuple[Item, Task]]) -> Iterator[tuple[Item, Entry]]:
        items = {task.subject: (item, task) for item, task in tasks}
        for subject, result in self._run(task for _, task in items.values()).items():
            item, _ = items[subject]
            if isinstance(result, Entry):
                item.facts |= result.facts
                yield item, result
            else:
                item.fail(result)
