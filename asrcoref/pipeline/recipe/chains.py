"""The chains of each recording of an archive, in the formats that its recipe asks for, and their index."""

import json
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

from asrcoref.core.chains import ChainAudio, Chains
from asrcoref.core.version import __version__
from asrcoref.corpus.pairing import audio_of
from asrcoref.files.plain import path_from
from asrcoref.formats.chains.archive import Moment, write_index_page, write_index_table
from asrcoref.formats.chains.playback import address, copy_name, seeks_exactly, write_copy
from asrcoref.formats.chains.writers import write_records
from asrcoref.pipeline.engine.outputs import Output
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.recipe.build import Build
from asrcoref.pipeline.recipe.subjects import Item
from asrcoref.resolvers.listing import described
from asrcoref.resolvers.stage import PredictSettings

INDEX_PAGE, INDEX_TABLE = "index.html", "index.csv"
_EXACT_AUDIO = "whether a browser seeks exactly in each audio file"


def chain_outputs(build: Build, settings: PredictSettings, base: Path, work: Work) -> dict[str, Output]:
    """`base` is the recipe's folder, from which the paths of audio start."""
    if not (items := {item.id: item for item in build.items if item.get("chains")}):
        return {}
    model = described(settings.model, lambda path: work.digests(path).digest)
    made_with = {stage: own for stage, own in build.settings.items() if stage != "predict"}
    shared = [__version__, settings.types, settings.min_confidence]
    outputs, pages, playable = dict[str, Output](), dict[str, str](), _Playable(base, work)

    def write(item: Item, audio: ChainAudio | None, sound: str | None, kind: str, path: Path) -> None:
        chains = Chains.from_dict(json.loads(item["chains"].path.read_bytes()))
        chains = replace(settings.filtered(chains), audio=audio, model=model, settings=made_with)
        write_records([chains], path, kind, lambda _: sound)

    for name, item in items.items():
        audio, stem = _audio(item, base, work), f"chains/{_stem(name, items)}"
        made_from = [
            *shared,
            settings.singletons,
            item["chains"].digest,
            audio and vars(audio),
            model,
            made_with,
        ]
        for kind in settings.formats:
            sound = playable.address(f"{stem}.html", audio) if kind == "html" else None
            outputs[f"{stem}.{kind}"] = Output([*made_from, sound], partial(write, item, audio, sound, kind))
        if "html" in settings.formats:
            pages[name] = quote(f"{stem}.html")
    made_from = [*shared, pages, {name: item["moments"].digest for name, item in items.items()}]
    for name, write_index in ((INDEX_TABLE, write_index_table), (INDEX_PAGE, write_index_page)):
        outputs[name] = Output(made_from, partial(_write_index, write_index, items, settings, pages))
    return outputs | playable.copies()


def _write_index(
    write: Callable[..., None],
    items: Mapping[str, Item],
    settings: PredictSettings,
    pages: Mapping[str, str],
    path: Path,
) -> None:
    def moments(item: Item) -> Iterator[Moment]:
        for own in map(Moment._make, json.loads(item["moments"].path.read_bytes())):
            is_sure = own.confidence is None or own.confidence >= settings.min_confidence
            if is_sure and (own.type in settings.types or not settings.types):
                yield own

    write(((name, moments(item)) for name, item in items.items()), pages, path)


class _Playable:
    """The audio that the pages play. A file is opened only in the first run that has it."""

    def __init__(self, base: Path, work: Work) -> None:
        self._base, self._work, self._copies = base, work, dict[str, Output]()
        self._before: dict[str, bool] = work.store.recall(_EXACT_AUDIO) or {}
        self._now: dict[str, bool] = {}

    def address(self, page: str, audio: ChainAudio | None) -> str | None:
        if not (audio and audio.path):
            return None
        file, name = self._base / audio.path, f"chains/audio/{copy_name(audio)}"
        if file.is_file():
            self._now[name] = self._before[name] if name in self._before else seeks_exactly(file)
        if not self._now.get(name, True):
            self._copies[name] = Output(audio.sha256, partial(write_copy, file))
            file = self._work.folder / name
        return address((self._work.folder / page).parent, file)

    def copies(self) -> dict[str, Output]:
        if self._now != self._before:
            self._work.store.remember(_EXACT_AUDIO, self._now)
        return self._copies


def _audio(item: Item, base: Path, work: Work) -> ChainAudio | None:
    heard, named = item.get("audio"), item.facts.get("names_audio", {})
    found = audio_of(item["file"], named, heard and heard.path, lambda path: work.digests(path).digest)
    return ChainAudio(path_from(base, found[0]) if found[0] else None, found[1]) if found else None


def _stem(name: str, names: Container[str]) -> str:
    """Recordings that share a stem are named by their files, which may end in `.json` already."""
    stem = name.removesuffix(".json")
    return name if stem in names else stem
