"""A silver document with its corrections replayed, ready for more."""

from collections.abc import Iterable
from dataclasses import replace

from asrcoref.core.document import Document
from asrcoref.core.version import __version__
from asrcoref.corpus.strict import standardise
from asrcoref.languages.profile import Language
from asrcoref.review.corrections.anchors import Anchor, EditError, Locator, Positions, spell
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.file import Action, Correction


def editable(document: Document) -> Document:
    """A fixed head needs the fields `head` and `other`, which another dialect of CorefUD may lack."""
    return document if {"eid", "head", "other"} <= set(document.entity_fields) else standardise(document)


class Patch:
    def __init__(
        self,
        silver: Document,
        language: Language,
        corrections: Iterable[Correction] = (),
        earlier: "Patch | None" = None,
    ) -> None:
        """An `earlier` patch of the same document spares this one the search for its anchors."""
        self.editor = Editor(editable(silver), language)
        self.locator: Locator = earlier.locator if earlier else Locator(self.editor.words, language)
        self._found: dict[Anchor, Positions] = earlier._found if earlier else {}
        self.corrections: list[Correction] = []
        self.stale: dict[int, str] = {}
        """Why a correction no longer fits, by its index."""
        self.restored: dict[Positions, str] = {}
        """For each mention that stands for a dropped one, that one's id in the ledger."""
        self.settled: dict[tuple[Positions, str], str] = {}
        """By its first words and its kind, each difference between reviewers, and whose side was taken."""
        self.applied = 0
        self._accepted = bytearray(len(self.editor.words))
        self._signed: str | None = None
        for correction in corrections:
            self.replay(correction)

    def edit(
        self, action: Action, span: Positions = (), target: Positions | None = None, detail: str = ""
    ) -> None:
        """Make a correction and record it, or raise `EditError`."""
        if action == Action.SIGN_OFF:
            if self.stale:
                raise EditError("some corrections no longer fit. Make them again or not, then withdraw them")
            detail = f"{self._fingerprint()} {__version__}"
        elif action in (Action.ACCEPT, Action.JOIN):
            index, start, _ = self.editor.sentence_at(span[0])
            span = (start,)
            detail = f"{self.editor.fingerprint([index])} {detail}".strip() if action == Action.ACCEPT else ""
        self._apply(action, span, target, detail)
        anchors = (self.locator.anchor(words) if words else None for words in (span, target))
        self.corrections.append(Correction(action, next(anchors), next(anchors), detail))

    def withdraw(self, index: int) -> None:
        """A stale correction is no longer replayed. Its line stays, and goes last, where undo finds it."""
        if self.stale.pop(index, None) is None:
            raise EditError("only a correction that no longer fits can be withdrawn")
        self.corrections.append(replace(self.corrections.pop(index), is_withdrawn=True))
        self.stale = {other - (other > index): why for other, why in self.stale.items()}

    def why_stale(self) -> list[str]:
        """The line, the action and the cause of each correction that no longer fits."""
        return [
            f"{self.corrections[i].line}: {self.corrections[i].action}: {why}."
            for i, why in self.stale.items()
        ]

    def is_accepted(self, index: int) -> bool:
        start = self.editor.starts[index]
        return self._accepted.find(0, start, start + len(self.editor.sentences[index].words)) < 0

    @property
    def is_gold(self) -> bool:
        """The document is exactly the one that was signed off, and no correction is in doubt."""
        return self._signed is not None and not self.stale and self._signed == self._fingerprint()

    @property
    def lapsed_sign_off(self) -> Correction | None:
        """One that no longer holds, though the reviewer has not edited since."""
        notes = (Action.ACCEPT, Action.SETTLE)
        done = (c for c in reversed(self.corrections) if c.action not in notes and not c.is_withdrawn)
        last = next(done, None)
        return last if last and last.action == Action.SIGN_OFF and not self.is_gold else None

    def _fingerprint(self) -> str:
        return self.editor.fingerprint(range(len(self.editor.sentences)))

    def locate(self, anchor: Anchor) -> Positions:
        if (span := self._found.get(anchor)) is None:
            span = self._found[anchor] = self.locator.locate(anchor)
        return span

    def replay(self, correction: Correction) -> None:
        """Add a recorded correction. If it no longer fits, it is stale."""
        self.corrections.append(correction)
        if correction.is_withdrawn:
            return
        action, locate = correction.action, self.locate
        try:
            span = locate(correction.words) if correction.words else ()
            target = locate(correction.target) if correction.target else None
            if correction.words and action in (Action.SPLIT, Action.JOIN):
                span = (self._with_new_opening(correction.words, span[0]),)
            if self._is_done(action, span, target):
                self.applied += 1
            else:
                self._apply(action, span, target, correction.detail)
        except EditError as error:
            # An accepted sentence that has changed is not a lost correction. It returns to the queue.
            if action.is_edit:
                self.stale[len(self.corrections) - 1] = str(error)

    def _is_done(self, action: Action, span: Positions, target: Positions | None) -> bool:
        """Whether a better projection or transcript has made the correction already."""
        editor = self.editor
        match action:
            case Action.ADD if editor.find(span):
                if target:
                    editor.link(span, target)
                return True
            case Action.DELETE:
                # A mention with an edge on these words may be the same one, which now lies otherwise.
                return all({m.words[0], m.words[-1]}.isdisjoint(span) for m in editor.neighbours(span[0]))
            case Action.MOVE if target:
                return not editor.find(span) and bool(editor.find(target))
            case Action.SPLIT:
                return self._opens_sentence(span[0])
            case Action.JOIN:
                return not self._opens_sentence(span[0])
        return False

    def _with_new_opening(self, anchor: Anchor, position: int) -> int:
        """A new transcript may open the sentence with a dash or a quote. The break is then before that."""
        _, start, _ = self.editor.sentence_at(position)
        before = self.editor.words[start:position]
        is_new = before and anchor.words[: anchor.marked[0]][-1:] != (spell(before[-1]),)
        return start if is_new and not any(self.editor.language.keys(w.form) for w in before) else position

    def _opens_sentence(self, position: int) -> bool:
        return position == self.editor.sentence_at(position)[1]

    def _apply(self, action: Action, span: Positions, target: Positions | None, detail: str) -> None:
        editor = self.editor
        match action:
            case Action.ADD:
                editor.add(span, target)
                if detail:
                    self.restored[span] = detail
            case Action.DELETE:
                editor.delete(span)
                self.restored.pop(span, None)
            case Action.MOVE if target:
                editor.move(span, target)
                if span in self.restored:
                    self.restored[target] = self.restored.pop(span)
            case Action.HEAD if target:
                editor.set_head(span, target[0])
            case Action.LINK if target:
                editor.link(span, target)
            case Action.UNLINK:
                editor.link(span, None)
            case Action.MERGE if target:
                editor.merge(span, target)
            case Action.SPLIT:
                editor.split(span[0])
            case Action.JOIN:
                editor.join(span[0])
            case Action.ACCEPT:
                index, start, sentence = editor.sentence_at(span[0])
                if editor.fingerprint([index]) == detail.partition(" ")[0]:
                    self._accepted[start : start + len(sentence.words)] = b"\1" * len(sentence.words)
            case Action.SETTLE:
                kind, _, who = detail.partition(" ")
                self.settled[span, kind] = who
            case Action.SIGN_OFF:
                self._signed = detail.partition(" ")[0]
            case _:
                raise EditError(f"'{action}' needs a target")
        self.applied += action.is_edit
