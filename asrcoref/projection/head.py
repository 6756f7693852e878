"""Whether a mention's head was heard, and as which word. A mention stands or falls with it."""

from asrcoref.document import Mention
from asrcoref.projection.draft import Draft

_FUNCTION_TAGS = ("DET", "ADP", "INTJ", "PUNCT", "CCONJ")


def find_head(source: Mention, draft: Draft) -> int | None:
    """The node that the head was heard as, if it was."""
    heard = [word for word in source.words if word in draft.partners]
    lexical = [word for word in heard if not is_function_word(word, draft)]
    head = source.head
    if head is not None and not is_function_word(head, draft):
        found = head if head in heard else next((w for w in lexical if _says_again(head, w, draft)), None)
    elif lexical or all(is_function_word(word, draft) for word in source.words):
        # The head is unknown, or a parser put it on a filler or an article.
        found = head if head in heard and is_content(head, draft) else next(iter(lexical or heard), None)
    else:
        found = None
    if found is None:
        return None
    return max(draft.partners[found], key=lambda position: len(draft.nodes[position].form))


def why_unheard(source: Mention, draft: Draft) -> str:
    if source.head is not None and draft.source[source.head].is_empty:
        return "governor-not-heard"
    return "head-not-heard" if any(word in draft.partners for word in source.words) else "not-heard"


def is_content(word: int, draft: Draft) -> bool:
    """Neither punctuation nor a filler."""
    keys = draft.source_keys(word)
    return draft.source[word].is_empty or (bool(keys) and keys[0] not in draft.language.fillers)


def is_function_word(word: int, draft: Draft) -> bool:
    if draft.source[word].is_empty:
        return False
    if not is_content(word, draft) or draft.source[word].upos in _FUNCTION_TAGS:
        return True
    return draft.source_keys(word)[-1] in draft.language.determiners


def _says_again(head: int, word: int, draft: Draft) -> bool:
    """A speaker may repeat the head, or break it off and start again: `la mai- maison`."""
    stem, keys = "".join(draft.source_keys(head)), draft.source_keys(word)
    if draft.source[head].form.endswith("-"):
        return "".join(keys).startswith(stem)
    return stem in (*keys, "".join(keys))
