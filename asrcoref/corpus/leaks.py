"""The one check that no document is on both sides of training: by its id, its recording or its text."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple, Self

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError
from asrcoref.corpus.copies import copies_between

ALLOWING = "give --allow-shared-recordings, or set allow_shared_recordings = true"
_REMEDIES = {
    "id": "Keep it in one split.",
    "text": "Put them in one split, or remove one.",
    "recording": f"Keep each recording in one split. If its speakers are meant to be in both, {ALLOWING}.",
}


class Fingerprint(NamedTuple):
    """All that the check needs of a document."""

    id: str
    text: str
    recording: str = ""


class Leak(NamedTuple):
    kind: Literal["id", "recording", "text"]
    first: Fingerprint
    second: Fingerprint
    sets: tuple[str, str]

    def __str__(self) -> str:
        one, other = self.sets
        if self.kind == "id":
            return f"the document {self.first.id} is in {one} and {other}"
        pair = f"{self.first.id or 'a document'} in {one} and {self.second.id or 'one'} in {other}"
        if self.kind == "text":
            return f"{pair} have much the same text"
        return f"{pair} are from one recording, {self.first.recording}"


class LeakError(AsrcorefError):
    """Documents that would be both learnt from and judged on."""

    @classmethod
    def of(cls, leaks: Sequence[Leak]) -> Self:
        more = f" (the first of {len(leaks):,} leaks)" * (len(leaks) > 1)
        cause = f"{leaks[0]}{more}, so a model would be judged on what it has learnt."
        return cls(f"{cause} {_REMEDIES[leaks[0].kind]}")


Sets = Mapping[str, Iterable[Document | Fingerprint]]
"""By a name for messages, such as `train`. Documents within one set may be alike."""


def fingerprint(document: Document) -> Fingerprint:
    return fingerprint_of_text(document.id or "", document.text, document.get("recording") or "")


def fingerprint_of_text(name: str, text: str, recording: str = "") -> Fingerprint:
    """An empty id or recording matches none."""
    return Fingerprint(*(unicodedata.normalize("NFC", own) for own in (name, text, recording)))


def refuse_leaks(sets: Sets, *, allow_shared_recordings: bool = False) -> None:
    if leaks := list(find_leaks(sets, allow_shared_recordings=allow_shared_recordings)):
        raise LeakError.of(leaks)


def find_leaks(sets: Sets, *, allow_shared_recordings: bool = False) -> Iterator[Leak]:
    """Each document that leaks is in at least one. Shared recordings, which may be allowed, come last."""
    prints = {
        name: [fingerprint(one) if isinstance(one, Document) else one for one in own]
        for name, own in sets.items()
    }
    leaks = list(_sharing("id", prints))
    texts = {name: [one.text for one in own] for name, own in prints.items()}
    for (one, first), (other, second) in copies_between(texts):
        leaks.append(Leak("text", prints[one][first], prints[other][second], (one, other)))
    if not allow_shared_recordings:
        leaks += _sharing("recording", prints)
    pairs: dict[object, Leak] = {}
    for leak in leaks:
        pairs.setdefault((leak.first, leak.second, leak.sets), leak)
    yield from pairs.values()


def _sharing(kind: Literal["id", "recording"], sets: Mapping[str, list[Fingerprint]]) -> Iterator[Leak]:
    owners = {name: {getattr(one, kind): one for one in reversed(own)} for name, own in sets.items()}
    for one, other in combinations(sets, 2):
        for first in sets[one]:
            if (key := getattr(first, kind)) and key in owners[other]:
                yield Leak(kind, first, owners[other][key], (one, other))
        for second in sets[other]:
            if (key := getattr(second, kind)) and key in owners[one]:
                yield Leak(kind, owners[one][key], second, (one, other))
