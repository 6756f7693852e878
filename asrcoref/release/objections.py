"""Why a corpus may not be released. A version can never be changed, so none is made that lacks something."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from asrcoref.corpus.leaks import LeakError, find_leaks
from asrcoref.corpus.splits import sides
from asrcoref.release.findings import Findings
from asrcoref.release.record import ReleaseRecord
from asrcoref.release.settings import ReleaseSettings

# A document of a ready split is replaced, and one with no speech has nothing to annotate.
_NO_LOSS = ("ready-split", "no-speech")


def objections(
    settings: ReleaseSettings, record: ReleaseRecord, findings: Sequence[Findings]
) -> Iterator[str]:
    """Each has its cause and its remedy. `findings` go with the record's documents."""
    lacking = [
        f"{name} ({reason})"
        for name, reason in record.left_out.items()
        if reason not in _NO_LOSS
        and not (reason == "no-transcript" and any(fnmatchcase(name, own) for own in settings.may_lack))
    ]
    if lacking and not settings.allow_failures:
        more = f" and {len(lacking) - 1:,} more" * (len(lacking) > 1)
        yield (
            f"a version cannot be changed, so none is made while documents fail or are missing: "
            f"{lacking[0]}{more}. Mend them, or set release.allow_failures, or give --allow-failures."
        )
    if not record.documents:
        yield "there is no document to release."
    pairs = list(zip(record.documents, findings, strict=True))
    for document, found in pairs:
        if document.stale_corrections:
            yield (
                f"the release would lack a correction of {document.id} that no longer fits, as problems.tsv "
                "says. Make it again with `asrcoref review`, and remove the old one from its file."
            )
        if found.ledger_fault:
            yield (
                f"the ledger does not describe {document.id}: {found.ledger_fault}. Give the ledger that was "
                "written with this corpus, by the last of project-annotations, filter and apply-corrections."
            )
    prints = sides((document.split, found.fingerprint(document.id)) for document, found in pairs)
    if leaks := list(find_leaks(prints, allow_shared_recordings=record.allow_shared_recordings)):
        yield str(LeakError.of(leaks))
    if not record.about.licence.strip():
        yield (
            "a release needs a licence, or nobody may use it. Set release.licence, or give --licence. "
            "The licences of the source corpus and of the audio apply to it."
        )
