"""What shapes a network and the way it reads a document, apart from its weights. It needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from asrcoref.resolvers.examples import Example, WordSpan
from asrcoref.resolvers.folder import ModelRecord
from asrcoref.resolvers.memory import ReadingMemory
from asrcoref.resolvers.settings import TrainingSettings
from asrcoref.resolvers.subwords import Tokeniser
from asrcoref.resolvers.windows import SubwordText


@dataclass(frozen=True)
class Blueprint:
    architecture: str
    design: int
    settings: TrainingSettings
    types: Sequence[str] = ()
    """Of entities. The empty one is for those that have none, in a corpus where others do."""
    tags: Sequence[str] = ()
    max_depth: int = 0
    """CorPipe's tags, and how deep its mentions nest."""

    @classmethod
    def of(cls, record: ModelRecord) -> Self:
        return cls(
            record.architecture, record.design, TrainingSettings(**record.settings), **record.vocabulary
        )

    @property
    def steps(self) -> tuple[str, ...]:
        """The network's methods that prediction calls, after the encoder."""
        return "word_vectors", "describe", "link", "tag" if self.architecture == "corpipe" else "extend"

    def text(self, example: Example, tokeniser: Tokeniser) -> SubwordText:
        subwords = [
            word
            for sentence in example.sentences
            for word in tokeniser.subwords(
                example.forms[sentence.start : sentence.stop], as_written=self.design > 2
            )
        ]
        return SubwordText(example, subwords, tokeniser.separator, tokeniser.room(self.settings.window))

    def memory(self, text: SubwordText, width: int) -> ReadingMemory:
        return ReadingMemory(text, width, self.settings.horizon, self._remembered)

    def _remembered(self, span: WordSpan) -> Sequence[int]:
        if self.design < 3:
            return ()
        if self.architecture == "corpipe":
            return span.head, span.first, span.last
        return () if span.anchor is None else (span.anchor,)
