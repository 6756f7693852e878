"""Turn a draft into sentences, with their text, speakers, times and placeholder trees."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from asrcoref.alignment.credits import is_credits
from asrcoref.document import MultiwordToken, Sentence, Word
from asrcoref.projection.draft import Draft, Node
from asrcoref.transcript import Token
from asrcoref.trees import PLACEHOLDER, SYNTAX_KEY, format_deps, placeholder

UNMATCHED_KEY = "unmatched"
# A sentence with no mention, and a smaller share of its words linked, has no human counterpart.
MIN_LINKED = 0.3


def sentence_spans(draft: Draft) -> list[range]:
    """The nodes of each sentence, once those that a mention crosses are joined."""
    spans: list[range] = []
    start = 0
    for number, nodes in groupby(draft.nodes, lambda node: node.sentence):
        stop = start + len(list(nodes))
        if number in draft.joined:
            spans[-1] = range(spans[-1].start, stop)
        else:
            spans.append(range(start, stop))
        start = stop
    return spans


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


def build_sentence(draft: Draft, span: range, document_id: str, number: int) -> Sentence:
    nodes = draft.nodes[span.start : span.stop]
    indices = list(dict.fromkeys(node.token for node in nodes if node.parents is None))
    # Whatever followed may be cut away, so a sentence always ends with a space.
    tokens = {index: draft.text.tokens[index] for index in indices}
    tokens[indices[-1]] = replace(tokens[indices[-1]], space_after=True)
    speaker = _speaker(draft, nodes, list(tokens.values()))

    ids = list(_ids(nodes))
    words, ranges = [], []
    previous = None
    for word_id, node in zip(ids, nodes, strict=True):
        if node.parents is not None:
            words.append(
                replace(
                    draft.source[node.sources[0]],
                    id=word_id,
                    deps=_deps(node, draft, span, ids),
                    misc=_own_misc(node, draft),
                )
            )
            continue
        token, (head, relation) = tokens[node.token], placeholder(int(word_id))
        if token.words and node.token != previous:
            ranges.append(
                MultiwordToken(
                    int(word_id), int(word_id) + len(token.words) - 1, token.form, _misc(token, speaker)
                )
            )
        misc = () if token.words else _misc(token, speaker)
        words.append(
            Word(
                word_id,
                node.form,
                upos="X" if node.is_spoken else "PUNCT",
                head=head,
                deprel=relation,
                misc=misc,
            )
        )
        previous = node.token

    starts, ends = (
        [time for index in indices if (time := draft.text.times[index][side]) is not None] for side in (0, 1)
    )
    comments = {
        "sent_id": f"{re.sub(r'[ /]', '_', ' '.join(document_id.split()))}-s{number}",
        "text": "".join(token.form + " " * token.space_after for token in tokens.values()).rstrip(),
        "speaker": speaker,
        "turn_time": f"{min(starts):.3f} {max(ends):.3f}"
        if starts and ends and min(starts) <= max(ends)
        else None,
        SYNTAX_KEY: PLACEHOLDER,
    }
    return Sentence(
        tuple(words),
        (),
        tuple(ranges),
        tuple(f"# {key} = {value}" for key, value in comments.items() if value),
    )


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
    votes = Counter(token.speaker for token in tokens if token.speaker)
    if not votes:
        sentences = Counter(draft.source_sentence[source] for node in nodes for source in node.sources)
        for number, count in sentences.items():
            if speaker := draft.document.sentences[number].get("speaker"):
                votes[speaker] += count
    return one_line(votes.most_common(1)[0][0]) if votes else None


def _misc(token: Token, speaker: str | None) -> tuple[str, ...]:
    items = []
    if token.start is not None and token.end is not None:
        items += [f"AlignBegin={round(token.start * 1000)}", f"AlignEnd={round(token.end * 1000)}"]
    if not token.space_after:
        items.append("SpaceAfter=No")
    if token.speaker and (own := one_line(token.speaker)) and own != speaker:
        items.append(f"Speaker={own.replace('|', '/')}")
    return tuple(items)


def one_line(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))
