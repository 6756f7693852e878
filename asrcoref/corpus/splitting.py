"""Divide a corpus into splits, document by document."""

import logging
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from os import PathLike
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError, StrPath
from asrcoref.corpus.draw import Assignment, splits_in
from asrcoref.corpus.files import as_file
from asrcoref.corpus.leaks import fingerprint, refuse_leaks
from asrcoref.corpus.splits import (
    UNASSIGNED,
    USUAL_SPLITS,
    SplitSettings,
    sides,
    splits_from_manifest,
    splits_like,
)
from asrcoref.files.drafts import Drafts, is_protected
from asrcoref.files.plain import as_path, refuse_overwriting
from asrcoref.formats.corpora import Corpus, at_least_one
from asrcoref.formats.corpora.corefud.reader import named_documents
from asrcoref.formats.corpora.corefud.writer import CorefudWriter
from asrcoref.formats.manifest import read_manifest

log = logging.getLogger(__name__)

_DEFAULT = SplitSettings()


def split_corpus(
    corpus: Corpus,
    output: StrPath,
    *,
    like: StrPath | Sequence[StrPath] = (),
    manifest: StrPath | None = None,
    ratio: Mapping[str, float] | Sequence[float] = (),
    seed: int = _DEFAULT.seed,
    by_recording: bool | None = _DEFAULT.by_recording,
    allow_shared_recordings: bool = _DEFAULT.allow_shared_recordings,
) -> dict[str, list[str]]:
    """Write `output/SPLIT.conllu` for each split, and return the ids of its documents.

    Give one of `like`, `manifest` and `ratio`, such as `(8, 1, 1)` or `{"train": 9, "dev": 1}`. Documents
    that are in no split go to `unassigned`. A document that a ratio has drawn into `output` keeps its split.
    No text is in two splits, nor any recording without `allow_shared_recordings`.
    """
    if sum(map(bool, (like, manifest, ratio))) != 1:
        raise AsrcorefError("give one of --like SPLIT.conllu..., --manifest CSV and --ratio SHARE...")
    folder, models = as_path(output), list(map(as_path, [like] if isinstance(like, str | PathLike) else like))
    settings = SplitSettings.given(
        ratio=_shares(ratio),
        seed=seed,
        by_recording=by_recording,
        allow_shared_recordings=allow_shared_recordings,
    )
    assignment = Assignment(folder)
    with as_file(corpus) as source:
        prints = {name: fingerprint(own) for name, own in at_least_one(named_documents(source), source)}
        if ratio:
            try:
                splits = assignment.draw(
                    {name: own.recording or name for name, own in prints.items()}, settings
                )
            except ValueError as error:
                raise InputError(source, str(error)) from None
        else:
            given = splits_from_manifest(manifest) if manifest else splits_like(models, _documents_in)
            assignment.follow(splits := {name: given[name] for name in prints if name in given})
        # A human transcript does not name its recording, and a manifest may.
        for name, row in read_manifest(manifest, ("document",)).items() if manifest else ():
            if name in prints and not prints[name].recording:
                prints[name] = prints[name]._replace(recording=row.recording)
        refuse_leaks(
            sides((splits[name], own) for name, own in prints.items() if name in splits),
            allow_shared_recordings=allow_shared_recordings,
        )
        written = _write(source, splits, folder, models)
        if splits:
            for file in _left_over(folder, assignment.splits(), written):
                if not any(file.samefile(path) for path in (source, *models)):
                    _retire(file, source)
            assignment.save()
    return written


def _left_over(folder: Path, recorded: Collection[str], written: Mapping[str, list[str]]) -> Iterator[Path]:
    """The splits of earlier runs. One from elsewhere, which has other documents, is not among them."""
    names = {name for own in written.values() for name in own}
    for split in sorted({*recorded, *USUAL_SPLITS, UNASSIGNED} - written.keys()):
        file = folder / f"{split}.conllu"
        if file.is_file() and (split in recorded or not names.isdisjoint(splits_in(folder, [split]))):
            yield file


def _retire(file: Path, source: Path) -> None:
    """A split of an earlier run would leak into the new ones. What only it holds is not destroyed."""
    try:
        left = {name: _content(document) for name, document in named_documents(file)}
        for name, document in named_documents(source):
            if left.get(name) == _content(document):
                del left[name]
        is_redundant = not left and not is_protected(file)
    except InputError:
        is_redundant = False
    if is_redundant:
        file.unlink()
        log.info("%s is removed, for its documents are in the new splits.", file)
    else:
        names = (file.with_name(f"{file.name}.kept-{number}") for number in count(1))
        kept = file.rename(next(name for name in names if not name.exists()))
        log.info(
            "%s is no split any more, and differs from the corpus, so it is kept as %s.", file, kept.name
        )


def _content(document: Document) -> list[object]:
    """Without the comments that depend on its place in a file."""
    first = document.sentences[0]
    for key in ("newdoc", "newdoc id", "global.Entity"):
        first = first.with_comment(key, None)
    return [first, *document.sentences[1:]]


def _shares(ratio: Mapping[str, float] | Sequence[float]) -> dict[str, float]:
    shares = dict(ratio.items() if isinstance(ratio, Mapping) else zip(USUAL_SPLITS, ratio, strict=False))
    are_numbers = all(isinstance(share, int | float) and 0 <= share < math.inf for share in shares.values())
    if ratio and not (len(shares) == len(ratio) and are_numbers and any(shares.values())):
        raise AsrcorefError(f"{ratio!r} is not a ratio. Write (80, 10, 10), or {{'train': 9, 'dev': 1}}.")
    return {split: share for split, share in shares.items() if share}


def _documents_in(path: Path) -> list[str]:
    with as_file(path) as file:
        return [name for name, _ in named_documents(file)]


def _write(
    source: Path, splits: Mapping[str, str], folder: Path, protected: Sequence[Path]
) -> dict[str, list[str]]:
    written: dict[str, list[str]] = {}
    writers: dict[str, CorefudWriter] = {}
    with Drafts() as drafts:
        for name, document in named_documents(source):
            split = splits.get(name, UNASSIGNED)
            if split not in writers:
                refuse_overwriting([target := folder / f"{split}.conllu"], [source, *protected])
                writers[split] = CorefudWriter(drafts.open(target))
            writers[split].write(document)
            written.setdefault(split, []).append(name)
        if set(written) <= {UNASSIGNED}:
            drafts.spare_existing()
    return written
