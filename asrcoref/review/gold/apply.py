"""Gold is silver plus a replayable patch: apply one document's corrections."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.corpus.status import vouched_for, with_status
from asrcoref.languages import get_language
from asrcoref.projection.ledger import LedgerRow
from asrcoref.review.agreement.settling import Team
from asrcoref.review.corrections.file import Action, read_corrections
from asrcoref.review.corrections.ledger import updated
from asrcoref.review.corrections.patch import Patch, editable
from asrcoref.review.gold.status import why_lapsed, why_not_gold


@dataclass(frozen=True)
class Corrected:
    document: Document
    ledger: tuple[LedgerRow, ...]
    applied: int
    stale: tuple[str, ...]
    """For each correction that no longer fits, and for a sign-off that no longer holds: where, and why."""
    removed_links: tuple[str, ...] = ()
    """Bridge and SplitAnte links that lost an end."""
    is_retranscribed: bool = False
    """Whether a word or a speaker was corrected."""


@dataclass
class CorrectionSummary:
    """What came of applying or deriving corrections. `gold` names the documents that are signed off."""

    documents: int = 0
    corrections: int = 0
    """Those that were applied, or derived."""
    gold: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Each correction that no longer fits, or each document for which none could be derived."""
    warnings: list[str] = field(default_factory=list)


def correct(
    document: Document,
    file: Path,
    language: str,
    ledger: Sequence[LedgerRow] = (),
    reviewers: Mapping[str, Path] | None = None,
) -> Corrected:
    """Replay the file's corrections. `reviewers` has the files of those whose work it settles."""
    if not (corrections := read_corrections(file)):
        return Corrected(editable(document), tuple(ledger), 0, ())
    patch = Patch(document, get_language(language), corrections)
    if team := Team(document, get_language(language), reviewers) if reviewers else None:
        patch = team.followed(patch)
    corrected, lost_links = patch.editor.result()
    read = (vouched_for(s) if patch.is_accepted(index) else s for index, s in enumerate(corrected.sentences))
    corrected = replace(corrected, sentences=tuple(read))
    stale = [f"{file.name}:{why}" for why in patch.why_stale()]
    if (signature := patch.last_sign_off) and (why := why_lapsed(patch, team)):
        stale.append(f"{file.name}:{signature.line}: sign-off: {why}")
    is_gold = not why_not_gold(patch, team)
    return Corrected(
        with_status(corrected, is_gold),
        tuple(updated(ledger, patch, lost_links, is_gold)),
        patch.applied,
        tuple(stale),
        tuple(sorted(map(str, lost_links))),
        any(line.action in (Action.REPLACE, Action.SPEAKER) for line in patch.corrections),
    )
