"""A corpus in a format other than CorefUD, as one file or as one for each recording or document."""

import filecmp
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.errors import InputError
from asrcoref.files.drafts import Drafts
from asrcoref.files.plain import refuse_overwriting
from asrcoref.formats.corpora import eaf, webanno, write_corpus
from asrcoref.formats.corpora.assembly import report_losses
from asrcoref.formats.registry import CorpusFormat

_UNSAFE = re.compile(r"[^\w.-]|^[.]")
# What each file of these formats is named after.
_UNITS: dict[str, Callable[[Document], str]] = {
    eaf.FORMAT.name: eaf.recording_of,
    webanno.FORMAT.name: lambda document: document.id or "document",
}


def file_stem(name: str) -> str:
    return _UNSAFE.sub("_", name)[:150]


def export(
    documents: Iterable[Document], output: Path, chosen: CorpusFormat, prefix: str = ""
) -> tuple[list[Path], dict[str, int]]:
    """The files that were written, and what they could not hold.

    For EAF and WebAnno TSV, an `output` without their suffix is a folder, which gets `PREFIXname.eaf`.
    """
    if chosen.name not in _UNITS or not chosen.write or output.suffix.lower() in chosen.suffixes:
        return [output], write_corpus(documents, output, chosen)
    recordings: dict[str, list[Document]] = {}
    for document in documents:
        recordings.setdefault(_UNITS[chosen.name](document), []).append(document)
    files = {name: output / f"{prefix}{file_stem(name)}{chosen.suffixes[0]}" for name in recordings}
    if len({file.name.lower() for file in files.values()}) < len(files):
        raise InputError(output, "two recordings or documents would get files of one name. Rename one.")
    losses: Counter[str] = Counter()
    with Drafts() as drafts:
        for name, own in recordings.items():
            losses.update(chosen.write(own, draft := drafts.path(files[name])) or {})
            # People edit these files elsewhere, and nothing in them tells who wrote them last.
            refuse_overwriting([files[name]], is_ours=partial(filecmp.cmp, draft, shallow=False))
    return list(files.values()), report_losses(losses, f"{prefix}*{chosen.suffixes[0]}")
