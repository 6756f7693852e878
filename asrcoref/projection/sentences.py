"""Turn a draft into sentences, with their text, speakers, times and placeholder trees."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from asrcoref.core.annotated import UNANNOTATED
from asrcoref.core.document import Mention, MultiwordToken, Sentence, Word
from asrcoref.core.memory import quick
from asrcoref.core.transcript import Token
from asrcoref.core.trees import PLACEHOLDER, SYNTAX_KEY, format_deps, placeholder
from asrcoref.projection.alignment.arrays import changes
from asrcoref.projection.alignment.credits import is_credits
from asrcoref.projection.draft import Draft, Node

# A sentence with no mention, and a smaller share of its words linked, has no human counterpart.
MIN_LINKED = 0.3

_word, _sentence = quick(Word), quick(Sentence)


def sentence_spans(draft: Draft) -> list[range]:
    """The nodes of each sentence, once those that a mention crosses are joined."""
    numbers = np.array([node.sentence for node in draft.nodes], int)
    starts = np.flatnonzero(changes(numbers) & ~np.isin(numbers, list(draft.joined))).tolist()
    return [range(*ends) for ends in pairwise([*sorted(draft.breaks.union(starts)), len(numbers)])]


def why_unmatched(draft: Draft, span: range) -> str | None:
    """`credits`, `loop` or `speech`, if the human text has nothing for this sentence."""
    spoken = [node for node in draft.nodes[span.start : span.stop] if node.is_spoken]
    if not spoken or sum(bool(node.sources) for node in spoken) >= MIN_LINKED * len(spoken):
        return None
    keys = _keys(spoken, draft)
    if is_credits(keys, draft.language):
        return "credits"
    reach = 2 * len(span) + 4
    around = (
        draft.nodes[max(0, span.start - reach) : span.start],
        draft.nodes[span.stop : span.stop + reach],
    )
    before, after = (_keys(nodes, draft) for nodes in around)
    is_loop = keys in (before[-len(keys) :], after[: len(keys)]) or len(set(keys)) * 3 <= len(keys)
    return "loop" if is_loop else "speech"


def _keys(nodes: Sequence[Node], draft: Draft) -> list[str]:
    return [key for node in nodes if node.parents is None for key in draft.language.keys(node.form)]


def build_sentence(draft: Draft, span: range, name: str, mentions: tuple[Mention, ...] = ()) -> Sentence:
    nodes = draft.nodes[span.start : span.stop]
    overt = [node for node in nodes if node.parents is None]
    part = slice(overt[0].token, overt[-1].token + 1)
    tokens = draft.text.tokens[part]
    if not tokens[-1].space_after:
        # Whatever followed may be cut away, so a sentence always ends with a space.
        tokens[-1] = replace(tokens[-1], space_after=True)
    speaker = _speaker(draft, nodes, tokens)

    miscs: list[tuple[str, ...]] = []
    ranges = []
    for token in tokens:
        misc = (
            () if token.space_after and token.start is None and not token.speaker else _misc(token, speaker)
        )
        if token.words:
            ranges.append(MultiwordToken(len(miscs) + 1, len(miscs) + len(token.words), token.form, misc))
            miscs += [()] * len(token.words)
        else:
            miscs.append(misc)
    positions = span if len(overt) == len(nodes) else [at for at in span if draft.nodes[at].parents is None]
    for index in map(positions.index, draft.silent.intersection(positions)):
        miscs[index] = tuple(sorted((*miscs[index], UNANNOTATED)))
    words = [
        _overt_word(number, node.form, node.is_spoken, misc)
        if misc
        else _bare_word(number, node.form, node.is_spoken)
        for number, (node, misc) in enumerate(zip(overt, miscs, strict=True), 1)
    ]
    if len(overt) < len(nodes):
        ids = list(_ids(nodes))
        for at, node in enumerate(nodes):
            if node.parents is not None:
                deps, misc = _deps(node, draft, span, ids), _own_misc(node, draft)
                words.insert(at, replace(draft.source[node.sources[0]], id=ids[at], deps=deps, misc=misc))

    text = "".join([token.form + " " if token.space_after else token.form for token in tokens]).rstrip()
    comments = [f"# sent_id = {name}", f"# text = {text}"] + [f"# speaker = {speaker}"] * bool(speaker)
    times = set(draft.text.times[part])
    starts, ends = [t[0] for t in times if t[0] is not None], [t[1] for t in times if t[1] is not None]
    if starts and ends and min(starts) <= max(ends):
        comments.append(f"# turn_time = {min(starts):.3f} {max(ends):.3f}")
    return _sentence(
        tuple(words), mentions, tuple(ranges), (*comments, f"# {SYNTAX_KEY} = {PLACEHOLDER}"), range(0)
    )


def _overt_word(number: int, form: str, is_spoken: bool, misc: tuple[str, ...] = ()) -> Word:
    name, head, relation = _flat_place(number)
    return _word(name, form, "_", "X" if is_spoken else "PUNCT", "_", "_", head, relation, "_", misc)


# Words are frozen, so those that are equal can be one object.
_bare_word = lru_cache(1 << 16)(_overt_word)


@lru_cache(1024)
def _flat_place(number: int) -> tuple[str, str, str]:
    return str(number), *placeholder(number)


def sentence_prefix(document_id: str) -> str:
    """What a sentence's number follows in its id."""
    return f"{re.sub(r'[ /]', '_', ' '.join(document_id.split()))}-s"


def _ids(nodes: Sequence[Node]) -> Iterator[str]:
    overt = empty = 0
    for node in nodes:
        overt, empty = (overt + 1, 0) if node.parents is None else (overt, empty + 1)
        yield f"{overt}.{empty}" if empty else str(overt)


def _deps(node: Node, draft: Draft, span: range, ids: list[str]) -> str:
    """The empty node's edges to the parents that are in its sentence, and always one to an overt word."""
    edges = []
    for parent, relation in node.parents or ():
        if parent is None:
            edges.append(("0", relation))
        elif parent != node.sources[0] and (position := draft.partners.get(parent, [-1])[0]) in span:
            edges.append((ids[position - span.start], relation))
    if not edges or not _is_rooted(node, draft, span):
        host = next(p for p in span if draft.nodes[p].token == node.token and draft.nodes[p].parents is None)
        edges.append((ids[host - span.start], node.parents[0][1] if node.parents else "dep"))
    return format_deps(edges)


def _is_rooted(node: Node, draft: Draft, span: range) -> bool:
    queue = [node.sources[0]]
    for source in queue:
        for parent, _ in draft.nodes[draft.partners[source][0]].parents or ():
            if parent is None:
                return True
            if (position := draft.partners.get(parent, [-1])[0]) in span and parent not in queue:
                if draft.nodes[position].parents is None:
                    return True
                queue.append(parent)
    return False


def _own_misc(node: Node, draft: Draft) -> tuple[str, ...]:
    # These two name word ids of the source sentence.
    return tuple(
        item for item in draft.source[node.sources[0]].misc if not item.startswith(("Functor=", "CopyOf="))
    )


def _speaker(draft: Draft, nodes: Sequence[Node], tokens: Sequence[Token]) -> str | None:
    """The transcript's speaker, or else the source's for most of the linked words."""
    names = [token.speaker for token in tokens if token.speaker]
    if not names and draft.has_speakers:
        names = [name for node in nodes for word in node.sources if (name := draft.speaker_names[word])]
    return one_line(max(dict.fromkeys(names), key=names.count)) if names else None


def _misc(token: Token, speaker: str | None) -> tuple[str, ...]:
    items = []
    if token.start is not None and token.end is not None:
        items += [f"AlignBegin={round(token.start * 1000)}", f"AlignEnd={round(token.end * 1000)}"]
    if not token.space_after:
        items.append("SpaceAfter=No")
    if token.speaker and (own := one_line(token.speaker)) and own != speaker:
        items.append(f"Speaker={own.replace('|', '/')}")
    return tuple(items)


@lru_cache(256)
def one_line(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))
