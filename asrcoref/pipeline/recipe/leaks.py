"""Hold a recipe's splits to the leak check: by their recordings before any work, and by their text after."""

import logging
from collections.abc import Iterable, Mapping, Sequence

from asrcoref.core.version import __version__
from asrcoref.corpus.draw import splits_in
from asrcoref.corpus.leaks import ALLOWING, Fingerprint, Leak, LeakError, find_leaks
from asrcoref.corpus.splits import SplitSettings, sides
from asrcoref.pipeline.engine.store import Stored, key_of
from asrcoref.pipeline.engine.work import Work
from asrcoref.release.findings import Findings

log = logging.getLogger(__name__)


def refuse_shared_recordings(
    recordings: Mapping[str, str], splits: Mapping[str, str], settings: SplitSettings, work: Work
) -> None:
    """Both mappings are by document."""
    prints = ((splits[name], Fingerprint(name, "", recording)) for name, recording in recordings.items())
    if kept := _refuse_new(prints, settings, work):
        log.warning(
            "%s. The work folder keeps these splits, but no model is trained on them and no new release is "
            "made. Keep each recording in one split, or %s.",
            kept[0],
            ALLOWING,
        )


def refuse_shared_text(
    documents: Sequence[tuple[str, str, Stored]], settings: SplitSettings, work: Work
) -> None:
    """Each has its split, its id and its findings. A run that changes none of them checks nothing."""
    known = [(split, name, findings.digest) for split, name, findings in documents]
    key = key_of([known, settings.allow_shared_recordings, __version__])
    if work.lacks_results or work.store.recall("free of leaks") == key:
        return
    prints = (
        (split, Findings.model_validate_json(findings.path.read_bytes()).fingerprint(name))
        for split, name, findings in documents
    )
    _refuse_new(prints, settings, work)
    work.store.remember("free of leaks", key)


def _refuse_new(prints: Iterable[tuple[str, Fingerprint]], settings: SplitSettings, work: Work) -> list[Leak]:
    """A folder's splits never move, so recordings that it shares already are given back, and not refused."""
    sets = sides(prints)
    leaks = list(find_leaks(sets, allow_shared_recordings=settings.allow_shared_recordings))
    earlier = splits_in(work.folder / "splits", sets) if leaks else {}
    new = [
        leak
        for leak in leaks
        if leak.kind != "recording" or (earlier.get(leak.first.id), earlier.get(leak.second.id)) != leak.sets
    ]
    if new:
        raise LeakError.of(new)
    return leaks
