"""Make the tags and trees that another format brings pass the official validator."""

import re
from collections import Counter
from dataclasses import replace

from asrcoref.core.document import Sentence, Word
from asrcoref.core.trees import PLACEHOLDER, SYNTAX_KEY, is_parsed, placeholder

UPOS = frozenset("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split())
_RELATIONS = frozenset(
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse dislocated "
    "expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum "
    "root vocative xcomp".split()
)
_VALUE = "[A-Z0-9][A-Za-z0-9]*"
_FEATURE = re.compile(rf"([A-Z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?)=({_VALUE}(?:,{_VALUE})*)")


def with_valid_syntax(sentence: Sentence, losses: Counter[str]) -> Sentence:
    """A sentence that has no tree, or a broken one, gets the placeholder."""
    words = [_with_valid_tags(word, losses) for word in sentence.words]
    roots = [word.id for word in words if word.head == "0"]
    if len(roots) > 1:
        losses["further roots of a sentence, attached to the first"] += len(roots) - 1
        words = [replace(w, head=roots[0], deprel="parataxis") if w.id in roots[1:] else w for w in words]
    if is_parsed(replace(sentence, words=tuple(words))):
        return replace(sentence, words=tuple(_with_valid_relation(word, losses) for word in words))
    losses["broken trees, replaced by a placeholder"] += any(word.head != "_" for word in words)
    flat = (replace(w, head=placeholder(n)[0], deprel=placeholder(n)[1]) for n, w in enumerate(words, 1))
    return replace(sentence, words=tuple(flat)).with_comment(SYNTAX_KEY, PLACEHOLDER)


def _with_valid_tags(word: Word, losses: Counter[str]) -> Word:
    upos, xpos = word.upos, "_".join(word.xpos.split())
    if upos not in UPOS:
        # A tag of another scheme, such as Penn's, belongs in the next column.
        xpos = "_".join(upos.split()) if xpos == "_" else xpos
        upos = "X" if any(map(str.isalnum, word.form)) else "PUNCT"
    items = [] if word.feats == "_" else word.feats.split("|")
    features = {match[1]: match[2] for item in items if (match := _FEATURE.fullmatch(item))}
    losses["morphological features left out, because UD does not allow their form"] += len(items) - len(
        features
    )
    written = (
        f"{name}={','.join(sorted(set(values.split(',')), key=str.lower))}"
        for name, values in features.items()
    )
    return replace(word, upos=upos, xpos=xpos, feats="|".join(sorted(written, key=str.lower)) or "_")


def _with_valid_relation(word: Word, losses: Counter[str]) -> Word:
    base = word.deprel.partition(":")[0]
    if base in _RELATIONS and re.fullmatch("[a-z]+(:[a-z]+)?", word.deprel):
        return word
    losses["relations that UD does not know, kept in MISC as OrigDeprel"] += word.deprel != "_"
    relation = base if base in _RELATIONS else "root" if word.head == "0" else "dep"
    noted = [f"OrigDeprel={'_'.join(word.deprel.replace('|', '/').split())}"] * (word.deprel != "_")
    return replace(word, deprel=relation, misc=tuple(sorted((*word.misc, *noted))))
