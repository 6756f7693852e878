"""What a recogniser's text leaves of a corpus's annotation, as counts that add up over documents."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from asrcoref.core.document import Document, Mention, Sentence
from asrcoref.evaluation.matching import MatchSettings
from asrcoref.evaluation.metrics import count
from asrcoref.evaluation.scores import measure
from asrcoref.evaluation.significance import Array, Comparison, compare_counts
from asrcoref.evaluation.spans import spans_of
from asrcoref.languages.profile import Language, fold
from asrcoref.projection.alignment.wer import ErrorRates
from asrcoref.projection.ledger import Fate

SHARES = {
    "wer": "WER",
    "normalised_wer": "Normalised WER",
    "mentions_kept": "Mentions kept",
    "pronouns_kept": "Pronouns kept",
    "names_kept": "Names kept",
    "other_kept": "Other noun phrases kept",
    "chains_whole": "Chains kept whole",
}
"""Each is a part over a whole."""
MEASURES = SHARES | {"best_conll": "Best CoNLL F1"}


def document_counts(
    human: Document, fates: Sequence[Fate], rates: ErrorRates, language: Language
) -> list[float]:
    """The part and the whole of each share, and then the scorer's counts. `fates` follow the mentions."""
    is_kept = [fate in (Fate.EXACT, Fate.ADJUSTED) for fate in fates]
    kinds = Counter(zip((_kind(*pair, language) for pair in human.mentions()), is_kept, strict=True))
    chains: dict[str, list[bool]] = {}
    for (_, mention), own in zip(human.mentions(), is_kept, strict=True):
        chains.setdefault(mention.entity, []).append(own)
    linked = [chain for chain in chains.values() if len(chain) > 1]
    shares = [
        *((rate.errors, rate.words) for rate in rates),
        (sum(is_kept), len(is_kept)),
        *(
            (kinds[kind, True], kinds[kind, True] + kinds[kind, False])
            for kind in ("pronoun", "name", "other")
        ),
        (sum(map(all, linked)), len(linked)),
    ]
    # A faultless resolver finds and links every mention that is left, and no other.
    key = spans_of(human)
    best = count(key, [span for span, own in zip(key, is_kept, strict=True) if own], MatchSettings("exact"))
    return [float(number) for tally in (*shares, *best) for number in tally]


def _kind(sentence: Sentence, mention: Mention, language: Language) -> str:
    """By its head's tag, and where the text is not tagged, by the profile and by capitals."""
    position = mention.words[-1] if mention.head is None else mention.head
    head, form = sentence.words[position], fold(sentence.words[position].form).strip("-")
    listed = language.pronouns | language.anaphors | language.determiners
    if head.is_empty or (len(mention.words) == 1 and (form in listed or head.upos in ("PRON", "DET"))):
        return "pronoun"
    is_tagged = head.upos not in ("X", "_")
    is_name = head.upos == "PROPN" if is_tagged else head.form[:1].isupper() and position > 0
    return "name" if is_name else "other"


def compare_recognisers(
    counts: Mapping[str, Sequence[Sequence[float]]], samples: int, seed: int, confidence: float
) -> dict[str, Comparison]:
    """By measure, of each recogniser's counts for the same documents. One with nothing to count is absent."""
    arrays = {name: np.array(rows, float) for name, rows in counts.items()}
    totals = {name: rows.sum(0, keepdims=True) for name, rows in arrays.items()}
    comparisons = {}
    for key, figure, whole in _figures():
        if next(iter(totals.values()))[0, whole]:
            values = {name: float(figure(total)[0]) for name, total in totals.items()}
            # A draw of only such documents as have nothing to count would have no value.
            own = {name: rows[rows[:, whole] > 0] for name, rows in arrays.items()}
            comparisons[key] = compare_counts(
                own, values, figure, key, samples=samples, seed=seed, confidence=confidence
            )
    return comparisons


def _figures() -> Iterator[tuple[str, Callable[[Array], Array], int]]:
    """Each measure's key, how to get it from summed counts, and the column of what it is out of."""
    for index, key in enumerate(SHARES):
        yield key, partial(_share, 2 * index), 2 * index + 1
    yield "best_conll", _best_conll, 2 * len(SHARES) - 1


def _share(column: int, totals: Array) -> Array:
    return 100 * totals[:, column] / totals[:, column + 1]


def _best_conll(totals: Array) -> Array:
    tallies = totals[:, 2 * len(SHARES) :]
    return np.asarray(measure(list(tallies.T.reshape(-1, 4, len(totals))), "conll").f1)
