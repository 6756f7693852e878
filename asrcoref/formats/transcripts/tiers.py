"""From the tiers of ELAN or Praat to segments: which tiers are speech, and which only repeat another."""

import logging
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, TimedWord
from asrcoref.formats.transcripts.bundle import some_names
from asrcoref.formats.transcripts.cleaning.tags import without_conventions
from asrcoref.formats.transcripts.speaker_turns import SpeakerTurn, SpeakerTurns
from asrcoref.formats.transcripts.tier_names import NOT_SPEECH, Kind, kind_of, speaker_in
from asrcoref.formats.transcripts.words import in_time_order, segments_of
from asrcoref.languages import PROFILES

log = logging.getLogger(__name__)

_SILENCES = frozenset("sil sp spn <p:> <p> <eps> <usb> <nib> dummy silent sounding".split())
_WORD = re.compile(r"[^\W_]+")
_PHONETIC = re.compile(r"[a-z][A-Z@~]|[\u0250-\u02ff]")
_MOST = 0.7
# Two people can say the same few words at once, or speak over each other for a turn or two.
_MIN_EVIDENCE = 3
_MAX_PHONE_LETTERS = 2.5
_MAX_NAME_WORDS = 3
_MIN_SINGLE_WORDS = 6


@dataclass
class SpeechTier:
    name: str
    intervals: list[Segment]
    participant: str | None = None
    is_dependent: bool = False
    """It can only lend its times to the words of another."""
    lent: dict[int, list[TimedWord]] = field(default_factory=dict)
    """By interval, the words that a finer tier has for it."""
    is_a_person: bool = False
    """Its name looks like an abbreviation for an annotation, and its content shows that it is none."""

    @cached_property
    def kind(self) -> Kind:
        return "unknown" if self.is_a_person or self.name == self.participant else kind_of(self.name)

    @cached_property
    def size(self) -> int:
        return sum(len(_words(interval)) for interval in self.intervals)

    @cached_property
    def is_of_words(self) -> bool:
        singles = sum(len(interval.text.split()) == 1 for interval in self.intervals)
        is_long = len(self.intervals) >= _MIN_SINGLE_WORDS
        return (self.kind == "words" or is_long) and singles >= 0.9 * len(self.intervals)

    @cached_property
    def _timed(self) -> list[tuple[float, float, int]]:
        spans = ((one.start, one.end, index) for index, one in enumerate(self.intervals))
        return sorted((start, end, n) for start, end, n in spans if start is not None and end is not None)

    def around(self, other: Segment) -> int | None:
        """The interval that holds the middle of another tier's."""
        if other.start is None or other.end is None:
            return None
        middle = (other.start + other.end) / 2
        at = bisect_right(self._timed, middle, key=lambda span: span[0]) - 1
        return self._timed[at][2] if at >= 0 and middle <= self._timed[at][1] else None

    def during(self, other: Segment) -> list[Segment]:
        if other.start is None or other.end is None:
            return []
        low = bisect_right(self._timed, other.start, key=lambda span: span[1])
        high = bisect_left(self._timed, other.end, key=lambda span: span[0])
        return [self.intervals[index] for _, _, index in self._timed[low:high]]


def speech_of(path: Path, all_tiers: Sequence[SpeechTier]) -> tuple[Segment, ...]:
    filled = [tier for tier in map(_spoken, all_tiers) if tier.intervals]
    filled = [replace(tier, is_a_person=_is_a_person(tier, filled)) for tier in filled]
    tiers = [tier for tier in filled if tier.kind not in NOT_SPEECH]
    naming = [tier for tier in tiers if _names_speakers(tier, tiers)]
    tiers = [tier for tier in tiers if tier not in naming]
    if filled and not any(not tier.is_dependent for tier in tiers):
        names = some_names(tier.name for tier in filled)
        raise InputError(path, f"no tier is speech ({names}). Name the one that is `transcription`.")
    kept: list[SpeechTier] = []
    # Whole utterances come first, since they have the punctuation. Words then lend them their times.
    for tier in sorted(
        tiers, key=lambda t: (t.is_dependent, _is_of_phones(t), t.is_of_words, t.kind == "unknown")
    ):
        if repeated := [other for other in kept if _repeats(tier, other)]:
            tier = _lend(tier, repeated)
        elif any(_describes(tier, other) and _is_annotation_of(tier, other, path) for other in kept):
            continue
        if tier.intervals and not tier.is_dependent:
            kept.append(tier)
    for tier in filled:
        if tier.kind == "annotation" and not tier.is_dependent and not _is_during(tier, kept):
            log.warning(
                "%s: the tier '%s' is left out, since its name says that it is not speech.", path, tier.name
            )
    turns = SpeakerTurns(
        SpeakerTurn(one.start, one.end, one.text)
        for tier in naming
        for one in tier.intervals
        if one.start is not None and one.end is not None
    )
    kept.sort(key=lambda tier: [other.name for other in filled].index(tier.name))
    return tuple(in_time_order(_segments(tier, turns, len(kept) == 1) for tier in kept))


def _is_a_person(tier: SpeechTier, tiers: Sequence[SpeechTier]) -> bool:
    """`mb` cuts someone's words into morphemes, all along. `MB` takes turns, or says a word now and then."""
    if tier.kind != "abbreviation" or tier.is_dependent:
        return False
    others = [other for other in tiers if other.kind not in NOT_SPEECH]
    if not _is_during(tier, others):
        return bool(others) or not _is_of_phones(tier)
    is_all_along = any(_is_during(other, [tier]) for other in others)
    return not tier.name.islower() and not (is_all_along and tier.is_of_words)


def _is_annotation_of(tier: SpeechTier, other: SpeechTier, path: Path) -> bool:
    """Of two tiers with the same intervals. Only its text can tell a translation from a second speaker."""
    if len(tier.intervals) > 1.5 * len(other.intervals) and (tier.is_of_words or _is_of_phones(tier)):
        return True
    ours, theirs = _language(tier), _language(other)
    if ours and ours == theirs:
        return False
    if ours and theirs:
        log.warning("%s: the tier '%s' is left out, as a translation of '%s'.", path, tier.name, other.name)
        return True
    cause = f"the tiers '{other.name}' and '{tier.name}' have the same intervals"
    remedy = "If they are two people, name them speaker1 and speaker2. If one is not speech, name it notes"
    raise InputError(path, f"{cause}. {remedy}.")


def _language(tier: SpeechTier) -> str | None:
    """By its function words, of which any speech has many."""
    words = [word for interval in tier.intervals for word in _words(interval)]
    if 5 * sum(len(_PHONETIC.findall(interval.text)) for interval in tier.intervals) > len(words):
        return None
    counts = {code: sum(word in own.closed_class for word in words) for code, own in PROFILES.items()}
    best, *others = sorted(counts, key=counts.__getitem__, reverse=True)
    is_clear = 6 * counts[best] >= len(words) and all(counts[best] >= 2 * counts[code] for code in others)
    return best if is_clear else None


def _spoken(tier: SpeechTier) -> SpeechTier:
    texts = (
        (one, without_conventions(one.text))
        for one in tier.intervals
        if one.text.strip().lower() not in _SILENCES
    )
    return replace(tier, intervals=[replace(one, text=text) for one, text in texts if _WORD.search(text)])


def _words(interval: Segment) -> list[str]:
    return _WORD.findall(interval.text.lower())


def _names_speakers(tier: SpeechTier, tiers: Iterable[SpeechTier]) -> bool:
    """A tier called `speaker` holds either names, or what the only speaker said."""
    are_names = all(len(one.text.split()) <= _MAX_NAME_WORDS for one in tier.intervals)
    others = [other for other in tiers if other.kind != "speakers"]
    touching = (any(other.during(one) for other in others) for one in tier.intervals)
    return tier.kind == "speakers" and are_names and sum(touching) >= _MOST * len(tier.intervals)


def _is_during(tier: SpeechTier, others: Sequence[SpeechTier]) -> bool:
    during = sum(_is_covered(one, *others) for one in tier.intervals)
    return during >= _MOST * len(tier.intervals)


def _is_of_phones(tier: SpeechTier) -> bool:
    letters = sum(len(interval.text) for interval in tier.intervals)
    return letters <= _MAX_PHONE_LETTERS * len(tier.intervals)


def _are_two_people(tier: SpeechTier, other: SpeechTier) -> bool:
    if tier.participant and other.participant:
        return tier.participant != other.participant
    # `L1` and `L2` are two people, and so are `Anne - words` and `Luc - words`.
    if tier.kind != "unknown" and other.kind != "unknown" and tier.is_of_words == other.is_of_words:
        return None not in (names := {speaker_in(tier.name), speaker_in(other.name)}) and len(names) == 2
    return tier.name != other.name and tier.name.rstrip("0123456789") == other.name.rstrip("0123456789") != ""


def _repeats(tier: SpeechTier, other: SpeechTier) -> bool:
    """Both have the same words at the same times."""
    smaller = min(tier.size, other.size)
    if _are_two_people(tier, other) or (smaller < _MIN_EVIDENCE and tier.kind == other.kind == "unknown"):
        return False
    shared = 0
    for interval in tier.intervals:
        theirs = Counter(word for one in other.during(interval) for word in _words(one))
        shared += (Counter(_words(interval)) & theirs).total()
    return shared >= _MOST * smaller


def _lend(tier: SpeechTier, repeated: Sequence[SpeechTier]) -> SpeechTier:
    """What is left of the tier, once the others have taken what they have too."""
    rest, speaker = [], tier.participant or (speaker_in(tier.name) if tier.kind == "words" else None)
    lent: dict[tuple[int, int], list[TimedWord]] = {}
    for interval in tier.intervals:
        hosts = [(n, at) for n, other in enumerate(repeated) if (at := other.around(interval)) is not None]
        own = set(_words(interval))
        if hosts:
            host = max(
                hosts, key=lambda host: len(own.intersection(_words(repeated[host[0]].intervals[host[1]])))
            )
            lent.setdefault(host, []).append(
                TimedWord(interval.text, interval.start, interval.end, None, speaker)
            )
        elif interval.start is not None and not any(
            own.intersection(_words(one)) for other in repeated for one in other.during(interval)
        ):
            rest.append(interval)
    for (number, index), words in lent.items() if tier.is_of_words else ():
        repeated[number].lent.setdefault(index, words)
    return replace(tier, intervals=rest)


def _describes(tier: SpeechTier, other: SpeechTier) -> bool:
    """It has other text for all the same stretches, as a translation has. Two people would take turns."""
    if tier.is_dependent or _are_two_people(tier, other) or len(tier.intervals) < _MIN_EVIDENCE:
        return False
    return all(
        sum(_is_covered(one, second) for one in first.intervals) >= 0.9 * len(first.intervals)
        for first, second in ((tier, other), (other, tier))
    )


def _is_covered(interval: Segment, *tiers: SpeechTier) -> bool:
    start, end = interval.start or 0, interval.end or 0
    during = (one for tier in tiers for one in tier.during(interval))
    covered = sum(min(end, one.end or 0) - max(start, one.start or 0) for one in during)
    return end > start and covered >= _MOST * (end - start)


def _segments(tier: SpeechTier, turns: SpeakerTurns, is_alone: bool) -> list[Segment]:
    own = tier.participant or (None if tier.kind == "speakers" else speaker_in(tier.name))
    segments = []
    for index, interval in enumerate(tier.intervals):
        words = tier.lent.get(index, [])
        listed = turns.at(interval.start, interval.end) if is_alone or not own else None
        speaker = listed or own or next((word.speaker for word in words), None)
        segments.append(
            replace(interval, speaker=speaker, words=tuple(replace(w, speaker=None) for w in words))
        )
    if tier.is_of_words:
        return segments_of([TimedWord(s.text, s.start, s.end, None, s.speaker) for s in segments])
    return segments
