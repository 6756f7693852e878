"""Whether a mention's head was heard, and as which word. A mention stands or falls with it."""

from asrcoref.core.document import Mention
from asrcoref.projection.draft import Draft, WordKind


def find_head(source: Mention, draft: Draft) -> int | None:
    """The node that the head was heard as, if it was."""
    head = source.head
    if head in draft.partners and draft.kinds[head] == WordKind.LEXICAL:
        node = _main_partner(head, draft)
        return None if len(draft.nodes[node].sources) > 1 and _is_swallowed(head, node, draft) else node
    heard = [word for word in source.words if word in draft.partners]
    lexical = [word for word in heard if not is_function_word(word, draft)]
    if head is not None and not is_function_word(head, draft):
        found = next((word for word in lexical if _says_again(head, word, draft)), None)
        if found is None and head - 1 in heard and head + 1 in heard:
            return _word_instead(head, draft)
    elif lexical or all(is_function_word(word, draft) for word in source.words):
        # The head is unknown, or a parser put it on a filler or an article.
        found = head if head in heard and is_content(head, draft) else next(iter(lexical or heard), None)
    else:
        found = None
    return None if found is None else _main_partner(found, draft)


def _word_instead(head: int, draft: Draft) -> int | None:
    """The one word in its place, inside a phrase that was heard: `un outil de` as `un document de`."""
    at = draft.partners[head - 1][-1] + 1
    if draft.partners[head + 1][0] != at + 1 or (node := draft.nodes[at]).sources or not node.is_spoken:
        return None
    return at if draft.language.closed_class.isdisjoint(draft.language.keys(node.form)) else None


def _main_partner(word: int, draft: Draft) -> int:
    """Of several, a pronoun or else the longest: `were` may be written `we` and `'re`."""
    if len(own := draft.partners[word]) == 1:
        return own[0]
    forms = {position: draft.nodes[position].form.lower() for position in own}
    return max(own, key=lambda position: (forms[position] in draft.language.pronouns, len(forms[position])))


def _is_swallowed(word: int, node: int, draft: Draft) -> bool:
    """A pronoun that was heard as a syllable of another word: `trouve elle est` as `trouverais`."""
    if draft.source[word].is_empty or draft.language.pronouns.isdisjoint(said := draft.source_keys(word)):
        return False
    heard = draft.language.keys(draft.nodes[node].form)
    return draft.language.pronouns.isdisjoint(heard) and set(said).isdisjoint(heard)


def why_unheard(source: Mention, draft: Draft) -> str:
    if source.head is not None and draft.source[source.head].is_empty:
        return "governor-not-heard"
    return "head-not-heard" if any(word in draft.partners for word in source.words) else "not-heard"


def is_content(word: int, draft: Draft) -> bool:
    """Neither punctuation nor a filler."""
    return draft.kinds[word] != WordKind.SILENT


def is_function_word(word: int, draft: Draft) -> bool:
    return draft.kinds[word] != WordKind.LEXICAL


def _says_again(head: int, word: int, draft: Draft) -> bool:
    """A speaker may repeat the head, or break it off and start again: `la mai- maison`."""
    stem, keys = "".join(draft.source_keys(head)), draft.source_keys(word)
    if draft.source[head].form.endswith("-"):
        return "".join(keys).startswith(stem)
    return stem in (*keys, "".join(keys))
