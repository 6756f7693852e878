"""Chains as a format that a corpus can be converted to."""

from collections import Counter
from collections.abc import Iterable, Iterator

from asrcoref.core.chains import Chains
from asrcoref.core.document import Document
from asrcoref.core.errors import StrPath
from asrcoref.formats.chains.building import chains_of
from asrcoref.formats.chains.writers import write_records
from asrcoref.formats.corpora.flat import count_links
from asrcoref.formats.registry import CorpusFormat


def write_chains(documents: Iterable[Document], path: StrPath) -> Counter[str]:
    """It returns what the format could not hold."""
    losses: Counter[str] = Counter()

    def records() -> Iterator[Chains]:
        for document in documents:
            for sentence in document.sentences:
                count_links(sentence, losses)
            yield chains_of(document)

    write_records(records(), path)
    return losses


FORMAT = CorpusFormat("chains", [".json"], write=write_chains)
