"""A response's errors, as counts and as cases that say how to repair them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from asrcoref.core import notebook
from asrcoref.core.document import Document
from asrcoref.core.errors import MismatchError, StrPath
from asrcoref.core.memory import without_garbage_collection
from asrcoref.corpus.language import language_of
from asrcoref.evaluation.excerpts import Excerpt, Excerpts, in_characters
from asrcoref.evaluation.inputs import Input, nfc, same_texts
from asrcoref.evaluation.matching import MatchSettings, ZeroMatch
from asrcoref.evaluation.spans import Span, spans_of
from asrcoref.evaluation.taxonomy import Clustering, ErrorKind, Fault, find_faults
from asrcoref.formats.corpora import Corpus
from asrcoref.languages import get_language
from asrcoref.projection.ledger import Fate, LedgerRow, read_ledger

if TYPE_CHECKING:
    from pandas import DataFrame

Wording = Literal["changed", "unchanged", "unlisted"]
WORDINGS: tuple[Wording, ...] = ("changed", "unchanged", "unlisted")
_WORDING_OF: dict[Fate, Wording] = {Fate.ADJUSTED: "changed", Fate.EXACT: "unchanged"}

_COLUMNS = "document sentence kind repair key response anchor asr key_context response_context".split()

REPAIRS = {
    ErrorKind.HEAD_ERROR: "move_head",
    ErrorKind.SPAN_ERROR: "alter_span",
    ErrorKind.CONFLATED_ENTITIES: "split",
    ErrorKind.EXTRA_MENTION: "remove",
    ErrorKind.EXTRA_ENTITY: "remove",
    ErrorKind.DIVIDED_ENTITY: "merge",
    ErrorKind.MISSING_MENTION: "introduce",
    ErrorKind.MISSING_ENTITY: "introduce",
}


@dataclass(frozen=True)
class Place:
    """A mention. `sentence` counts from 1 in its document; `span` (`3-5,8`) and `head` are word ids."""

    sentence: int
    sentence_id: str | None
    span: str
    head: str
    entity: str
    text: str


@dataclass(frozen=True)
class ErrorCase:
    """One error of a response: its class, the mentions at fault, and the repair."""

    kind: ErrorKind
    document: str
    key: tuple[Place, ...]
    """The mentions at fault, as the key has them."""
    response: tuple[Place, ...]
    """The same, as the response has them."""
    anchor: Place | None
    """The response's mention that the repair parts them from, or the key's that it links them to."""
    asr: Wording | None
    """With a ledger, whether the ASR changed the words of any mention at fault."""
    _excerpt: Excerpt = field(repr=False, compare=False)

    @property
    def repair(self) -> str:
        return REPAIRS[self.kind]

    @property
    def context(self) -> tuple[str, str]:
        """The text around the error, with the key's mentions and with the response's."""
        stars, sides = self.kind == ErrorKind.HEAD_ERROR, (self._excerpt.key, self._excerpt.response)
        key, response = ("".join(in_characters(piece, stars=stars) for piece in side) for side in sides)
        return key, response

    def as_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind.value,
            "document": self.document,
            "repair": self.repair,
            "key": list(map(asdict, self.key)),
            "response": list(map(asdict, self.response)),
            "anchor": self.anchor and asdict(self.anchor),
            **({"asr": self.asr} if self.asr else {}),
            "context": dict(zip(("key", "response"), self.context, strict=True)),
        }


@dataclass(frozen=True, repr=False)
class ErrorAnalysis:
    """A response's errors. `cases` are by document, in an order in which their repairs give the key."""

    cases: tuple[ErrorCase, ...] = field(repr=False)
    key_mentions_by_asr: dict[Wording, int] | None = None
    """With a ledger, the key's mentions that are not singletons: what the split errors are out of."""

    def __repr__(self) -> str:
        return f"<ErrorAnalysis of {len(self.cases):,} errors>"

    @property
    def counts(self) -> dict[str, int]:
        return _counts(self.cases)

    @property
    def counts_by_asr(self) -> dict[Wording, dict[str, int]] | None:
        if self.key_mentions_by_asr is None:
            return None
        return {wording: _counts(c for c in self.cases if c.asr == wording) for wording in WORDINGS}

    def as_dict(self) -> dict[str, Any]:
        """What `errors --json` prints."""
        split = {"counts_by_asr": self.counts_by_asr, "key_mentions_by_asr": self.key_mentions_by_asr}
        cases = [case.as_dict() for case in self.cases]
        return {"counts": self.counts, **(split if self.key_mentions_by_asr else {}), "cases": cases}

    def to_frame(self) -> "DataFrame":
        """A pandas table with a row for each error."""
        rows = (
            (
                case.document,
                (case.key or case.response)[0].sentence_id,
                case.kind.value,
                case.repair,
                *(" | ".join(place.text for place in side) for side in (case.key, case.response)),
                case.anchor and case.anchor.text,
                case.asr,
                *case.context,
            )
            for case in self.cases
        )
        return notebook.frame(_COLUMNS, rows)

    def _repr_html_(self) -> str:
        """The count of each class, with its first case."""
        counts, firsts = self.counts, {case.kind: case for case in reversed(self.cases)}
        rows = (
            (kind.label, counts[kind], *(firsts[kind].context if kind in firsts else ("", "")))
            for kind in ErrorKind
        )
        return notebook.box(
            self, notebook.table(("Class", "Errors", "First case: the key", "The response"), rows)
        )


def _counts(cases: Iterable[ErrorCase]) -> dict[str, int]:
    found = Counter(case.kind for case in cases)
    return {kind.value: found[kind] for kind in ErrorKind}


@without_garbage_collection()
def analyse_errors(
    key: Corpus,
    response: Corpus,
    *,
    ledger: StrPath | Iterable[LedgerRow] | None = None,
    zero_match: ZeroMatch = "dependent",
    language: str | None = None,
) -> ErrorAnalysis:
    """Sort the differences into eight classes, singletons aside. `ledger` is that of the key's projection."""
    settings = MatchSettings(zero_match=zero_match)
    wordings = None if ledger is None else _Wordings(ledger)
    cases: list[ErrorCase] = []
    key_mentions: Counter[Wording] = Counter()
    for name, ours, theirs in same_texts(Input(key, "key"), Input(response, "response")):
        profile = get_language(language := language_of(ours, language))
        sides = Clustering(ours, spans_of(ours), profile), Clustering(theirs, spans_of(theirs), profile)
        excerpts = Excerpts(*sides)
        for fault in sorted(find_faults(*sides, settings.zero_match), key=_repair_order):
            in_key = tuple(_place(ours, span) for span in fault.key)
            in_response = tuple(_place(theirs, span) for span in fault.response)
            wording = wordings.of(name, in_key or in_response) if wordings else None
            anchor = _anchor(fault, ours, theirs)
            cases.append(
                ErrorCase(fault.kind, name, in_key, in_response, anchor, wording, excerpts.of(fault))
            )
        if wordings:
            key_mentions.update(wordings.of(name, [_place(ours, s)]) for s in sides[0].mentions.values())
    if set(key_mentions) == {"unlisted"}:
        raise MismatchError(
            "the ledger lists none of the key's mentions among its targets. "
            "Give the ledger that `project-annotations` wrote with this key."
        )
    return ErrorAnalysis(tuple(cases), {w: key_mentions[w] for w in WORDINGS} if wordings else None)


def _repair_order(fault: Fault) -> tuple[int, int]:
    return list(ErrorKind).index(fault.kind), (fault.key or fault.response)[0].nodes[0]


def _anchor(fault: Fault, key: Document, response: Document) -> Place | None:
    if REPAIRS[fault.kind] in ("split", "remove") and fault.response_anchor:
        return _place(response, fault.response_anchor)
    return _place(key, fault.key_anchor) if fault.key_anchor else None


def _place(document: Document, span: Span) -> Place:
    sentence, mention = document.sentences[span.sentence], span.mention
    head = sentence.words[mention.head or mention.words[0]].id
    return Place(
        span.sentence + 1,
        sentence.id,
        sentence.span_of(mention),
        head,
        mention.entity,
        sentence.text_of(mention),
    )


class _Wordings:
    """What a ledger says of the mentions that it placed. One that was edited since is unlisted."""

    def __init__(self, ledger: StrPath | Iterable[LedgerRow]) -> None:
        self._known = {
            _address(row.document, row.target_sentence, row.target_span, row.target_text): _WORDING_OF[
                row.fate
            ]
            for row in (read_ledger(ledger) if isinstance(ledger, str | PathLike) else ledger)
            if row.fate in _WORDING_OF
        }

    def of(self, document: str, places: Iterable[Place]) -> Wording:
        found = {self._known.get(_address(document, p.sentence_id or "", p.span, p.text)) for p in places}
        return next((wording for wording in WORDINGS if wording in found), "unlisted")


def _address(*parts: str) -> tuple[str, ...]:
    return tuple(map(nfc, parts))
