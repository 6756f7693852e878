"""Split and join sentences, keeping their ids, text, times, speakers and empty nodes true."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from asrcoref.core.annotated import UNMATCHED_KEY
from asrcoref.core.document import MultiwordToken, Sentence, Word, comment_key
from asrcoref.core.trees import PLACEHOLDER, SYNTAX_KEY, format_deps, is_parsed, parse_deps, placeholder
from asrcoref.formats.clock import Interval, covering, word_items, word_times
from asrcoref.review.corrections.anchors import EditError

_SHARED_KEYS = ("speaker", "addressee", "turn_time", UNMATCHED_KEY)
_HEADER_KEYS = ("newdoc", "newpar", "global.", "meta::", "recording")

Piece = tuple[Sentence, range]


def split(sentence: Sentence, at: int, second_id: str) -> tuple[Sentence, Sentence]:
    """The second sentence starts with the word at that position."""
    if mention := next((m for m in sentence.mentions if m.words[0] < at <= m.words[-1]), None):
        raise EditError(f"the mention “{sentence.text_of(mention)}” would lie in two sentences")
    if form := next((form for form, words in sentence.tokens() if words[0] < at <= words[-1]), None):
        raise EditError(f"the break would cut the contraction “{form}”")
    halves = range(at), range(at, len(sentence.words))
    if any(all(sentence.words[position].is_empty for position in half) for half in halves):
        raise EditError("a sentence needs more than empty nodes")
    is_first = {word.id: position < at for position, word in enumerate(sentence.words)}
    for word in sentence.words:
        if any(is_first.get(head, is_first[word.id]) != is_first[word.id] for head, _ in _zero_edges(word)):
            raise EditError("the break would part an empty node from its governor")
    shared = (comment for comment in sentence.comments if comment_key(comment) in _SHARED_KEYS)
    return (
        _with_own_speaker(_assemble([(sentence, halves[0])], sentence.comments)),
        _with_own_speaker(
            _assemble([(sentence, halves[1])], (f"# sent_id = {second_id}", "# text =", *shared))
        ),
    )


def as_projected(half: Sentence, originals: Sequence[Sentence], skipped: int) -> Sentence:
    """A sentence with the id, speaker, times and tree that its words had before any split or join.

    It lies in these sentences, and starts after so many words of the first.
    """
    pieces = [replace(original, mentions=()) for original in originals]
    if spare := sum(len(piece.words) for piece in pieces) - skipped - len(half.words):
        pieces[-1] = split(pieces[-1], len(pieces[-1].words) - spare, "")[0]
    if skipped:
        pieces[0] = split(pieces[0], skipped, half.id or "")[1]
    whole = replace(reduce(join, pieces), mentions=half.mentions)
    return whole.with_comment(UNMATCHED_KEY, None) if half.mentions else whole


def join(first: Sentence, second: Sentence) -> Sentence:
    """The first one's id and speaker stay. Words of another speaker are marked, as projection marks them."""
    if (speaker := second.get("speaker")) and speaker != first.get("speaker"):
        second = _said_by(second, speaker)
    known = {comment_key(comment) for comment in first.comments} | {"speaker", "newpar", "newpar id"}
    comments = (*first.comments, *(c for c in second.comments if comment_key(c) not in known))
    whole = replace(first, comments=comments)
    whole = whole.with_comment(UNMATCHED_KEY, second.get(UNMATCHED_KEY) and first.get(UNMATCHED_KEY))
    whole = _with_times(whole, [times_of(first), times_of(second)])
    return _assemble([(s, range(len(s.words))) for s in (first, second)], whole.comments)


def renumbered(sentence: Sentence, has_tree: bool) -> Sentence:
    """After its words were changed. Their ids need only differ, and a word may lack its governor."""
    return _assemble([(sentence, range(len(sentence.words)))], sentence.comments, has_tree)


def with_speaker(sentence: Sentence, speaker: str) -> Sentence:
    """All its words are then that speaker's. An empty name leaves it with none."""
    return _unmarked(sentence, lambda item: item.startswith("Speaker=")).with_comment(
        "speaker", speaker or None
    )


def with_header(sentence: Sentence, first: Sentence) -> Sentence:
    """The sentence that opens a document once the first is gone, with what that one said of the document."""
    header = [own for own in first.comments if comment_key(own).startswith(_HEADER_KEYS)]
    known = set(map(comment_key, header))
    return replace(
        sentence, comments=(*header, *(c for c in sentence.comments if comment_key(c) not in known))
    )


def times_of(sentence: Sentence) -> Interval | None:
    """When it starts and ends, in seconds."""
    try:
        start, end = map(float, (sentence.get("turn_time") or "").split())
    except ValueError:
        return covering(word_times(sentence))
    return (start, end) if 0 <= start <= end < float("inf") else None


def _with_times(sentence: Sentence, times: list[Interval | None]) -> Sentence:
    """It lasts from the first of these to the last, if any is known."""
    whole = covering(times)
    return sentence.with_comment("turn_time", f"{whole[0]:.3f} {whole[1]:.3f}") if whole else sentence


def _with_own_speaker(sentence: Sentence) -> Sentence:
    """A half in which every word is marked as someone else's is not the first speaker's."""
    items = word_items(sentence)
    firsts = (positions[0] for form, positions in sentence.tokens() if any(map(str.isalnum, form)))
    marks = Counter(items[first].get("Speaker") for first in firsts)
    if not marks or None in marks:
        return sentence
    ((speaker, _),) = marks.most_common(1)
    return _unmarked(sentence, f"Speaker={speaker}".__eq__).with_comment("speaker", speaker)


def _unmarked(sentence: Sentence, is_mark: Callable[[str], bool]) -> Sentence:
    def unmarked(misc: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(item for item in misc if not is_mark(item))

    return replace(
        sentence,
        words=tuple(replace(word, misc=unmarked(word.misc)) for word in sentence.words),
        multiword_tokens=tuple(replace(t, misc=unmarked(t.misc)) for t in sentence.multiword_tokens),
    )


def _said_by(sentence: Sentence, speaker: str) -> Sentence:
    def marked(misc: tuple[str, ...]) -> tuple[str, ...]:
        is_marked = any(item.startswith("Speaker=") for item in misc)
        return misc if is_marked else (*misc, f"Speaker={speaker.replace('|', '/')}")

    tokens = {words[0] for _, words in sentence.tokens() if len(words) == 1}
    return replace(
        sentence,
        words=tuple(
            replace(w, misc=marked(w.misc)) if at in tokens else w for at, w in enumerate(sentence.words)
        ),
        multiword_tokens=tuple(replace(t, misc=marked(t.misc)) for t in sentence.multiword_tokens),
    )


def _zero_edges(word: Word) -> list[tuple[str, str]]:
    """The enhanced edges that a parser could not make again: those to or from an empty node."""
    return [edge for edge in parse_deps(word.deps) if word.is_empty or "." in edge[0]]


def _assemble(pieces: Sequence[Piece], comments: tuple[str, ...], has_trees: bool = False) -> Sentence:
    """One sentence of these stretches of others. It keeps their trees, if each has one."""
    has_trees = has_trees or all(is_parsed(sentence) for sentence, _ in pieces)
    words: list[Word] = []
    tokens: list[MultiwordToken] = []
    mentions = []
    overt = empty = 0
    for sentence, positions in pieces:
        ids = {"0": "0"}
        for word in sentence.words[positions.start : positions.stop]:
            overt, empty = (overt, empty + 1) if word.is_empty else (overt + 1, 0)
            ids[word.id] = f"{overt}.{empty}" if empty else str(overt)
        shift = len(words) - positions.start
        mentions += [mention.shifted(shift) for mention in sentence.mentions if mention.words[0] in positions]
        words += (_renumbered(sentence.words[position], ids, has_trees) for position in positions)
        tokens += (
            replace(token, first=int(ids[str(token.first)]), last=int(ids[str(token.last)]))
            for token in sentence.multiword_tokens
            if str(token.first) in ids
        )
    whole = Sentence(
        tuple(_one_tree(words) if has_trees else words), tuple(mentions), tuple(tokens), comments
    )
    if whole.get("turn_time"):
        whole = _with_times(whole, word_times(whole))
    text = "".join(form + " " * is_spaced for form, _, is_spaced in whole.spaced_tokens()).rstrip()
    whole = whole.with_comment("text", text)
    return whole if has_trees else whole.with_comment(SYNTAX_KEY, PLACEHOLDER)


def _renumbered(word: Word, ids: dict[str, str], has_tree: bool) -> Word:
    """In a tree, a word whose governor is now in another sentence has none until `_one_tree`."""
    kept = parse_deps(word.deps) if has_tree else _zero_edges(word)
    edges = [(ids[head], relation) for head, relation in kept if head in ids]
    # These two name word ids of the old sentence.
    misc = tuple(item for item in word.misc if not item.startswith(("Functor=", "CopyOf=")))
    if word.is_empty:
        return replace(word, id=ids[word.id], deps=format_deps(edges) or "_", misc=misc)
    if has_tree:
        deps = "_" if word.deps == "_" else format_deps(edges)
        return replace(word, id=ids[word.id], head=ids.get(word.head, "_"), deps=deps)
    head, relation = placeholder(int(ids[word.id]))
    deps = "_" if word.deps == "_" else format_deps([(head, relation), *edges])
    return replace(word, id=ids[word.id], head=head, deprel=relation, deps=deps)


def _one_tree(words: Sequence[Word]) -> Iterator[Word]:
    """The first root stays, or else the loose word with most dependents becomes it. The others hang on it."""
    dependents = Counter(word.head for word in words)
    loose = [word for word in words if not word.is_empty and word.head in ("0", "_")]
    root = max(loose, key=lambda w: (w.head == "0", w.deprel != "punct", w.head == "_" and dependents[w.id]))
    for word in words:
        edges = parse_deps(word.deps)
        if word not in loose:
            # Its only enhanced edge may have led out of the sentence.
            yield word if word.deps else replace(word, deps=f"{word.head}:{word.deprel}")
            continue
        # UD sets two clauses side by side with `parataxis`, and has `dep` for a relation that is unknown.
        relation = "parataxis" if word.head == "0" else "punct" if word.deprel == "punct" else "dep"
        edge = ("0", "root") if word is root else (root.id, relation)
        deps = "_" if word.deps == "_" else format_deps([edge, *(own for own in edges if own[0] != "0")])
        yield replace(word, head=edge[0], deprel=edge[1], deps=deps)
