"""Put each mention's head where the tree says, with udapi's heuristics."""

from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

from udapi.block.corefud.movehead import MoveHead
from udapi.block.read.conllu import Conllu

from asrcoref.core.document import Document, Mention, Sentence
from asrcoref.core.errors import AsrcorefError
from asrcoref.core.trees import format_deps, is_parsed, parse_deps
from asrcoref.corpus.syntax.fixed import has_fixed_head
from asrcoref.formats.corpora import Corpus, as_document


class UnparsedError(AsrcorefError):
    def __init__(self, sentence: Sentence) -> None:
        super().__init__(
            f"sentence {sentence.id or repr(sentence.text[:40])} is not parsed. Run `asrcoref reparse` first."
        )
        self.line = sentence.lines.start


def move_heads(document: Corpus) -> Document:
    """Put the head of each mention of one document where the tree says. One that a reviewer set stays.

    Unparsed text raises `AsrcorefError`; udapi would silently do nothing on it.
    """
    document = as_document(document)
    if unparsed := next((sentence for sentence in document.sentences if not is_parsed(sentence)), None):
        raise UnparsedError(unparsed)
    fields = document.entity_fields if "head" in document.entity_fields else (*document.entity_fields, "head")
    return replace(document, sentences=tuple(map(with_tree_heads, document.sentences)), entity_fields=fields)


def with_tree_heads(sentence: Sentence) -> Sentence:
    if not sentence.mentions:
        return sentence
    ids = {"0", *(word.id for word in sentence.words)}
    lines = []
    for word in sentence.words:
        deps = format_deps(edge for edge in parse_deps(word.deps) if edge[0] in ids) or "_"
        lines.append("\t".join((word.id, "_", "_", word.upos, "_", "_", word.head, word.deprel, deps, "_")))
    root = Conllu().read_tree_from_lines(lines)
    overt, empty = iter(root.descendants), iter(root.empty_nodes)
    nodes = [next(empty if word.is_empty else overt) for word in sentence.words]
    block = MoveHead(bugs="")

    def moved(mention: Mention) -> Mention:
        if has_fixed_head(mention):
            return mention
        head = mention.words[0] if mention.head is None else mention.head
        words = [nodes[position] for position in mention.words]
        # udapi fails where the only candidates are empty nodes with no overt parent. The head then stays.
        with suppress(IndexError):
            node, _ = block.find_head(SimpleNamespace(words=words, head=nodes[head]))
            head = mention.words[words.index(node)]
        return replace(mention, head=head)

    return replace(sentence, mentions=tuple(map(moved, sentence.mentions)))
