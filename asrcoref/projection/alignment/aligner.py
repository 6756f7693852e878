"""Align a document with a recording."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from markupsafe import Markup

from asrcoref.core import notebook
from asrcoref.core.document import Document, Word
from asrcoref.core.memory import without_garbage_collection
from asrcoref.languages import get_language
from asrcoref.languages.profile import fold
from asrcoref.languages.tokeniser import Text
from asrcoref.projection.alignment.credits import credit_keys
from asrcoref.projection.alignment.fit import Fit, fit_of
from asrcoref.projection.alignment.leftovers import with_annotated_copies, with_near_misses
from asrcoref.projection.alignment.pairing import pair_keys
from asrcoref.projection.alignment.pairs import COLUMNS, word_pairs
from asrcoref.projection.alignment.recording import Recording
from asrcoref.projection.alignment.source import SourceText
from asrcoref.projection.alignment.stretch import find_stretch, source_times
from asrcoref.projection.alignment.wer import ErrorRates, error_rates, token_forms
from asrcoref.projection.alignment.words import Link, adopt_segmentation, link_words

if TYPE_CHECKING:
    from pandas import DataFrame

# The source's times may be those of another copy of the audio. They win if they cost no more links than this.
HINT_TOLERANCE = 0.03


@dataclass(frozen=True, repr=False)
class Alignment:
    """The words of a document, paired with those of the stretch of a transcript that it covers."""

    source: Sequence[Word]
    """The document's words, empty nodes included, from its first sentence to its last."""
    target: Sequence[str]
    """The words of the stretch of the transcript that the document covers."""
    links: Sequence[Link]
    text: Text
    """The tokens that `target` comes from. Not public, nor are the next three."""
    fit: Fit
    document: Document = field(compare=False)
    language: str = field(compare=False)

    def __repr__(self) -> str:
        sizes = f"{len(self.source):,} human words with {len(self.target):,} of the transcript"
        return f"<Alignment of {sizes}: {self.match_rate:.0%} found>"

    @property
    def match_rate(self) -> float:
        """The share of the document's words, fillers aside, that were found."""
        return self.fit.found

    @property
    def wer(self) -> float:
        """The word error rate in percent, which ignores case and punctuation."""
        return self._error_rates[0].percent

    @property
    def normalised_wer(self) -> float:
        """The same, without fillers and with numerals spelt out."""
        return self._error_rates[1].percent

    @cached_property
    def _error_rates(self) -> ErrorRates:
        return error_rates_of(self)

    def to_frame(self) -> "DataFrame":
        """A pandas table with a row for each pair of words, and for each word that has no partner."""
        rows = ([None if cell == "" else cell for cell in pair] for pair in word_pairs(self))
        return notebook.frame(COLUMNS, rows).astype({"target_index": "Int64", "confidence": float})

    def _repr_html_(self) -> str:
        """Each human word above its partner. A pair that differs is tinted."""
        pairs = [(str(row[3]), str(row[5])) for row in word_pairs(self)]
        cell = Markup('<span style="display:inline-block;margin:0 2px 8px;padding:0 2px;{}">{}<br>{}</span>')
        cells = (
            cell.format(
                "" if fold(said) == fold(heard) else "background:#f59e0b40", said or "–", heard or "–"
            )
            for said, heard in pairs[: notebook.MAX_WORDS]
        )
        legend = Markup("<p>Human words stand above the transcript's. The word error rate is {:.1f}%.</p>")
        return notebook.box(
            self,
            legend.format(self.wer),
            Markup().join(cells),
            notebook.rest(len(pairs) - notebook.MAX_WORDS, "pairs"),
        )


def error_rates_of(alignment: Alignment) -> ErrorRates:
    heard = [token.form for token in alignment.text.tokens]
    return error_rates(token_forms(alignment.document), heard, get_language(alignment.language))


@without_garbage_collection()
def align_document(
    document: Document, recording: Recording, start: float | None = None, end: float | None = None
) -> Alignment:
    """`start` and `end` bound the search. Without them the document's own times serve as a hint."""
    source = SourceText(document, recording.language)
    within = recording.keys_between(start, end)
    pairs = pair_keys(source, recording, within)
    if start is None and end is None and (hint := recording.keys_between(*source_times(document))) != within:
        hinted = pair_keys(source, recording, hint)
        pairs = hinted if len(hinted.source) >= (1 - HINT_TOLERANCE) * len(pairs.source) else pairs
    credits = credit_keys(pairs, recording)
    pairs = pairs.take(~np.isin(pairs.target, credits))
    if not len(pairs.source):
        return Alignment(source.words, (), (), recording.text[:0], Fit(), document, recording.language.code)

    fit = fit_of(pairs, source, recording, within, credits)
    pairs = with_near_misses(
        with_annotated_copies(pairs, source), source, recording.keys.keys, recording.language
    )
    lacking = int(pairs.source[0]), len(source.keys.keys) - 1 - int(pairs.source[-1])
    stretch = find_stretch(recording, range(pairs.target.min(), pairs.target.max() + 1), *lacking, within)
    text = recording.text[stretch]
    if not text.has_own_sentences:
        adopt_segmentation(text.tokens, stretch.start, source, recording, pairs)
    links = link_words(text.tokens, stretch.start, source, recording, pairs)
    return Alignment(source.words, text.words, links, text, fit, document, recording.language.code)
