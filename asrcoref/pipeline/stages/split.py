"""Divide a corpus into splits, document by document."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from asrcoref.core.errors import AsrcorefError, InputError, StrPath
from asrcoref.corpus.files import as_file
from asrcoref.corpus.recordings import Catalogue, has_audio, recording_suffixes
from asrcoref.corpus.splits import (
    SPLIT_NAME,
    UNASSIGNED,
    USUAL_SPLITS,
    share_out,
    split_in_name,
    splits_from_manifest,
)
from asrcoref.files.drafts import Drafts
from asrcoref.files.plain import as_path, refuse_overwriting
from asrcoref.files.settings import Files, Section
from asrcoref.formats.corpora import Corpus, at_least_one
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.formats.corpora.corefud.writer import CorefudWriter
from asrcoref.release.record import SplitName

log = logging.getLogger(__name__)

RecordingKey = Literal["name", "file"]


class SplitSettings(Section):
    like: Files = ()
    ratio: dict[SplitName, Annotated[float, Field(gt=0, allow_inf_nan=False)]] = Field(default_factory=dict)
    seed: int = 0
    by_recording: bool = False
    recording_key: RecordingKey = "name"
    """Which name of a recording the draw hashes: `tape` or `tape.wav`. They give different splits."""


_DEFAULT = SplitSettings()


class RecordingNames(NamedTuple):
    name: str
    file: str


def assign(
    recordings: Mapping[str, RecordingNames],
    settings: SplitSettings,
    manifest: StrPath | None,
    documents_in: Callable[[Path], Iterable[str]],
) -> dict[str, str]:
    """The split of each document, by the ratio, or else like other files, or else by the manifest."""
    if settings.ratio:
        groups = {
            document: getattr(names, settings.recording_key) if settings.by_recording else document
            for document, names in recordings.items()
        }
        return share_out(groups, settings.ratio, settings.seed)
    if not settings.like:
        return splits_from_manifest(manifest) if manifest else {}
    splits: dict[str, str] = {}
    for file in settings.like:
        split = split_in_name(file) or file.stem
        for name in documents_in(file):
            if splits.setdefault(name, split) != split:
                raise InputError(
                    file, f"the document {name} is also in {splits[name]}. Keep it in one split."
                )
    return splits


def split_corpus(
    corpus: Corpus,
    output: StrPath,
    *,
    like: StrPath | Sequence[StrPath] = (),
    manifest: StrPath | None = None,
    ratio: Mapping[str, float] | Sequence[float] = (),
    seed: int = _DEFAULT.seed,
    by_recording: bool = _DEFAULT.by_recording,
    recording_key: RecordingKey = _DEFAULT.recording_key,
    recordings: StrPath | None = None,
) -> dict[str, list[str]]:
    """Write `output/SPLIT.conllu` for each split, and return the ids of its documents.

    Give one of `like`, `manifest` and `ratio`, such as `(8, 1, 1)` or `{"train": 9, "dev": 1}`. Documents
    that are in no split go to `unassigned`. The `recording_key` `file` needs the folder of `recordings`.
    """
    if sum(map(bool, (like, manifest, ratio))) != 1:
        raise AsrcorefError("give one of --like SPLIT.conllu..., --manifest CSV and --ratio SHARE...")
    if recording_key not in ("name", "file"):
        raise AsrcorefError(f"'{recording_key}' is not a recording key. Give name or file.")
    settings = SplitSettings.given(
        like=tuple(map(as_path, [like] if isinstance(like, str | PathLike) else like)),
        ratio=_shares(ratio),
        seed=seed,
        by_recording=by_recording,
        recording_key=recording_key,
    )
    with as_file(corpus) as source:
        try:
            names = _recording_names(source, settings, recordings) if settings.ratio else {}
            splits = assign(names, settings, manifest, _documents_in)
        except ValueError as error:
            raise InputError(source, str(error)) from None
        written = _write(source, splits, as_path(output), settings.like)
    for stale in sorted(Path(output).glob("*.conllu")):
        if stale.stem not in written and stale.stem in (*USUAL_SPLITS, UNASSIGNED):
            log.warning("%s is not from this run, and may share documents with it.", stale)
    return written


def _shares(ratio: Mapping[str, float] | Sequence[float]) -> dict[str, float]:
    shares = dict(ratio.items() if isinstance(ratio, Mapping) else zip(USUAL_SPLITS, ratio, strict=False))
    are_numbers = all(isinstance(share, int | float) and 0 <= share < math.inf for share in shares.values())
    if ratio and not (len(shares) == len(ratio) and are_numbers and any(shares.values())):
        raise AsrcorefError(f"{ratio!r} is not a ratio. Write (80, 10, 10), or {{'train': 9, 'dev': 1}}.")
    return shares


def _documents_in(path: Path) -> list[str]:
    with as_file(path) as file:
        return [name for name, _ in named_documents(file)]


def _recording_names(
    source: Path, settings: SplitSettings, recordings: StrPath | None
) -> dict[str, RecordingNames]:
    names = {name: own.sentences[0].get("recording") or name for name, own in named_documents(source)}
    if not (settings.by_recording and settings.recording_key == "file"):
        return {document: RecordingNames(name, "") for document, name in names.items()}
    if not recordings:
        raise AsrcorefError(
            "a corpus does not name its recordings' files. Give their folder with --recordings."
        )
    catalogue = Catalogue(recordings, recording_suffixes(has_audio(Path(recordings))), ignored=[source])
    files = {name: catalogue.named(name) for name in set(names.values())}
    if lacking := [name for name, file in files.items() if not file]:
        raise InputError(recordings, f"it has no file for the recording '{min(lacking)}'. Check the path.")
    log.info("The draw goes by file names such as %s.", min(file.name for file in files.values() if file))
    return {
        document: RecordingNames(name, file.name) for document, name in names.items() if (file := files[name])
    }


def _write(
    source: Path, splits: Mapping[str, str], folder: Path, protected: Sequence[Path]
) -> dict[str, list[str]]:
    written: dict[str, list[str]] = {}
    writers: dict[str, CorefudWriter] = {}
    with Drafts() as drafts:
        for name, document in at_least_one(named_documents(source), source):
            split = splits.get(name, UNASSIGNED)
            if split not in writers:
                if not SPLIT_NAME.fullmatch(split):
                    raise AsrcorefError(f"'{split}' cannot name a split. Use a word such as train.")
                refuse_overwriting([target := folder / f"{split}.conllu"], [source, *protected])
                writers[split] = CorefudWriter(drafts.open(target))
            writers[split].write(document)
            written.setdefault(split, []).append(name)
        if set(written) <= {UNASSIGNED}:
            drafts.spare_existing()
    return written
