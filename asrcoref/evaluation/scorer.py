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
    match: Match | None = None,
    keep_singletons: bool = False,
    zero_match: ZeroMatch = "dependent",
) -> Scores:
    """The official CorefUD scorer's metrics, with its defaults. Each side is a path, or documents.

    Unless `match` is named, it is `head`, and a mention with no head is refused.
    Raises `MismatchError` at the first difference between the two texts.
    """
    settings, needs_heads = MatchSettings(match or "head", keep_singletons, zero_match), match is None
    names, counts = [], []
    for name, ours, theirs in same_texts(
        Input(key, "key", needs_heads=needs_heads), Input(response, "response", needs_heads=needs_heads)
    ):
        names.append(name)
        counts.append(count(spans_of(ours), spans_of(theirs), settings))
    return Scores(tuple(names), tuple(counts))
