"""Train a recipe's resolver further on its gold documents, and score it before and after."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError, StrPath, require_extra
from asrcoref.corpus.leaks import refuse_leaks
from asrcoref.corpus.status import is_gold, is_human
from asrcoref.evaluation.scorer import score
from asrcoref.files.plain import as_path, write_json
from asrcoref.formats.corpora.corefud.reader import read_corefud
from asrcoref.pipeline.engine.work import RunOptions
from asrcoref.pipeline.recipe.run import carry_out_recipe
from asrcoref.pipeline.recipe.schema import read_recipe
from asrcoref.release.record import PREDICTED
from asrcoref.resolvers.installed import find_model
from asrcoref.resolvers.resolver import Resolver
from asrcoref.resolvers.training import train

LEARNT, FORMAT_VERSION = "learnt.json", 1
"""In a model's folder: digests of the recordings that it, or a model before it, was trained on here."""
# One recording in so many is kept apart, and one sentence in so many chooses the epoch.
_APART, _CHOOSING = 4, 10


@dataclass(frozen=True)
class Retraining:
    """The scores are CoNLL F1 on the `held_out` documents, with exact matching and no singletons."""

    trained_on: tuple[str, ...]
    held_out: tuple[str, ...]
    before: float | None
    after: float | None


def train_from_recipe(
    recipe: StrPath,
    output: StrPath,
    *,
    work: StrPath | None = None,
    start: StrPath | None = None,
    device: str = "auto",
    threads: int | None = None,
    **options: Any,
) -> Retraining:
    """Bring a recipe's corpus up to date, and train on its gold documents. The `options` are `train`'s.

    Training starts from the recipe's resolver, unless `start` names another.
    """
    require_extra("train", "Training")
    path, folder = as_path(recipe), as_path(output)
    read = read_recipe(path)
    origin = find_model(start) if start else read.predict.model if read.predict else None
    summary, _ = carry_out_recipe(path, work, RunOptions(threads=threads), releases=False)
    if fault := summary.failures.get("corrections") or summary.failures.get("splits"):
        raise AsrcorefError(f"the corpus is not ready to be trained on: {fault}")
    gold = {
        split: [
            own
            for own in read_corefud(summary.work / "splits" / f"{split}.conllu")
            if is_gold(own) and not is_human(own)
        ]
        for split in summary.splits
    }
    learnt = _learnt_by(origin) if origin else set()
    data, dev, held_out = _parts(gold, learnt)
    if not data:
        raise InputError(path, "it has no gold document to train on. Sign one off in `asrcoref review`.")
    may_share = options.pop("allow_shared_recordings", False) or read.split.allow_shared_recordings
    refuse_leaks({"train": data, "dev": dev, "test": held_out}, allow_shared_recordings=may_share)
    learnt |= {_recording(own) for own in (*data, *dev)}
    options |= {
        "language": read.language,
        "device": device,
        "threads": threads,
        "allow_shared_recordings": True,
    }
    train(*((data, dev) if dev else _with_ends_apart(data)), folder, start=origin, **options)
    write_json({"format_version": FORMAT_VERSION, "recordings": sorted(learnt)}, folder / LEARNT)

    def scored(model: Path | None) -> float | None:
        if not (model and held_out):
            return None
        resolver = Resolver(model, device=device, threads=threads)
        return score(held_out, list(map(resolver.resolve, held_out)), match="exact").conll

    return Retraining(_ids(data), _ids(held_out), scored(origin), scored(folder))


def _parts(gold: dict[str, list[Document]], learnt: set[str]) -> tuple[list[Document], ...]:
    """To train on, to choose the epoch, and to score. What the first model has learnt is never scored."""
    dev, test = gold.get("dev", []), gold.get("test", [])
    data = [*gold.get("train", ()), *gold.get(PREDICTED, ())]
    if dev or test or gold.keys() - {"train", PREDICTED}:
        return data, dev if test else [], [own for own in test or dev if _recording(own) not in learnt]
    recordings = {_recording(own) for own in data}
    apart = sorted(recordings - learnt)[: min(round(len(recordings) / _APART) or 1, len(recordings) - 1)]
    held_out = [own for own in data if _recording(own) in apart]
    return [own for own in data if _recording(own) not in apart], [], held_out


def _with_ends_apart(documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    """The end of each document chooses the epoch, for a choice on the held-out ones would flatter it."""
    data, ends = [], []
    for document in documents:
        sentences = document.sentences
        cuts = range(len(sentences) - (len(sentences) // _CHOOSING or 1), len(sentences) // 2 - 1, -1)
        tails = (
            replace(document, id=f"{document.id} (end)", sentences=sentences[cut:]) for cut in cuts if cut
        )
        end = next((own for own in tails if any(chain[1:] for chain in own.entities().values())), None)
        data.append(replace(document, sentences=sentences[: -len(end.sentences)]) if end else document)
        ends += [end] if end else []
    if not ends:
        raise AsrcorefError("the gold documents have too few chains to train on. Correct more of them.")
    return data, ends


def _recording(document: Document) -> str:
    """A model may be shared, so it holds no recording's name."""
    return hashlib.sha256((document.get("recording") or document.id or "").encode()).hexdigest()[:16]


def _learnt_by(model: Path) -> set[str]:
    if not (file := model / LEARNT).exists():
        return set()
    try:
        return set(json.loads(file.read_bytes())["recordings"])
    except (ValueError, KeyError, TypeError):
        raise InputError(file, "it is damaged. Copy the model's whole folder again.") from None


def _ids(documents: Iterable[Document]) -> tuple[str, ...]:
    return tuple(document.id or "" for document in documents)
