"""Replace some words of a sentence. Its mentions, times, spaces and tree follow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from asrcoref.core.conllu.brackets import reads_back
from asrcoref.core.document import Mention, MultiwordToken, Sentence, Word, reading_order
from asrcoref.core.transcript import Token
from asrcoref.core.trees import is_parsed, parse_deps
from asrcoref.formats.clock import Interval, covering, word_items, word_times
from asrcoref.languages.profile import fold
from asrcoref.review.corrections import sentences
from asrcoref.review.corrections.anchors import EditError, Positions
from asrcoref.review.corrections.moves import Hunk, Moves, hunks
from asrcoref.review.corrections.wording import are_glued, forms_of, tokens_in

_GLUED = "SpaceAfter=No"
_OF_TOKEN = ("AlignBegin=", "AlignEnd=", "SpaceAfter=", "Speaker=")


@dataclass(frozen=True)
class Reworded:
    sentence: Sentence
    """It may have no word left."""
    moves: Moves
    mentions: dict[Positions, Mention]
    """Those that are left, by their old words."""


def reword(sentence: Sentence, span: range, tokens: Sequence[Token]) -> Reworded:
    if any(sentence.words[position].is_empty for position in span):
        raise EditError("an empty node is not a word that was said. Select only words")
    span, tokens = _with_neighbours(sentence, span, tokens)
    old = [word.form for word in sentence.words]
    new = [*old[: span.start], *forms_of(tokens), *old[span.stop :]]
    said, written = map(fold, old[span.start : span.stop]), map(fold, forms_of(tokens))
    changes = [
        Hunk(*(range(span.start + side.start, span.start + side.stop) for side in hunk))
        for hunk in hunks(list(said), list(written))
    ]
    moves = Moves(old, new, changes)
    mentions = moves.mentions(sentence.mentions)
    if not new:
        return Reworded(replace(sentence, words=(), mentions=()), moves, mentions)
    if not reads_back(list(mentions.values())):
        raise EditError("the parts of two mentions of one entity would mix. Change those mentions first")
    words, contractions = _words(sentence, span, tokens, moves, _times(sentence, moves, changes, len(new)))
    _check_empty_nodes(sentence, words)
    placed = tuple(sorted(mentions.values(), key=reading_order))
    draft = Sentence(tuple(words), placed, tuple(contractions), sentence.comments)
    return Reworded(sentences.renumbered(draft, is_parsed(sentence)), moves, mentions)


def _with_neighbours(sentence: Sentence, span: range, tokens: Sequence[Token]) -> tuple[range, list[Token]]:
    """The span grows to whole tokens, and over the token before, since the space after that may change."""
    forms, places, spaces = zip(*sentence.spaced_tokens(), strict=True)
    first, last = (next(n for n, own in enumerate(places) if own[-1] >= edge) for edge in (span[0], span[-1]))
    start, stop = places[first][0], places[last][-1] + 1
    if first and len(places[first - 1]) == start - places[first - 1][0]:
        start = places[first - 1][0]
    if any(word.is_empty for word in sentence.words[start:stop]):
        raise EditError("an empty node stands inside a contraction there, so those words cannot be changed")
    before = list(tokens_in(sentence, range(start, span.start)))
    whole = [*before, *tokens, *tokens_in(sentence, range(span.stop, stop))]
    following = forms[last + 1] if last + 1 < len(forms) else ""
    # Where the old words do not explain why there was no space, as beside a quote, there is still none.
    stays_glued = set()
    if before and not (before[-1].space_after or are_glued(before[-1].form, forms[first])):
        stays_glued.add(len(before) - 1)
    if not (spaces[last] or are_glued(forms[last], following)):
        stays_glued.add(len(whole) - 1)
    for edge in {len(before) - 1, len(before) + len(tokens) - 1, len(whole) - 1} - {-1}:
        right = whole[edge + 1].form if edge + 1 < len(whole) else following
        is_glued = edge in stays_glued or are_glued(whole[edge].form, right)
        whole[edge] = replace(whole[edge], space_after=not (right and is_glued))
    return range(start, stop), whole


def _times(sentence: Sentence, moves: Moves, changes: Sequence[Hunk], size: int) -> list[Interval | None]:
    """New words share the time of those that they replace, or else the pause in which they were put."""
    old, new = word_times(sentence), list[Interval | None]([None] * size)
    for own, targets in zip(old, moves.targets, strict=True):
        for target in targets:
            new[target] = own
    for hunk in (hunk for hunk in changes if hunk.new and len(hunk.old) != len(hunk.new)):
        before, after = covering(old[: hunk.old.start]), covering(old[hunk.old.stop :])
        edges = [*(before or ())[1:], *(after or ())[:1]]
        if whole := covering(old[hunk.old.start : hunk.old.stop]) or (edges and (min(edges), max(edges))):
            step = (whole[1] - whole[0]) / len(hunk.new)
            for number, position in enumerate(hunk.new):
                new[position] = whole[0] + number * step, whole[0] + (number + 1) * step
    return new


def _words(
    sentence: Sentence, span: range, tokens: Sequence[Token], moves: Moves, times: Sequence[Interval | None]
) -> tuple[list[Word], list[MultiwordToken]]:
    """A word that stands for an old one has that one's id and governor. The others have ids past the last."""
    old, items = sentence.words, word_items(sentence)
    origins = {moves.targets[position][-1]: position for position in span if moves.targets[position]}
    inside = {old[position].id for position in span}
    words = list(old[: span.start])
    contractions = [token for token in sentence.multiword_tokens if str(token.first) not in inside]
    speaker = items[span.start].get("Speaker")
    for token in tokens:
        first = len(words)
        for form in token.words or (token.form,):
            origin = origins.get(len(words))
            speaker = speaker if origin is None else items[origin].get("Speaker")
            fresh = Word(str(len(old) + len(words) + 1), form, deps="_" if old[0].deps == "_" else "0:root")
            words.append(_respelt(fresh if origin is None else old[origin], form, is_new=origin is None))
        is_timed = any(map(str.isalnum, token.form))
        misc = tuple(_misc(token, covering(list(times[first : len(words)])) if is_timed else None, speaker))
        if token.words:
            contractions.append(MultiwordToken(int(words[first].id), int(words[-1].id), token.form, misc))
        else:
            words[-1] = replace(words[-1], misc=tuple(sorted((*words[-1].misc, *misc))))
    words += old[span.stop :]
    places = {word.id: position for position, word in enumerate(words)}
    return words, sorted(contractions, key=lambda token: places[str(token.first)])


def _respelt(word: Word, form: str, is_new: bool) -> Word:
    word = replace(word, misc=tuple(item for item in word.misc if not item.startswith(_OF_TOKEN)))
    if word.form == form and not is_new:
        return word
    upos = "X" if any(map(str.isalnum, form)) else "PUNCT"
    return replace(word, form=form, lemma="_", upos=upos, xpos="_", feats="_")


def _misc(token: Token, time: Interval | None, speaker: str | None) -> Iterator[str]:
    if time:
        yield from (f"AlignBegin={round(time[0] * 1000)}", f"AlignEnd={round(time[1] * 1000)}")
    if not token.space_after:
        yield _GLUED
    if speaker:
        yield f"Speaker={speaker}"


def _check_empty_nodes(sentence: Sentence, words: Sequence[Word]) -> None:
    gone = {word.id for word in sentence.words} - {word.id for word in words}
    governors = {head for word in words if word.is_empty for head, _ in parse_deps(word.deps)}
    if gone & governors or all(word.is_empty for word in words):
        raise EditError("an empty node depends on those words, so they cannot be deleted")
