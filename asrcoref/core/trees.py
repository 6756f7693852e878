"""Placeholder trees, and telling them from real ones."""

from collections.abc import Iterable
from dataclasses import replace

from asrcoref.core.document import Sentence

SYNTAX_KEY = "syntax"
PLACEHOLDER = "placeholder"


def placeholder(number: int) -> tuple[str, str]:
    """HEAD and DEPREL of a word in the flat tree that keeps unparsed text valid."""
    return ("0", "root") if number == 1 else ("1", "dep")


def is_parsed(sentence: Sentence) -> bool:
    """Whether the words form one tree that is not our placeholder."""
    children: dict[str, list[str]] = {}
    for word in sentence.words:
        if not word.is_empty:
            children.setdefault(word.head, []).append(word.id)
    if sentence.get(SYNTAX_KEY) == PLACEHOLDER or len(children.get("0", ())) != 1:
        return False
    reached = ["0"]
    for node in reached:
        reached += children.pop(node, ())
    return not children


def format_deps(edges: Iterable[tuple[str, str]]) -> str:
    ordered = sorted(set(edges), key=lambda edge: ([int(part) for part in edge[0].split(".")], edge[1]))
    return "|".join(f"{head}:{relation}" for head, relation in ordered)


def parse_deps(deps: str) -> list[tuple[str, str]]:
    edges = (edge.partition(":") for edge in deps.split("|"))
    return [
        (head, relation) for head, _, relation in edges if relation and head.replace(".", "", 1).isdecimal()
    ]


def with_deps(sentence: Sentence) -> Sentence:
    """Copy the basic tree into blank DEPS: a file with any empty node needs them on every word."""
    words = (
        replace(w, deps=f"{w.head}:{w.deprel}") if w.deps == "_" and not w.is_empty else w
        for w in sentence.words
    )
    return replace(sentence, words=tuple(words))
