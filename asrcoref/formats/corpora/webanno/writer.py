"""Write INCEpTION's own Coreference layer, which every project has, so that no layer must be set up."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from asrcoref.core.annotated import UNANNOTATED, unannotated
from asrcoref.core.document import LANGUAGE_KEY, Document, Sentence
from asrcoref.core.errors import InputError
from asrcoref.core.trees import is_parsed
from asrcoref.files.plain import write_whole
from asrcoref.formats.clock import word_items
from asrcoref.formats.corpora.flat import unbroken

NOTE = "#asrcoref."
"""It starts a line above a sentence, for what has no column. INCEpTION passes over such lines."""
_HEADER = """#FORMAT=WebAnno TSV 3.3
#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType

"""
_KEPT_ITEMS = ("AlignBegin", "AlignEnd", "Speaker")


def write_webanno(documents: Iterable[Document], path: Path) -> Counter[str]:
    found = list(islice(documents, 2))
    if len(found) != 1:
        remedy = "Give -o a folder, with --to webanno, for a file for each"
        raise InputError(path, f"a file of WebAnno TSV holds one document. {remedy}.")
    (document,), losses = found, Counter[str]()
    chains: dict[str, int] = {}
    links, offset = Counter[str](), 0
    with write_whole(path) as file:
        file.write(_HEADER)
        sentences = (sentence for sentence in unbroken(document, losses) if sentence.words)
        for number, sentence in enumerate(sentences, 1):
            _count_losses(sentence, losses)
            columns: list[tuple[list[str], list[str]]] = [([], []) for _ in sentence.words]
            for mention in sentence.mentions:
                chain = chains.setdefault(mention.entity, len(chains) + 1)
                links[mention.entity] += 1
                for place in mention.words:
                    columns[place][0].append(f"*->{chain}-{links[mention.entity]}")
                    columns[place][1].append(f"{_escaped(mention.fields.get('etype', '')) or '*'}[{chain}]")
            text, rows = "", []
            for place, (word, items) in enumerate(zip(sentence.words, word_items(sentence), strict=True)):
                # Java counts UTF-16 units.
                end = offset + len(word.form.encode("utf-16-le")) // 2
                cells = "".join(f"{'|'.join(values) or '_'}\t" for values in columns[place])
                rows.append(f"{number}-{place + 1}\t{offset}-{end}\t{_escaped(word.form)}\t{cells}\n")
                is_spaced = items.get("SpaceAfter") != "No" or place == len(columns) - 1
                text, offset = text + word.form + " " * is_spaced, end + is_spaced
            file.write("\n")
            file.writelines(
                f"{NOTE}{key}={value}\n" for key, value in _notes(sentence, document, number) if value
            )
            named = [("Sentence.id", sentence.id), ("Text", text[:-1])]
            file.writelines(
                "#{}={}\n".format(key, value.replace("\\", "\\\\")) for key, value in named if value
            )
            file.writelines(rows)
    return losses


def _notes(sentence: Sentence, document: Document, number: int) -> Iterator[tuple[str, str | None]]:
    if number == 1:
        yield from (("document", document.id), ("language", document.get(LANGUAGE_KEY)))
    yield from ((key, sentence.get(key)) for key in ("speaker", "turn_time"))
    marked = unannotated(sentence)
    for place, items in enumerate(word_items(sentence)):
        kept = [f"{name}={items[name]}" for name in _KEPT_ITEMS if name in items]
        yield str(place + 1), "|".join(sorted(kept + [UNANNOTATED] * (place in marked)))


def _count_losses(sentence: Sentence, losses: Counter[str]) -> None:
    mentions = sentence.mentions
    losses["mentions whose head is left out"] += sum(
        m.head is not None and len(m.words) > 1 for m in mentions
    )
    losses["mentions whose fields other than the type are left out"] += sum(
        bool(mention.fields.keys() - {"etype"}) for mention in mentions
    )
    losses["multiword tokens, which are written as their words"] += len(sentence.multiword_tokens)
    is_tagged = any(word.lemma != "_" or word.upos not in ("_", "X", "PUNCT") for word in sentence.words)
    losses["sentences whose lemmas, tags and tree are left out"] += is_tagged or is_parsed(sentence)


def _escaped(value: str) -> str:
    return re.sub(r"[\\\[\]|_;*]|->", r"\\\g<0>", value)
