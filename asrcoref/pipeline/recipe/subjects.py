"""The recordings and the documents of a recipe's plan, with the inputs that each starts from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from asrcoref.core.errors import InputError
from asrcoref.corpus.recordings import NoRecordingError, RecordingPlace, Stretch
from asrcoref.corpus.splits import HUMAN_SUFFIX
from asrcoref.formats.suffixes import is_audio
from asrcoref.pipeline.driver import Subject
from asrcoref.pipeline.engine.store import key_of
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.recipe.heard import Heard
from asrcoref.pipeline.recipe.plan import Plan
from asrcoref.pipeline.recipe.schema import Recipe
from asrcoref.release.record import PREDICTED


@dataclass(frozen=True, kw_only=True)
class Item(Subject):
    """A document of the corpus. It has a `document` for as long as no stage has failed on it."""

    id: str
    split: str
    origin: Literal["projected", "predicted", "ready", "human"]
    provenance: Mapping[str, Any] = field(default_factory=dict)
    skipped: str = ""

    def made_from(self, **provenance: Any) -> "Item":
        known = {key: value for key, value in provenance.items() if value is not None}
        return replace(self, provenance={**self.provenance, **known})


def recordings_of(recipe: Recipe, plan: Plan, work: Work) -> Iterator[Subject]:
    for place, name in plan.recordings.items():
        try:
            if isinstance(speakers := plan.speakers.get(place), InputError):
                raise speakers
            is_sound = is_audio(place.file) or not recipe.source.transcripts
            audio = place.file if is_sound else plan.audio.get(place)
            yield Subject(name, {"file": place.file}).with_values(
                audio=audio and work.digests(audio),
                transcript=None if is_sound else work.digests(place.file),
                speakers=speakers,
            )
        except InputError as error:
            yield Subject(name, {}).failed(error)


def to_annotate(
    recipe: Recipe, plan: Plan, recordings: Mapping[RecordingPlace, Subject], work: Work
) -> Iterator[Item]:
    """A document with no transcript is projected too, for the sake of its ledger."""

    def heard(item: Item, stretch: Stretch) -> Item:
        if (own := recordings[stretch.place]).failure:
            return item.failed(own.failure)
        file, audio, speakers = own["transcript"], own.get("audio"), own.get("speakers")
        times = stretch.start, stretch.end
        transcript = Heard(file.path, file.digest, own.name, stretch.part, speakers, recipe.language, times)
        return item.with_values(transcript=transcript, audio=audio, file=own["file"]).made_from(
            audio_sha256=audio and audio.digest,
            transcript_sha256=None if audio and audio.path == own["file"].absolute() else file.digest,
            rttm_sha256=speakers and work.digests(speakers.file).digest,
            start=stretch.start,
            end=stretch.end,
        )

    for place, name in plan.recordings.items() if recipe.predict else ():
        # With this before them, its entity ids are unique in any file that it joins.
        values = {"prefix": f"d{key_of(name)[:10]}."}
        item = Item(name, values, id=name, split=plan.splits.get(name, PREDICTED), origin="predicted")
        yield heard(item, Stretch(place.file, part=place.part))
    for name, source in plan.human.items():
        item = Item(name, {}, id=name, split=plan.splits.get(name, ""), origin="projected")
        if name in plan.superseded:
            yield replace(
                item, skipped=f"its split, {item.split}, is a ready one.", facts={"reason": "ready-split"}
            )
            continue
        item = item.with_values(human=source, alike=source.alike)
        if isinstance(error := plan.unpaired.get(name), NoRecordingError):
            yield replace(item, skipped=str(error))
        elif error:
            yield item.failed(error)
        elif name in plan.stretches:
            yield heard(item, plan.stretches[name]).made_from(source_sha256=source.text.digest)


def to_adopt(recipe: Recipe, plan: Plan, built: list[Item]) -> Iterator[Item]:
    """The documents of ready splits, and then the human transcripts of the splits that ask for them."""
    ready = [
        Item(
            name, {"ready": own, "gold": recipe.split.ready[split].gold}, id=name, split=split, origin="ready"
        )
        for split, documents in plan.ready.items()
        for name, own in documents.items()
    ]
    human = []
    for place, item in enumerate(items := [*(own for own in built if own.get("document")), *ready]):
        if item.split in recipe.split.human and item.id in plan.human:
            values, split = {"ready": plan.human[item.id], "is_human": True}, item.split + HUMAN_SUFFIX
            human.append(Item(f"{item.id} (human)", values, id=item.id, split=split, origin="human"))
        elif item.split in recipe.split.human:
            why = "split.human wants its human transcript, which source.human lacks. Add that file."
            items[place] = item.with_values(ready=None).failed(why)
    for item in (*(own for own in items if own.origin == "ready"), *human):
        source = item.get("ready")
        yield (
            item.with_values(alike=source.alike).made_from(source_sha256=source.text.digest)
            if source
            else item
        )
