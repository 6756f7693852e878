"""Where one source mention lies in the transcript."""

import re
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

from asrcoref.document import Mention
from asrcoref.languages.profile import fold
from asrcoref.projection.draft import Draft, Node, Outcome
from asrcoref.projection.ledger import Fate

# Within one mention: words that only the transcript has, and words of another turn that overlaps it.
MAX_INSERTED = 8
MAX_INTRUDING = 3
MAX_JOINED_SENTENCES = 5
_FUNCTION_TAGS = ("DET", "ADP", "INTJ", "PUNCT", "CCONJ")


def place(source: Mention, draft: Draft) -> Outcome:
    head = _head(source, draft)
    if head is None:
        return Outcome.dropped(_why_unheard(source, draft))
    reasons: list[str] = []
    words: set[int] = set()
    for first, last in source.parts:
        if part := _part(range(first, last + 1), head, draft):
            words.update(part)
    if not any(draft.nodes[position].is_spoken for position in words):
        words = {head}
    span = _within_sentences(_without_punctuation_gaps(sorted(words), draft), head, draft)
    if span[-1] - span[0] < max(words) - min(words):
        reasons.append("cut-at-sentence-break")
    if grown := _determiner_before(span, source, draft):
        span = [*grown, *span]
        reasons.append("determiner")
    head = head if head in span else span[0]
    reasons = reasons or describe_change(source, span, draft)
    spoken = [w for w in source.words if _is_content(w, draft)] or source.words
    confidence = fmean(draft.confidence.get(word, 0.0) for word in spoken) * min(
        1.0, 0.25 + len(spoken) / len(span)
    )
    mention = replace(source, words=tuple(span), head=head, fields=_fields(source, span, draft))
    return Outcome(Fate.ADJUSTED if reasons else Fate.EXACT, reasons, mention, max(confidence, 0.01))


def describe_change(source: Mention, span: list[int], draft: Draft) -> list[str]:
    """Nothing if the words are the same, case, hyphens and punctuation aside."""
    before = _letters([draft.source[position].form for position in source.words], draft)
    after = _letters([draft.nodes[position].form for position in span], draft)
    if before == after:
        return []
    if _is_subsequence(after, before) and any(word not in draft.partners for word in source.words):
        return ["words-missing"]
    is_longer = _is_subsequence(before, after) and any(
        draft.nodes[p].is_spoken and not draft.nodes[p].sources for p in span
    )
    return ["words-added" if is_longer else "words-changed"]


def _letters(forms: list[str], draft: Draft) -> str:
    words = (word for form in forms for word in draft.language.words(form) or (form,))
    return "".join(filter(str.isalnum, fold("".join(words))))


def _is_subsequence(part: str, whole: str) -> bool:
    rest = iter(whole)
    return all(letter in rest for letter in part)


def _keys(position: int, draft: Draft) -> tuple[str, ...]:
    return draft.language.keys(draft.source[position].form)


def _is_content(position: int, draft: Draft) -> bool:
    keys = _keys(position, draft)
    return draft.source[position].is_empty or (bool(keys) and keys[0] not in draft.language.fillers)


def _is_function_word(position: int, draft: Draft) -> bool:
    word = draft.source[position]
    if word.is_empty:
        return False
    if not _is_content(position, draft) or word.upos in _FUNCTION_TAGS:
        return True
    return _keys(position, draft)[-1] in draft.language.determiners


def _head(source: Mention, draft: Draft) -> int | None:
    """The node that the head was heard as, if it was."""
    heard = [word for word in source.words if word in draft.partners]
    lexical = [word for word in heard if not _is_function_word(word, draft)]
    head = source.head
    if head is not None and not _is_function_word(head, draft):
        # A speaker may repeat or restart the head: `la mai- maison`.
        stem = "".join(_keys(head, draft))
        is_broken_off = draft.source[head].form.endswith("-")
        same = (
            w
            for w in lexical
            if stem in _keys(w, draft)
            or (said := "".join(_keys(w, draft))) == stem
            or (is_broken_off and said.startswith(stem))
        )
        found = head if head in draft.partners else next(same, None)
    elif lexical or all(_is_function_word(word, draft) for word in source.words):
        # The head is unknown, or a parser put it on a filler or an article.
        is_kept = head in heard and (_is_content(head, draft) or len(heard) == 1)
        found = head if is_kept else next(iter(lexical or heard), None)
    else:
        found = None
    if found is None:
        return None
    return max(draft.partners[found], key=lambda position: len(draft.nodes[position].form))


def _why_unheard(source: Mention, draft: Draft) -> str:
    if source.head is not None and draft.source[source.head].is_empty:
        return "governor-not-heard"
    return "head-not-heard" if any(word in draft.partners for word in source.words) else "not-heard"


def _part(positions: range, head: int, draft: Draft) -> range:
    """From the first to the last node of the part's main cluster of partners."""
    nodes = draft.nodes
    linked = sorted({p for word in positions for p in draft.partners.get(word, ()) if nodes[p].is_spoken})
    if not linked:
        return range(0)
    allowance = MAX_INSERTED + sum(word not in draft.partners for word in positions)
    clusters = [[linked[0]]]
    for before, after in pairwise(linked):
        between = [node for node in nodes[before + 1 : after] if node.is_spoken and node.parents is None]
        if len(between) > allowance or sum(bool(node.sources) for node in between) > MAX_INTRUDING:
            clusters.append([])
        clusters[-1].append(after)
    cluster = max(clusters, key=lambda cluster: (cluster[0] <= head <= cluster[-1], len(cluster)))
    return range(cluster[0], cluster[-1] + 1)


def _without_punctuation_gaps(span: list[int], draft: Draft) -> list[int]:
    """The parts of a discontinuous mention close up once what lay between them is gone."""
    whole = span[:1]
    for before, after in pairwise(span):
        if not any(node.is_spoken for node in draft.nodes[before + 1 : after]):
            whole += range(before + 1, after)
        whole.append(after)
    return whole


def _within_sentences(span: list[int], head: int, draft: Draft) -> list[int]:
    """Cut the span down to its head's sentence, unless the sentences that it crosses can be joined."""
    first, last = draft.nodes[span[0]], draft.nodes[span[-1]]
    speakers = {draft.text.tokens[node.token].speaker for node in (first, last)}
    if last.sentence - first.sentence < MAX_JOINED_SENTENCES and len(speakers) == 1:
        return span
    kept = [position for position in span if draft.nodes[position].sentence == draft.nodes[head].sentence]
    spoken = [position for position in kept if draft.nodes[position].is_spoken] or [head]
    return [position for position in kept if spoken[0] <= position <= spoken[-1]] or [head]


def _determiner_before(span: list[int], source: Mention, draft: Draft) -> list[int]:
    """A determiner that the recogniser changed or added just before the span."""
    language, start = draft.language, span[0]
    if start == 0 or (len(source.words) == 1 and _is_pronoun(source.words[0], draft)):
        return []
    before, first = draft.nodes[start - 1], draft.nodes[start]
    # One that the source has too is left out, unless it stands in for the mention's own: `les [des gens]`.
    has_lost_its_own = source.words[0] not in draft.partners and _is_function_word(source.words[0], draft)
    if (
        (before.sources and not has_lost_its_own)
        or before.sentence != first.sentence
        or first.parents is not None
    ):
        return []
    return (
        [start - 1]
        if _is_determiner(before, draft)
        and not _is_determiner(first, draft)
        and not set(language.keys(first.form)) & language.pronouns
        else []
    )


def _is_pronoun(position: int, draft: Draft) -> bool:
    return draft.source[position].upos in ("PRON", "ADV")


def _is_determiner(node: Node, draft: Draft) -> bool:
    return (
        node.is_spoken
        and node.parents is None
        and draft.language.keys(node.form)[-1] in draft.language.determiners
    )


def _fields(source: Mention, span: list[int], draft: Draft) -> dict[str, str]:
    """GUM's `minspan` counts the mention's words, so it has to follow them."""
    fields = dict(source.fields)
    if re.fullmatch(r"[1-9]\d{0,5}(,[1-9]\d{0,5})*", fields.get("minspan", "")):
        words = (
            source.words[n - 1] for n in map(int, fields.pop("minspan").split(",")) if n <= len(source.words)
        )
        partners = {position for word in words for position in draft.partners.get(word, ())}
        if numbers := [str(n) for n, position in enumerate(span, 1) if position in partners]:
            fields["minspan"] = ",".join(numbers)
    return fields
