"""A corpus in a format other than CorefUD, as one file or as one for each recording."""

import filecmp
import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.errors import InputError
from asrcoref.files.drafts import Drafts
from asrcoref.files.plain import refuse_overwriting
from asrcoref.formats.corpora import eaf, write_corpus
from asrcoref.formats.corpora.assembly import report_losses
from asrcoref.formats.registry import CorpusFormat

_UNSAFE = re.compile(r"[^\w.-]|^[.]")


def export(
    documents: Iterable[Document], output: Path, chosen: CorpusFormat, prefix: str = ""
) -> tuple[list[Path], dict[str, int]]:
    """The files that were written, and what they could not hold.

    For EAF, an `output` that does not end in `.eaf` is a folder, which gets `PREFIXrecording.eaf`.
    """
    if chosen is not eaf.FORMAT or output.suffix.lower() in chosen.suffixes:
        return [output], write_corpus(documents, output, chosen)
    recordings: dict[str, list[Document]] = {}
    for document in documents:
        recordings.setdefault(eaf.recording_of(document), []).append(document)
    files = {name: output / f"{prefix}{_UNSAFE.sub('_', name)[:150]}.eaf" for name in recordings}
    if len({file.name.lower() for file in files.values()}) < len(files):
        raise InputError(output, "two recordings would get files of one name. Rename one.")
    losses: Counter[str] = Counter()
    with Drafts() as drafts:
        for name, own in recordings.items():
            losses.update(eaf.write_eaf(own, draft := drafts.path(files[name])))
            # People edit these files in ELAN, and nothing in them tells who wrote them last.
            refuse_overwriting([files[name]], is_ours=partial(filecmp.cmp, draft, shallow=False))
    return list(files.values()), report_losses(losses, f"{prefix}*.eaf")
