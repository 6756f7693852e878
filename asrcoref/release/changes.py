"""What differs between two versions of one document, mention by mention. Entity ids make no difference."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from asrcoref.core.document import Document, Mention, Sentence
from asrcoref.corpus.status import is_gold
from asrcoref.languages import get_language
from asrcoref.projection.afterwards import link_words_again


@dataclass(frozen=True, slots=True)
class Change:
    """One difference between two versions. `sentence` and `span` are the old one's only for a removal."""

    document: str
    kind: str
    old: str = ""
    new: str = ""
    sentence: str = ""
    span: str = ""


class _Placed(NamedTuple):
    sentence: Sentence
    mention: Mention
    offset: int

    @property
    def words(self) -> tuple[int, ...]:
        return tuple(self.offset + word for word in self.mention.words)

    @property
    def text(self) -> str:
        return self.sentence.text_of(self.mention)

    @property
    def head(self) -> int | None:
        return None if self.mention.head is None else self.offset + self.mention.head

    @property
    def head_text(self) -> str:
        return "" if self.mention.head is None else self.sentence.words[self.mention.head].form


def compare_documents(name: str, old: Document, new: Document, language: str) -> Iterator[Change]:
    if is_gold(old) != is_gold(new):
        yield Change(name, "status", *("gold" if is_gold(side) else "silver" for side in (old, new)))
    before, after = ([word for s in side.sentences for word in s.words] for side in (old, new))
    edits = Levenshtein.opcodes([word.form for word in before], [word.form for word in after])
    moved = {
        source: target
        for edit in edits
        for source, target in zip(
            range(edit.src_start, edit.src_end), range(edit.dest_start, edit.dest_end), strict=False
        )
    }
    if changed := len(edits.as_editops()):
        yield Change(name, "text", f"{len(before):,} words", f"{len(after):,} words, {changed:,} edited")
        # Edits pair words by their place, so one filler less would shift a mention. The aligner knows better.
        linked = dict(link_words_again(old, new, get_language(language)))
        taken = set(linked.values())
        moved = {source: target for source, target in moved.items() if target not in taken} | linked
    elif [len(s.words) for s in old.sentences] != [len(s.words) for s in new.sentences]:
        yield Change(name, "sentences", *(f"{len(side.sentences):,} sentences" for side in (old, new)))
    elif changed := sum(a != b for a, b in zip(before, after, strict=True)):
        yield Change(name, "columns", new=f"{changed:,} words have other tags, trees or MISC")

    olds, news = _placed(old), _placed(new)
    pairs = _pair(olds, news, moved)
    entities = _pair_entities([(olds[a].mention.entity, news[b].mention.entity) for a, b in pairs.items()])
    found = [
        (moved.get(m.words[0], m.words[0]), "mention-removed", m.text, "", m)
        for a, m in enumerate(olds)
        if a not in pairs
    ]
    found += [
        (news[b].words[0], "mention-added", "", news[b].text, news[b])
        for b in set(range(len(news))) - set(pairs.values())
    ]
    names = _entity_names(olds), _entity_names(news)
    for a, b in pairs.items():
        was, now = olds[a], news[b]
        for kind, *texts in _differences(was, now, entities, names):
            found.append((now.words[0], kind, texts[0], texts[1], now))
    for _, kind, was_text, now_text, place in sorted(found, key=lambda item: item[:4]):
        yield Change(
            name, kind, was_text, now_text, place.sentence.id or "", place.sentence.span_of(place.mention)
        )


def _differences(
    was: _Placed, now: _Placed, entities: dict[str, str], names: tuple[dict[str, str], ...]
) -> Iterator[tuple[str, str, str]]:
    if was.text != now.text:
        yield "mention-changed", was.text, now.text
    elif was.head_text != now.head_text:
        yield "head-moved", f"{was.text} ({was.head_text})", f"{now.text} ({now.head_text})"
    if entities.get(was.mention.entity) != now.mention.entity:
        yield (
            "mention-relinked",
            f"{was.text} ({names[0][was.mention.entity]})",
            f"{now.text} ({names[1][now.mention.entity]})",
        )
    described = [
        (
            dict(m.fields),
            [(e(b.antecedent), b.relation) for b in m.bridges],
            list(map(e, m.split_antecedents)),
        )
        for m, e in ((was.mention, entities.get), (now.mention, str))
    ]
    if described[0] != described[1]:
        yield "fields-changed", was.text, now.text


def _placed(document: Document) -> list[_Placed]:
    placed: list[_Placed] = []
    offset = 0
    for sentence in document.sentences:
        placed += (_Placed(sentence, mention, offset) for mention in sentence.mentions)
        offset += len(sentence.words)
    return placed


def _pair(olds: list[_Placed], news: list[_Placed], moved: dict[int, int]) -> dict[int, int]:
    """Mentions on the same words, and then those with the same head."""
    pairs: dict[int, int] = {}
    old_keys = [
        (tuple(map(moved.get, m.words)), moved.get(-1 if m.head is None else m.head, -1)) for m in olds
    ]
    for rule in (0, 1):
        taken = set(pairs.values())
        free: dict[object, int] = {(m.words, m.head)[rule]: b for b, m in enumerate(news) if b not in taken}
        for a, keys in enumerate(old_keys):
            if a not in pairs and keys[rule] in free:
                pairs[a] = free.pop(keys[rule])
    return pairs


def _pair_entities(links: list[tuple[str, str]]) -> dict[str, str]:
    """An entity lives on in the one that took most of its mentions."""
    paired: dict[str, str] = {}
    taken = set()
    for (old, new), _ in Counter(links).most_common():
        if old not in paired and new not in taken:
            paired[old] = new
            taken.add(new)
    return paired


def _entity_names(mentions: list[_Placed]) -> dict[str, str]:
    return {m.mention.entity: f"{m.mention.entity}: {m.text}" for m in reversed(mentions)}
