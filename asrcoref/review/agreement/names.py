"""Digests by which a settlement knows a difference again, and what it had there.

They rest on the silver words around a place, so a correction elsewhere does not change them.
"""

from collections.abc import Iterator

from asrcoref.review.agreement.differences import Disagreement, HeldMention
from asrcoref.review.corrections.anchors import Locator, Positions
from asrcoref.review.corrections.derive import Annotation, type_of
from asrcoref.review.corrections.editor import Editor, digest


class PlaceNames:
    def __init__(self, silver: Locator) -> None:
        self._silver, self._known = silver, dict[int, str]()

    def of_difference(self, editor: Editor, difference: Disagreement, is_agreed: bool = False) -> str:
        def named(held: HeldMention) -> list[list[str]]:
            head = () if held.head is None else (held.head,)
            return [self._edges(editor, span) for span in (held.words, head, *held.partners[:1])]

        place = difference.spans[0]
        if words := difference.readings[0].words:
            # The word before them is one that nobody has changed.
            place = (words[1].old.start - 1,) if words[1].old.start else ()
        has = [
            (own.value, own.starts_sentence, list(map(named, own.mentions))) for own in difference.readings
        ]
        return f"{difference.kind}:{digest((self._edges(editor, place), has, is_agreed))}"

    def of_standing(self, editor: Editor, standing: Annotation, difference: Disagreement) -> str:
        if words := difference.readings[0].words:
            return digest(editor.text(words[1].old))
        if difference.kind in ("break", "speaker"):
            return digest((difference.position in standing.starts, standing.speaker_at(difference.position)))
        return digest(list(self._mentions(editor, standing, difference)))

    def _mentions(self, editor: Editor, standing: Annotation, difference: Disagreement) -> Iterator[object]:
        spans, words = difference.spans, {word for span in difference.spans for word in span}
        if difference.kind == "mention":
            yield [self._edges(editor, own) for own in sorted(filter(words.intersection, standing.mentions))]
        for mention in filter(None, map(standing.mentions.get, spans)):
            yield self._edges(editor, mention.words)
            if difference.kind == "head":
                yield self._edges(editor, (mention.head or 0,))
            elif difference.kind == "type":
                yield type_of(mention)
            else:
                others = (own for own in standing.members[mention.entity] if own not in spans)
                nearest = min(others, key=lambda own: abs(own[0] - mention.words[0]), default=())
                yield self._edges(editor, nearest)

    def _edges(self, editor: Editor, span: Positions) -> list[str]:
        edges = [editor.sources[position] for position in (*span[:1], *span[-1:])]
        for edge in set(edges) - self._known.keys():
            self._known[edge] = str(self._silver.anchor((edge,)))
        return [self._known[edge] for edge in edges]
