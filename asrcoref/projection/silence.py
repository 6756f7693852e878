"""The words of the transcript on which the source is silent. They get `Annotated=No`."""

from collections.abc import Iterable, Sequence

from asrcoref.core.annotated import UNANNOTATED
from asrcoref.core.document import Mention
from asrcoref.languages.profile import Language
from asrcoref.projection.draft import Draft, Node, Outcome
from asrcoref.projection.ledger import Fate


def silent_nodes(sources: Sequence[Mention], outcomes: Sequence[Outcome], draft: Draft) -> set[int]:
    """Words with no partner, misheard ones, and what is left of a dropped mention, unless they head one.

    Punctuation is never marked, or a model could not learn that it is no mention.
    """
    nodes, said = draft.nodes, draft.source
    silent = {at for at, node in enumerate(nodes) if not node.sources and node.is_spoken}
    respelt = {at for word in draft.respelt for at in draft.partners[word] if nodes[at].is_spoken}
    silent.update(at for at in respelt if not _is_as_said(nodes[at], draft))
    unknown = [position for position, word in enumerate(said) if UNANNOTATED in word.misc]
    for source, outcome in zip(sources, outcomes, strict=True):
        if not outcome.mention and outcome.fate is Fate.DROPPED:
            unknown += source.words
    silent.update(at for word in unknown for at in draft.partners.get(word, ()) if nodes[at].is_spoken)
    heads = {outcome.mention.head for outcome in outcomes if outcome.mention}
    return {at for at in silent if at not in heads and nodes[at].parents is None}


def _is_as_said(node: Node, draft: Draft) -> bool:
    """However the two texts spell and cut it: `19` is `dix-neuf`, and `I` is part of `Ill`."""
    if node.form.lower() == draft.source[node.sources[0]].form.lower():
        return True
    own, words = draft.partners[node.sources[0]], node.sources
    if len(own) > 1 or len(words) > 1:
        own = tuple(sorted({at for word in words for at in draft.partners[word]}))
        words = tuple(sorted({word for at in own for word in draft.nodes[at].sources}))
    said, heard = [draft.source[word].form for word in words], [draft.nodes[at].form for at in own]
    return _spoken(said, draft.language) == _spoken(heard, draft.language)


def _spoken(forms: Iterable[str], language: Language) -> str:
    return "".join([key for form in forms for key in language.keys(form)])
