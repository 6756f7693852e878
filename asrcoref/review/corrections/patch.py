"""A silver document with its corrections replayed, ready for more."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from asrcoref.core.document import STANDARD_FIELDS, Document
from asrcoref.core.transcript import Token
from asrcoref.core.version import __version__
from asrcoref.corpus.strict import standardise
from asrcoref.languages.profile import Language, fold
from asrcoref.review.corrections.anchors import Anchor, EditError, Locator, Positions, spell
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.file import Action, Correction, reviewer_name
from asrcoref.review.corrections.wording import (
    as_text,
    forms_of,
    joined,
    read_wording,
    tokens_in,
    typed,
    write_wording,
)


def editable(document: Document) -> Document:
    """A type and a fixed head need fields that another dialect of CorefUD may lack."""
    return document if set(STANDARD_FIELDS) <= set(document.entity_fields) else standardise(document)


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
        self.silver_locator: Locator = (
            earlier.silver_locator if earlier else Locator(self.editor.words, language)
        )
        self.locator = self.silver_locator
        """Each correction's anchors are in the text as the corrections before it left it."""
        self._found: dict[tuple[str, Anchor], Positions] = earlier._found if earlier else {}
        self.corrections: list[Correction] = []
        self.stale: dict[int, str] = {}
        """Why a correction no longer fits, by its index."""
        self.restored: dict[Positions, str] = {}
        """For each mention that stands for a dropped one, that one's id in the ledger."""
        self.last_reworded: Positions = ()
        """The words that the last correction of words left, or else one beside those that it deleted."""
        self.applied = 0
        self._accepted = bytearray(len(self.editor.words))
        self._signed: str | None = None
        self._has_new_labels = False
        """Whether a speaker or a type was corrected, of which a first fingerprint knows nothing."""
        for correction in corrections:
            self.replay(correction)

    def edit(
        self, action: Action, span: Positions = (), target: Positions | None = None, detail: str = ""
    ) -> None:
        """Make a correction and record it, or raise `EditError`."""
        if action == Action.SIGN_OFF:
            detail = f"{self.editor.fingerprint(self._all)} {__version__}"
        elif action in (Action.ACCEPT, Action.JOIN, Action.SPEAKER):
            index, start, _ = self.editor.sentence_at(span[0])
            span = (start,)
            if action == Action.ACCEPT:
                detail = f"{self.editor.fingerprint([index])} {detail}".strip()
        anchors = [self.locator.anchor(words) if words else None for words in (span, target)]
        self._apply(action, span, target, detail)
        self.corrections.append(Correction(action, anchors[0], anchors[1], detail))

    def retype(self, span: Positions, text: str) -> None:
        """Put what a reviewer typed in place of these words. A token that they kept stays as it was cut."""
        _, start, sentence = self.editor.sentence_at(span[0])
        old = list(tokens_in(sentence, range(span[0] - start, span[-1] + 1 - start)))
        if " ".join(text.split()) == as_text(old):
            raise EditError("those are the words already")
        cuts = {token.form: token.words for token in old}
        tokens = [
            replace(own, words=cuts.get(own.form, own.words)) for own in typed(text, self.editor.language)
        ]
        self.edit(Action.REPLACE, span, detail=write_wording(tokens))

    def reword(self, span: range, tokens: Sequence[Token]) -> None:
        """With no tokens, the words are deleted."""
        self.edit(Action.REPLACE, tuple(span), detail=write_wording(tokens))

    def insert(self, position: int, tokens: Sequence[Token], is_after: bool = False) -> None:
        """Before the token at that position, or after it. The correction names that token, and keeps it."""
        _, start, sentence = self.editor.sentence_at(position)
        own = next((own for _, own in sentence.tokens() if own[-1] >= position - start), (position - start,))
        kept = list(tokens_in(sentence, range(own[0], own[-1] + 1)))
        left, right = (kept, list(tokens)) if is_after else (list(tokens), kept)
        self.reword(range(start + own[0], start + own[-1] + 1), joined(left, right))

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
    def is_as_signed(self) -> bool:
        """Whether it is exactly the document that was last signed off. `review.gold` says if it is gold."""
        return self._signed is not None and self._has_fingerprint(self._all, self._signed)

    @property
    def has_first_sign_off(self) -> bool:
        """Whether it is as it was signed off in corrections of version 1 or 2."""
        return not self._has_new_labels and self._signed == self.editor.first_fingerprint(self._all)

    @property
    def last_sign_off(self) -> Correction | None:
        """Unless the reviewer has edited since."""
        done = (c for c in reversed(self.corrections) if c.action.is_edit or c.action == Action.SIGN_OFF)
        last = next((line for line in done if not line.is_withdrawn), None)
        return last if last and last.action == Action.SIGN_OFF else None

    @property
    def _all(self) -> range:
        return range(len(self.editor.sentences))

    def _has_fingerprint(self, indices: Sequence[int], known: str) -> bool:
        if known == self.editor.fingerprint(indices):
            return True
        return not self._has_new_labels and known == self.editor.first_fingerprint(indices)

    def locate(self, anchor: Anchor) -> Positions:
        if (span := self._found.get(key := (self.editor.wording, anchor))) is None:
            span = self._found[key] = self.locator.locate(anchor)
        return span

    def replay(self, correction: Correction) -> None:
        """Add a recorded correction. If it no longer fits, it is stale."""
        self.corrections.append(correction)
        if correction.is_withdrawn:
            return
        action, locate = correction.action, self.locate
        try:
            if action == Action.REPLACE and correction.words:
                self._replace_again(correction.words, correction.detail)
                return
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

    def _replace_again(self, anchor: Anchor, wording: str) -> None:
        """A better transcript may have the new words already, and none may then be inserted a second time."""
        forms, fault = forms_of(read_wording(wording)), None
        try:
            span = self.locate(anchor)
        except EditError as error:
            fault = error
        else:
            if len(forms) <= len(anchor.marked) or self._has_its_neighbours(anchor, span):
                self._apply(Action.REPLACE, span, None, wording)
                return
        with suppress(EditError):
            if (after := anchor.reworded(forms)).marked and self.locate(after):
                self.applied += 1
                return
        raise fault or EditError(f"the words next to “{anchor.text}” have changed")

    def _has_its_neighbours(self, anchor: Anchor, span: Positions) -> bool:
        before, after = anchor.words[: anchor.marked[0]][-2:], anchor.words[anchor.marked[-1] + 1 :][:2]
        around = self.editor.words[: span[0]][-2:], self.editor.words[span[-1] + 1 : span[-1] + 3]
        return all(
            all(fold(old) == fold(spell(new)) for old, new in pairs)
            for pairs in (
                zip(before[::-1], around[0][::-1], strict=False),
                zip(after, around[1], strict=False),
            )
        )

    def _replace(self, span: Positions, wording: str) -> None:
        editor, size = self.editor, len(self.editor.words)
        index, start, old = editor.sentence_at(span[0])
        is_accepted, follow = self.is_accepted(index), editor.reword(span, read_wording(wording))
        words = len(old.words) + len(editor.words) - size
        self._accepted[start : start + len(old.words)] = bytes([is_accepted]) * words
        self.restored = {now: name for was, name in self.restored.items() if (now := follow(was))}
        self.locator = Locator(editor.words, editor.language, self.locator)
        left = range(span[0], span[-1] + 1 + len(editor.words) - size)
        self.last_reworded = tuple(left) or (min(span[0], len(editor.words) - 1),)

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
            case Action.REPLACE:
                self._replace(span, detail)
            case Action.SPEAKER:
                editor.set_speaker(span[0], reviewer_name(detail))
                self._has_new_labels = True
            case Action.TYPE:
                editor.set_type(span, detail)
                self._has_new_labels = True
            case Action.ACCEPT:
                index, start, sentence = editor.sentence_at(span[0])
                if self._has_fingerprint([index], detail.partition(" ")[0]):
                    self._accepted[start : start + len(sentence.words)] = b"\1" * len(sentence.words)
            case Action.FOLLOW | Action.SETTLE:
                pass
            case Action.SIGN_OFF:
                self._signed = detail.partition(" ")[0]
            case _:
                raise EditError(f"'{action}' needs a target")
        self.applied += action.is_edit
