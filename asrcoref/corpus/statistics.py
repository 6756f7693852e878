"""The counts of Table 1 in Milintsevich (2025)."""

from collections import Counter
from dataclasses import astuple, dataclass

from asrcoref.formats.corpora import Corpus, as_documents

TABLE_ROWS = {
    "documents": "#documents",
    "sentences": "#sentences",
    "words": "#words",
    "entities": "#entities",
    "mentions": "#mentions",
    "singleton_percent": "%singletons",
    "discontinuous_percent": "%disc. mentions",
}


@dataclass(frozen=True, slots=True)
class Statistics:
    """Counts that add up across documents and files. `words` leaves out empty nodes."""

    documents: int = 0
    sentences: int = 0
    words: int = 0
    entities: int = 0
    mentions: int = 0
    singletons: int = 0
    discontinuous: int = 0

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def cell(self, key: str) -> str:
        return f"{getattr(self, key):.1f}%" if "percent" in key else f"{getattr(self, key):,}"

    @property
    def singleton_percent(self) -> float:
        """Of entities."""
        return 100 * self.singletons / self.entities if self.entities else 0.0

    @property
    def discontinuous_percent(self) -> float:
        """Of mentions."""
        return 100 * self.discontinuous / self.mentions if self.mentions else 0.0


def statistics(documents: Corpus) -> Statistics:
    """Count the documents, sentences, words, entities and mentions of a corpus."""
    total = Statistics()
    for document in as_documents(documents):
        sizes = Counter(mention.entity for _, mention in document.mentions())
        total += Statistics(
            documents=1,
            sentences=len(document.sentences),
            words=sum(not word.is_empty for sentence in document.sentences for word in sentence.words),
            entities=len(sizes),
            mentions=sizes.total(),
            singletons=sum(size == 1 for size in sizes.values()),
            discontinuous=sum(mention.is_discontinuous for _, mention in document.mentions()),
        )
    return total
