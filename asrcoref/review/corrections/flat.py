"""A copy in a format such as WebAnno TSV, which has no zeros and no gaps. What it lacks was not deleted."""

from collections import Counter
from dataclasses import replace

from asrcoref.core.document import Mention
from asrcoref.formats.corpora.flat import part_with_head
from asrcoref.review.corrections.anchors import Positions
from asrcoref.review.corrections.derive import Annotation, type_of
from asrcoref.review.corrections.editor import Editor


def widened(copy: Annotation, ours: Editor) -> Annotation:
    """The copy's annotation on our words, with our zeros, and with our gaps where it left a mention alone."""
    overt = [position for position, word in enumerate(ours.words) if not word.is_empty]
    shown = _as_exported(ours, overt)
    mentions: dict[Positions, Mention] = {}
    fates: dict[str, Counter[str]] = {}
    for span, mention in copy.mentions.items():
        old = shown.get(span)
        words = old.words if old else tuple(range(overt[span[0]], overt[span[-1]] + 1))
        mentions[words] = Mention(mention.entity, words, fields=_type_meant(mention, old))
        if old:
            fates.setdefault(old.entity, Counter())[mention.entity] += 1
    seen = {mention.words for mention in shown.values()}
    for hidden in (mention for mention in ours.mentions() if mention.words not in seen):
        # It goes where most of its entity went.
        fate = fates.get(hidden.entity)
        entity = fate.most_common(1)[0][0] if fate else f"unseen {hidden.entity}"
        mentions.setdefault(hidden.words, Mention(entity, hidden.words, fields=hidden.fields))
    starts = (overt[start] for start in copy.starts)
    return Annotation(mentions, {ours.sentence_at(p)[1] if _opens(ours, p) else p for p in starts})


def _type_meant(mention: Mention, old: Mention | None) -> dict[str, str]:
    """Such a format may lack a type, or have had to rename it."""
    before = type_of(old) if old else ""
    is_renamed = f"orig_etype:{before}" in mention.fields.get("other", "").split(",")
    return {"etype": before if is_renamed else type_of(mention) or before}


def _opens(editor: Editor, position: int) -> bool:
    """Whether only empty nodes stand before it in its sentence."""
    return all(word.is_empty for word in editor.words[editor.sentence_at(position)[1] : position])


def _as_exported(editor: Editor, overt: list[int]) -> dict[Positions, Mention]:
    """Our mentions, by the words that they have in the copy."""
    places = {position: place for place, position in enumerate(overt)}
    flat = []
    for mention in editor.mentions():
        if words := tuple(places[word] for word in mention.words if word in places):
            head = None if mention.head is None else places.get(mention.head)
            flat.append((replace(mention, words=words, head=head), mention))
    shown: dict[Positions, Mention] = {}
    for exported, mention in sorted(flat, key=lambda pair: pair[0].is_discontinuous):
        shown.setdefault(part_with_head(exported), mention)
    return shown
