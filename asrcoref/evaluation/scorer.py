"""Score a response against a key that has the same text."""

from asrcoref.core.memory import without_garbage_collection
from asrcoref.evaluation.inputs import Input, same_texts
from asrcoref.evaluation.matching import Match, MatchSettings, ZeroMatch
from asrcoref.evaluation.metrics import count
from asrcoref.evaluation.scores import Scores
from asrcoref.evaluation.spans import spans_of
from asrcoref.formats.corpora import Corpus


@without_garbage_collection()
def score(
    key: Corpus,
    response: Corpus,
    *,
    match: Match = "head",
    keep_singletons: bool = False,
    zero_match: ZeroMatch = "dependent",
) -> Scores:
    """The official CorefUD scorer's metrics, with its defaults. Each side is a path, or documents.

    Raises `MismatchError` at the first difference between the two texts.
    """
    settings, needs_heads = MatchSettings(match, keep_singletons, zero_match), match != "exact"
    names, counts = [], []
    for name, ours, theirs in same_texts(
        Input(key, "key", needs_heads=needs_heads), Input(response, "response", needs_heads=match == "head")
    ):
        names.append(name)
        counts.append(count(spans_of(ours), spans_of(theirs), settings))
    return Scores(tuple(names), tuple(counts))
