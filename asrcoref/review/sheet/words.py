"""The words that were changed in a cell of the sheet."""

from urllib.parse import unquote

from asrcoref.core.transcript import Token
from asrcoref.review.corrections.anchors import EditError, escaped, items, spell
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.moves import hunks
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.corrections.wording import forms_of, joined, typed
from asrcoref.review.sheet.cells import JOIN, SPLIT, plain

# A cell that has lost more than so many of its words, and more than half, was cut short or is another row's.
_MAX_LOST = 3

WordChange = tuple[range, list[Token]]


def changed_words(text: str, editor: Editor, span: range) -> tuple[str, list[WordChange]]:
    """The cell with its new words cut into tokens, and what they replace of these words, the last first."""
    found = items(text)
    places = [at for at, item in enumerate(found) if _is_word(item, at)]
    old = [plain(unquote(spell(word))) for word in editor.words[span.start : span.stop]]
    changes = []
    for hunk in reversed(list(hunks(old, [plain(unquote(found[at].lstrip("*"))) for at in places]))):
        tokens: list[Token] = []
        for at in places[hunk.new.start : hunk.new.stop]:
            if (form := found[at].lstrip("*")).startswith("∅"):
                raise EditError("an empty node cannot be added or changed. Put it back")
            own, stars = typed(unquote(form), editor.language), found[at].removesuffix(form)
            *first, last = [*map(escaped, forms_of(own))] or [""]
            found[at], tokens = " ".join([*first, stars + last]), joined(tokens, own)
        if list(map(plain, forms_of(tokens))) != old[hunk.old.start : hunk.old.stop]:
            changes.append((range(span.start + hunk.old.start, span.start + hunk.old.stop), tokens))
    if not places or sum(len(lost) for lost, _ in changes) > max(_MAX_LOST, len(span) / 2):
        raise EditError(
            "most of its words are not the sentence's. Put them back, or correct them in `review`"
        )
    return " ".join(found), changes


def make_changes(patch: Patch, span: range, changes: list[WordChange]) -> None:
    for words, tokens in changes:
        if words:
            patch.reword(words, tokens)
        elif words.start == span.start:
            patch.insert(words.start, tokens)
        else:
            patch.insert(words.start - 1, tokens, is_after=True)


def _is_word(item: str, place: int) -> bool:
    is_mark = item in ("[", "]", SPLIT) or item.startswith("#") or (item == JOIN and place == 0)
    return not is_mark and bool(item.lstrip("*"))
