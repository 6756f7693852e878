"""The words of the transcript on which the source is silent. They get `Annotated=No`."""

from collections.abc import Iterable, Sequence

from asrcoref.core.annotated import UNANNOTATED
from asrcoref.core.document import Mention
from asrcoref.projection.draft import Draft, Node, Outcome
from asrcoref.projection.ledger import Fate
from asrcoref.projection.spans import letters


def silent_nodes(sources: Sequence[Mention], outcomes: Sequence[Outcome], draft: Draft) -> set[int]:
    """Words with no partner, misheard ones, and what is left of a dropped mention, unless they head one.

    Punctuation is never marked, or a model could not learn that it is no mention.
    """
    nodes, said = draft.nodes, draft.source
    silent = {at for at, node in enumerate(nodes) if node.is_spoken and not _is_as_said(node, draft)}
    unknown = [position for position, word in enumerate(said) if UNANNOTATED in word.misc]
    for source, outcome in zip(sources, outcomes, strict=True):
        if outcome.fate is Fate.DROPPED:
            unknown += source.words
    silent.update(at for word in unknown for at in draft.partners.get(word, ()) if nodes[at].is_spoken)
    heads = {outcome.mention.head for outcome in outcomes if outcome.mention}
    return {at for at in silent if at not in heads and nodes[at].parents is None}


def _is_as_said(node: Node, draft: Draft) -> bool:
    """However the two texts spell and cut it: `19` is `dix-neuf`, and `I` is part of `Ill`."""
    if not node.sources:
        return False
    if node.form.lower() == draft.source[node.sources[0]].form.lower():
        return True
    own = sorted({at for word in node.sources for at in draft.partners[word]})
    said = [draft.source[word].form for word in sorted({w for at in own for w in draft.nodes[at].sources})]
    heard, language = [draft.nodes[at].form for at in own], draft.language

    def spoken(forms: Iterable[str]) -> str:
        return "".join([key for form in forms for key in language.keys(form)])

    def written(forms: Iterable[str]) -> str:
        return "".join([letters(form, language) for form in forms])

    return spoken(said) == spoken(heard) or written(said) == written(heard)
