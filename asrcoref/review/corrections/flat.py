"""A copy in a format such as WebAnno TSV, which has no zeros and no gaps. What it lacks was not deleted."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from asrcoref.core.document import Document, Mention
from asrcoref.formats.corpora.flat import part_with_head
from asrcoref.languages.profile import Language
from asrcoref.review.corrections.anchors import Positions
from asrcoref.review.corrections.derive import Annotation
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
        mentions[words] = Mention(mention.entity, words)
        if old:
            fates.setdefault(old.entity, Counter())[mention.entity] += 1
    seen = {mention.words for mention in shown.values()}
    for hidden in (mention for mention in ours.mentions() if mention.words not in seen):
        # It goes where most of its entity went.
        fate = fates.get(hidden.entity)
        entity = fate.most_common(1)[0][0] if fate else f"unseen {hidden.entity}"
        mentions.setdefault(hidden.words, Mention(entity, hidden.words))
    starts = (overt[start] for start in copy.starts)
    return Annotation(mentions, {ours.sentence_at(p)[1] if _opens(ours, p) else p for p in starts})


def retyped(corrected: Document, original: Document, language: Language) -> Iterator[str]:
    """A changed type, which no correction can hold."""
    copy, silver = Editor(corrected, language), Editor(original, language)
    shown = _as_exported(
        silver, [position for position, word in enumerate(silver.words) if not word.is_empty]
    )
    for mention in copy.mentions():
        before = shown[mention.words].fields.get("etype") if mention.words in shown else None
        after = mention.fields.get("etype", before)
        if before and before != after and f"orig_etype:{before}" not in mention.fields.get("other", ""):
            yield (
                f"corrections hold no entity type, and “{copy.text(mention.words)}” now has {after}. "
                "The rest is recorded, and the document is not signed off. Change types in the source."
            )
            return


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
