"""Two versions of a document's text: where they differ, and how to take words from one into the other."""

from collections.abc import Hashable
from itertools import pairwise

from asrcoref.core.transcript import Token
from asrcoref.corpus.recordings import nfc
from asrcoref.review.corrections.anchors import EditError
from asrcoref.review.corrections.derive import Annotation
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.moves import Hunk, Moves, hunks
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.corrections.wording import tokens_in


def forms(editor: Editor, span: range | None = None) -> list[str]:
    return [
        nfc(word.form) for word in (editor.words if span is None else editor.words[span.start : span.stop])
    ]


def changes(old: Editor, new: Editor, share_silver: bool = True) -> list[Hunk]:
    """Where both come from one silver document, each word is known, and a repeated one is not mistaken."""
    if share_silver and old.wording == new.wording:
        return []
    # Some formats have no contractions.
    has_contractions = any(sentence.multiword_tokens for sentence in new.sentences)
    found = hunks(*(_items(own, share_silver, has_contractions) for own in (old, new)))
    return [hunk for hunk in found if forms(old, hunk.old) != forms(new, hunk.new)]


def _items(editor: Editor, with_sources: bool, with_contractions: bool) -> list[Hashable]:
    """Each word goes with its contraction, so that a contraction changes whole."""
    written = {
        position: form
        for start, sentence in zip(editor.starts, editor.sentences, strict=True)
        if with_contractions and sentence.multiword_tokens
        for form, positions in sentence.tokens(start)
        if len(positions) > 1
        for position in positions
    }
    return [
        (form, word.is_empty, written.get(position), with_sources and editor.sources[position])
        for position, (form, word) in enumerate(zip(forms(editor), editor.words, strict=True))
    ]


def moves_between(old: Editor, new: Editor) -> Moves:
    return Moves(forms(old), forms(new), changes(old, new))


def carried(editor: Editor, onto: Editor) -> Annotation:
    """The annotation of one version, on the words of the other."""
    own = Annotation.of(editor)
    if editor.wording == onto.wording:
        return own
    moves, theirs = moves_between(editor, onto), Annotation.of(onto).speakers
    speakers, done = dict[int, str](), 0
    for start, stop in pairwise([*editor.starts, len(editor.words)]):
        if span := moves.span(tuple(range(start, stop))):
            # Words that only the other has, between two sentences, keep the breaks that it gives them.
            *between, first = [at for at in range(done, span[0] + 1) if at in theirs] or [span[0]]
            speakers |= {at: theirs[at] for at in between} | {first: own.speakers[start]}
            done = span[-1] + 1
    speakers |= {at: speaker for at, speaker in theirs.items() if at >= done}
    mentions = {mention.words: mention for mention in moves.mentions(own.mentions.values()).values()}
    return Annotation(mentions, set(speakers), speakers, onto.words)


def tokens_of(editor: Editor, span: range) -> list[Token]:
    pieces = ((editor.sentence_at(piece.start), piece) for piece in _by_sentence(editor, span))
    return [
        token
        for (_, start, sentence), piece in pieces
        for token in tokens_in(sentence, range(piece.start - start, piece.stop - start))
    ]


def take_words(patch: Patch, hunk: Hunk, theirs: Editor) -> None:
    """Add the corrections that put the other version's words in place of ours. No earlier word moves."""
    ours, (old, new) = patch.editor, hunk
    if any(word.is_empty for word in theirs.words[new.start : new.stop]):
        raise EditError("no correction can add or change an empty node")
    pieces = _by_sentence(ours, old)
    if new and (opening := _opening(theirs, new)) and (own := _opening(ours, old)) is not None:
        _put(patch, own, tokens_of(theirs, opening))
        pieces, new = pieces[: len(pieces) - bool(own)], range(new.start, opening.start)
    for piece in reversed(pieces[1:]):
        patch.reword(piece, [])
    if pieces:
        patch.reword(pieces[0], tokens_of(theirs, new))
    elif new:
        patch.insert(max(old.start - 1, 0), tokens_of(theirs, new), is_after=old.start > 0)


def _put(patch: Patch, span: range, tokens: list[Token]) -> None:
    if span:
        patch.reword(span, tokens)
    else:
        patch.insert(span.start, tokens)


def _opening(editor: Editor, span: range) -> range | None:
    """The span's last words, if they open the sentence of the word after it."""
    if span.stop == len(editor.words):
        return None
    start = editor.sentence_at(span.stop)[1]
    return range(start, span.stop) if start >= span.start else None


def _by_sentence(editor: Editor, span: range) -> list[range]:
    edges = [span.start, *(start for start in editor.starts if start in span[1:]), span.stop]
    return [range(*pair) for pair in pairwise(edges)] if span else []
