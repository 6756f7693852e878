"""A short notation for annotated text, so that a test reads like its case.

A line is a sentence, and words are separated by spaces. `[e1 le *chat]` is a mention of e1 whose
head has the star (the last word by default). `de+ le` is the contraction `du`. `A:` opens a line of A's.
"""

import re

from asrcoref import Document, Mention, MultiwordToken, Sentence, Word
from asrcoref.core.document import reading_order
from asrcoref.core.trees import placeholder

CONTRACTIONS = {"de le": "du", "de les": "des", "à le": "au", "à les": "aux"}


def document(text, name="doc"):
    lines = [line.strip() for line in text.strip().splitlines()]
    return Document(name, tuple(sentence(line, f"{name}-{n}") for n, line in enumerate(lines, 1)))


def sentence(line, name):
    speaker, line = re.fullmatch(r"(?:([A-Z]): )?(.*)", line).groups()
    forms, joined, mentions, stack = [], [], [], []
    for item in re.findall(r"\[\S+|\]|[^\s\]]+", line):
        if item[0] == "[":
            stack.append([item[1:], len(forms), None])
        elif item == "]":
            entity, first, head = stack.pop()
            mentions.append(
                Mention(entity, tuple(range(first, len(forms))), len(forms) - 1 if head is None else head)
            )
        else:
            if item[0] == "*":
                stack[-1][2] = len(forms)
            if item[-1] == "+":
                joined.append(len(forms))
            forms.append(item.lstrip("*").rstrip("+"))
    words = tuple(Word(str(n), form, "_", "X", "_", "_", *placeholder(n)) for n, form in enumerate(forms, 1))
    ranges = tuple(MultiwordToken(i + 1, i + 2, CONTRACTIONS[" ".join(forms[i : i + 2])]) for i in joined)
    bare = Sentence(words, tuple(sorted(mentions, key=reading_order)), ranges)
    return (
        bare.with_comment("sent_id", name)
        .with_comment("text", bare.text)
        .with_comment("speaker", speaker)
        .with_comment("syntax", "placeholder")
    )


def show(doc):
    """The document in the same notation, without heads."""
    lines = []
    for s in doc.sentences:
        words = [word.form for word in s.words]
        for token in s.multiword_tokens:
            words[[word.id for word in s.words].index(str(token.first))] += "+"
        for mention in reversed(s.mentions):
            for first, last in mention.parts:
                words[first] = f"[{mention.entity} {words[first]}"
                words[last] += "]"
        lines.append(" ".join(words))
    return "\n".join(lines)
