"""Build valid CorefUD from what another format's reader has found, and count what it cannot hold."""

import logging
import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

from asrcoref.core.conllu.brackets import MAX_NESTING, reads_back
from asrcoref.core.document import (
    LANGUAGE_KEY,
    Bridge,
    Document,
    Mention,
    MultiwordToken,
    Sentence,
    Word,
    reading_order,
)
from asrcoref.formats.corpora.columns import with_valid_syntax
from asrcoref.formats.limits import refuse_too_many

log = logging.getLogger(__name__)


@dataclass
class Utterance:
    """A sentence as it was read. Its words count from 1, as their HEADs do."""

    words: list[Word] = field(default_factory=list)
    tokens: list[MultiwordToken] = field(default_factory=list)
    speaker: str | None = None
    times: tuple[float, float] | None = None
    id: str | None = None

    def add(self, form: str, *columns: str, misc: tuple[str, ...] = ()) -> None:
        """`columns` run from LEMMA to DEPREL."""
        lemma, upos, xpos, feats, head, deprel = (*(cell or "_" for cell in columns), *"_" * 6)[:6]
        number = str(len(self.words) + 1)
        self.words.append(Word(number, _cell(form), _cell(lemma), upos, xpos, feats, head, deprel, misc=misc))

    def add_token(self, form: str, words: Sequence[str], misc: tuple[str, ...] = ()) -> None:
        """`words` is empty unless it stands for several."""
        if words:
            first = len(self.words) + 1
            self.tokens.append(MultiwordToken(first, first + len(words) - 1, _cell(form), misc))
        for word in words or [form]:
            self.add(word, misc=() if words else misc)

    def attribute(self, speakers: Sequence[str | None]) -> None:
        """From one for each word. Its speaker is who said most of them, and the others' words are marked."""
        counts = Counter(filter(None, speakers))
        self.speaker = max(counts, key=counts.__getitem__, default=None)
        for place, speaker in enumerate(speakers):
            if speaker and speaker != self.speaker:
                misc = (*self.words[place].misc, f"Speaker={_cell(speaker).replace('|', '/')}")
                self.words[place] = replace(self.words[place], misc=misc)


def _cell(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split())) or "_"


def field_value(text: str) -> str:
    """For a mention's `other` field, in which these characters have a meaning."""
    return re.sub(r"[-()|,:=\s\[\]]", "_", text)


def report_losses(losses: Mapping[str, int], path: Path | str) -> dict[str, int]:
    """Warn of each kind that occurred, and return those."""
    for what, number in (occurred := {what: number for what, number in losses.items() if number}).items():
        log.warning("%s: %s: %s.", path, what, f"{number:,}")
    return occurred


class Assembler:
    """For the documents of one file. Mentions count their words from the start of their document."""

    def __init__(self, path: Path) -> None:
        self._path, self._entities = path, 0
        self.losses: Counter[str] = Counter()

    def report(self) -> None:
        report_losses(self.losses, self._path)

    def document(
        self,
        name: str,
        utterances: Sequence[Utterance],
        mentions: Sequence[Mention],
        language: str | None = None,
    ) -> Document:
        refuse_too_many(sum(len(own.words) for own in utterances), self._path)
        name = _cell(name)
        joined = self._joined([own for own in utterances if own.words], mentions)
        starts = [0, *accumulate(len(own.words) for own in joined)]
        placed: list[list[Mention]] = [[] for _ in joined]
        for mention in sorted(mentions, key=reading_order):
            index = bisect_right(starts, mention.words[0] if mention.head is None else mention.head) - 1
            if len(words := tuple(w for w in mention.words if starts[index] <= w < starts[index + 1])) < len(
                mention.words
            ):
                self.losses["mentions across sentences, cut to the sentence of their head"] += 1
            placed[index].append(replace(mention, words=words).shifted(-starts[index]))
        kept = self._linked(list(map(self._writable, placed)), mentions)
        ids = [own.id for own in joined]
        has_ids = len(set(ids)) == len(ids) and all(
            own and re.fullmatch(r"[^\s/]+", own) and name in own for own in ids
        )
        stem = re.sub(r"[\s/]", "_", name)
        sentences = [
            self._sentence(own, own.id if has_ids and own.id else f"{stem}-{number}", found)
            for number, (own, found) in enumerate(zip(joined, kept, strict=True), 1)
        ]
        if language and sentences:
            first = sentences[0]
            sentences[0] = replace(first, comments=(f"# {LANGUAGE_KEY} = {_cell(language)}", *first.comments))
        return Document(name, tuple(sentences))

    def _joined(self, utterances: list[Utterance], mentions: Sequence[Mention]) -> list[Utterance]:
        """A mention lies in one sentence, so those that it runs over become one if they have one speaker."""
        starts = [0, *accumulate(len(own.words) for own in utterances)]
        continuing: set[int] = set()
        for mention in mentions:
            first, last = (bisect_right(starts, mention.words[end]) - 1 for end in (0, -1))
            holders = {bisect_right(starts, word) - 1 for word in mention.words} if first < last else {first}
            if (
                len(holders) == last - first + 1
                and len({utterances[index].speaker for index in holders}) == 1
            ):
                continuing.update(range(first + 1, last + 1))
        self.losses["sentences joined to the one before, because a mention runs over both"] += len(continuing)
        result: list[Utterance] = []
        for index, own in enumerate(utterances):
            if index in continuing:
                _append(result[-1], own)
            else:
                result.append(own)
        return result

    def _writable(self, mentions: list[Mention]) -> list[Mention]:
        """CorefUD allows one mention on a span, and no crossing within an entity. The first one stays."""
        kept: list[Mention] = []
        reaching: list[Mention] = []
        for mention in sorted(mentions, key=reading_order):
            reaching = [other for other in reaching if other.words[-1] >= mention.words[0]]
            kin = [other for other in reaching if other.entity == mention.entity]
            if any(other.words == mention.words for other in reaching):
                self.losses["mentions left out, because another is on the same words"] += 1
            elif (
                len(reaching) >= MAX_NESTING
                or any(map(mention.crosses, kin))
                or (kin and not _can_be_told_apart([*kin, mention]))
            ):
                self.losses["mentions left out, because brackets cannot tell them from another"] += 1
            else:
                kept.append(mention)
                reaching.append(mention)
        return kept

    def _linked(self, placed: list[list[Mention]], source: Sequence[Mention]) -> list[list[Mention]]:
        """With ids of our own, one type for each entity, and each link once, on a mention that is left."""
        ids: dict[str, str] = {}
        for mention in (mention for own in placed for mention in own):
            if mention.entity not in ids:
                self._entities += 1
                ids[mention.entity] = f"e{self._entities}"
        types: dict[str, Counter[str]] = {}
        bridges: dict[str, dict[str, str]] = {}
        splits: dict[str, dict[str, None]] = {}
        for mention in source:
            types.setdefault(mention.entity, Counter()).update(filter(None, [mention.fields.get("etype")]))
            splits.setdefault(mention.entity, {}).update(dict.fromkeys(mention.split_antecedents))
            for bridge in mention.bridges:
                bridges.setdefault(mention.entity, {}).setdefault(bridge.antecedent, bridge.relation)
        # A bridge stays on its own mention, unless that is gone.
        in_place = {(m.entity, bridge.antecedent) for own in placed for m in own for bridge in m.bridges}
        wanted = sum(map(len, bridges.values())) + sum(map(len, splits.values()))
        written = 0

        def linked(mention: Mention) -> Mention:
            nonlocal written
            entity, own = mention.entity, {bridge.antecedent for bridge in mention.bridges}
            waiting = bridges.get(entity, {})
            due = {e: waiting.pop(e) for e in list(waiting) if e in own or (entity, e) not in in_place}
            links = tuple(Bridge(ids[e], relation) for e, relation in due.items() if e in ids and e != entity)
            parts = tuple(ids[e] for e in splits.pop(entity, ()) if e in ids and e != entity)
            parts = parts if len(parts) > 1 else ()
            written += len(links) + len(parts)
            fields = _with_type(mention.fields, next((name for name, _ in types[entity].most_common(1)), ""))
            return replace(mention, entity=ids[entity], fields=fields, bridges=links, split_antecedents=parts)

        result = [list(map(linked, own)) for own in placed]
        self.losses["bridging or split-antecedent links left out, because they lack a second entity"] += (
            wanted - written
        )
        return result

    def _sentence(self, utterance: Utterance, name: str, mentions: list[Mention]) -> Sentence:
        sentence = Sentence(tuple(utterance.words), tuple(mentions), tuple(utterance.tokens))
        comments = {
            "sent_id": name,
            "text": "".join(
                form + " " * is_spaced for form, _, is_spaced in sentence.spaced_tokens()
            ).rstrip(),
            "speaker": utterance.speaker and _cell(utterance.speaker),
            "turn_time": utterance.times and "{:.3f} {:.3f}".format(*utterance.times),
        }
        lines = tuple(f"# {key} = {value}" for key, value in comments.items() if value)
        return with_valid_syntax(replace(sentence, comments=lines), self.losses)


def _append(first: Utterance, second: Utterance) -> None:
    """The second one's root then hangs from the first one's."""
    offset = len(first.words)
    root = next((word.id for word in first.words if word.head == "0"), None)
    for word in second.words:
        if word.head == "0" and root:
            word = replace(word, head=root, deprel="parataxis")
        elif word.head.isdecimal():
            word = replace(word, head=str(int(word.head) + offset))
        first.words.append(replace(word, id=str(int(word.id) + offset)))
    first.tokens += (replace(t, first=t.first + offset, last=t.last + offset) for t in second.tokens)
    if first.times and second.times:
        first.times = min(first.times[0], second.times[0]), max(first.times[1], second.times[1])


def _can_be_told_apart(mentions: Sequence[Mention]) -> bool:
    # The source's ids may hold characters that brackets cannot.
    return reads_back([Mention("e", mention.words) for mention in mentions])


def _with_type(fields: Mapping[str, str], etype: str) -> dict[str, str]:
    """The type of most of its entity's mentions. Its own is noted if it was another."""
    own, other = fields.get("etype", etype), fields.get("other", "")
    other = ",".join(filter(None, (other, f"orig_etype:{own}" * (own != etype))))
    return {name: value for name, value in (("etype", etype), ("other", other)) if value}
