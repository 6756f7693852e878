"""Where one source mention lies in the transcript."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby, pairwise, takewhile

from asrcoref.core.document import Mention, new_mention
from asrcoref.languages.profile import Language, fold
from asrcoref.languages.tokeniser import MAX_FLICKER
from asrcoref.projection.draft import Draft, Node, Outcome
from asrcoref.projection.head import find_head, is_content, is_function_word, why_unheard
from asrcoref.projection.ledger import Fate

# Within one mention: words that only the transcript has, and words of another turn that overlaps it.
MAX_INSERTED = 8
MAX_INTRUDING = 3
MAX_JOINED_SENTENCES = 5
# A misheard word at a mention's edge is left out if more words than this stand between it and the rest.
MAX_DETACHED = 1


def place(source: Mention, draft: Draft) -> Outcome:
    head = find_head(source, draft)
    if head is None:
        return Outcome.dropped(why_unheard(source, draft))
    reasons: list[str] = []
    span = _word_for_word(source, draft)
    is_whole = bool(span)
    if not is_whole:
        words: set[int] = set()
        for first, last in source.parts:
            words.update(_part(range(first, last + 1), head, draft))
        if not any(draft.nodes[position].is_spoken for position in words):
            words = {head}
        span = _within_sentences(_without_punctuation_gaps(sorted(words), draft), source, head, draft)
        if span[-1] - span[0] < max(words) - min(words):
            reasons.append("cut-at-sentence-break")
    is_bounded = is_whole and draft.nodes[span[0] - 1].sources
    if not is_bounded and (grown := _determiner_before(span, source, draft)):
        span = [*grown, *span]
        reasons.append("determiner")
    if not is_whole:
        span = _mend_ending(span, source, head, draft)
        head = head if head in span else span[0]
        reasons = reasons or describe_change(source, span, draft)
    fields = moved_fields(source, span, draft.partners) if "minspan" in source.fields else source.fields
    mention = new_mention(
        source.entity, tuple(span), head, fields, source.bridges, source.split_antecedents, source.line
    )
    said = draft.nodes[head].sources
    certainty = draft.confidence.get(said[0], 1.0) if said else 0.0
    return Outcome(Fate.ADJUSTED if reasons else Fate.EXACT, reasons, mention, certainty)


def _word_for_word(source: Mention, draft: Draft) -> list[int]:
    """The usual case: the same words in a row, in one sentence. Nothing otherwise."""
    words, nodes, partners = source.words, draft.nodes, draft.partners
    if words[0] not in partners:
        return []
    start = partners[words[0]][0]
    for position, word in enumerate(words, start):
        if partners.get(word) != (position,) or word in draft.respelt:
            return []
    first, last = nodes[start], nodes[position]
    is_whole = first.sentence == last.sentence and first.is_spoken and last.is_spoken
    return list(range(start, position + 1)) if is_whole else []


def describe_change(source: Mention, span: list[int], draft: Draft) -> list[str]:
    """Nothing if the words are the same, case, hyphens and punctuation aside."""
    language = draft.language
    before = "".join([_letters(draft.source[position].form, language) for position in source.words])
    after = "".join([_letters(draft.nodes[position].form, language) for position in span])
    if before == after:
        return []
    if _is_subsequence(after, before) and any(word not in draft.partners for word in source.words):
        return ["words-missing"]
    is_longer = _is_subsequence(before, after) and any(
        draft.nodes[p].is_spoken and not draft.nodes[p].sources for p in span
    )
    return ["words-added" if is_longer else "words-changed"]


@lru_cache(1 << 16)
def _letters(form: str, language: Language) -> str:
    return "".join(filter(str.isalnum, fold("".join(language.words(form)) or form)))


def _is_subsequence(part: str, whole: str) -> bool:
    rest = iter(whole)
    return all(letter in rest for letter in part)


def _part(positions: range, head: int, draft: Draft) -> range:
    """From the first to the last node of the part's main cluster of partners."""
    nodes = draft.nodes
    linked = sorted({p for word in positions for p in draft.partners.get(word, ()) if nodes[p].is_spoken})
    if not linked or linked[-1] - linked[0] < len(linked):
        return range(linked[0], linked[-1] + 1) if linked else range(0)
    allowance = MAX_INSERTED + sum(word not in draft.partners for word in positions)
    clusters = [[linked[0]]]
    for before, after in pairwise(linked):
        between = [node for node in nodes[before + 1 : after] if node.is_spoken and node.parents is None]
        if len(between) > allowance or sum(bool(node.sources) for node in between) > MAX_INTRUDING:
            clusters.append([])
        clusters[-1].append(after)
    cluster = max(clusters, key=lambda cluster: (cluster[0] <= head <= cluster[-1], len(cluster)))
    for edge, inner in ((0, 1), (-1, -2)):
        if len(cluster) > 1 and cluster[edge] != head and _is_stray(cluster[edge], cluster[inner], draft):
            del cluster[edge]
    return range(cluster[0], cluster[-1] + 1)


def _is_stray(edge: int, inner: int, draft: Draft) -> bool:
    between = draft.nodes[min(edge, inner) + 1 : max(edge, inner)]
    is_detached = sum(node.is_spoken and not node.sources for node in between) > MAX_DETACHED
    said = draft.language.keys(draft.nodes[edge].form)
    return is_detached and all(draft.source_keys(word) != said for word in draft.nodes[edge].sources)


def _without_punctuation_gaps(span: list[int], draft: Draft) -> list[int]:
    """The parts of a discontinuous mention close up once what lay between them is gone."""
    whole = span[:1]
    for before, after in pairwise(span):
        if after > before + 1 and not any(node.is_spoken for node in draft.nodes[before + 1 : after]):
            whole += range(before + 1, after)
        whole.append(after)
    return whole


def _within_sentences(span: list[int], source: Mention, head: int, draft: Draft) -> list[int]:
    """Cut the span down to its head's sentence, unless the sentences that it crosses can be joined."""
    crossed = draft.nodes[span[-1]].sentence - draft.nodes[span[0]].sentence
    if not crossed or (
        draft.may_join and crossed < MAX_JOINED_SENTENCES and _is_one_turn(span, source, draft)
    ):
        return span
    kept = [position for position in span if draft.nodes[position].sentence == draft.nodes[head].sentence]
    spoken = [position for position in kept if draft.nodes[position].is_spoken] or [head]
    return [position for position in kept if spoken[0] <= position <= spoken[-1]] or [head]


def _is_one_turn(span: list[int], source: Mention, draft: Draft) -> bool:
    """Whether neither text has another speaker in the sentences that the span crosses.

    A sentence of a word or two, all the mention's own, is the diariser's slip whatever its label.
    """
    nodes, own = draft.nodes, set(source.words)
    start, stop = span[0], span[-1] + 1
    while start > max(0, span[0] - MAX_FLICKER) and nodes[start - 1].sentence == nodes[start].sentence:
        start -= 1
    while (
        stop < min(len(nodes), span[-1] + 1 + MAX_FLICKER)
        and nodes[stop].sentence == nodes[stop - 1].sentence
    ):
        stop += 1
    labels, speaker = set(), draft.speaker_of(source.words[0])
    for _, sentence in groupby(nodes[start:stop], lambda node: node.sentence):
        spoken = [node for node in sentence if node.is_spoken]
        speakers = {draft.speaker_of(word) for node in spoken for word in node.sources}
        if speakers and speaker not in speakers:
            return False
        if len(spoken) > MAX_FLICKER or any(own.isdisjoint(node.sources) for node in spoken):
            labels.add(Counter(draft.text.tokens[node.token].speaker for node in spoken).most_common(1)[0][0])
    return len(labels) <= 1


def _determiner_before(span: list[int], source: Mention, draft: Draft) -> list[int]:
    """A determiner that the recogniser changed or added just before the span."""
    opening, start = source.words[0], span[0]
    if start == 0 or (len(source.words) == 1 and draft.source[opening].upos in ("PRON", "ADV")):
        return []
    before, first, language = draft.nodes[start - 1], draft.nodes[start], draft.language
    # One that the source has too stays out, unless it stands in for the mention's own: `les [des gens]`.
    stands_in = opening not in draft.partners and is_function_word(opening, draft)
    if before.sources and not (
        stands_in and draft.speaker_of(before.sources[0]) == draft.speaker_of(opening)
    ):
        return []
    # `l'utilité` is heard as `pas d'utilité`.
    is_partitive = stands_in and not before.sources and not _follows_lost_word(opening, draft)
    articles = language.determiners | language.partitives if is_partitive else language.determiners
    if before.sentence != first.sentence or not _ends_in(before, articles, draft):
        return []
    takes_one = first.parents is None and not _ends_in(first, language.determiners | language.pronouns, draft)
    # `au` is more often a misheard `à` than an added article, and `that` more often no determiner at all.
    is_doubtful = draft.text.tokens[before.token].words or _ends_in(before, language.standalone, draft)
    is_misheard = _follows_lost_word(opening, draft)
    return [start - 1] if takes_one and (stands_in or not (is_doubtful or is_misheard)) else []


def _follows_lost_word(word: int, draft: Draft) -> bool:
    """Then an unpaired word before its partner is more likely that one than an addition."""
    is_inside = word > draft.offsets[draft.source_sentence[word]]
    return is_inside and word - 1 not in draft.partners and is_content(word - 1, draft)


def _mend_ending(span: list[int], source: Mention, head: int, draft: Draft) -> list[int]:
    """If the last words were lost, take those that stand in their place, or drop a dangling `de la`."""
    if span[-1] == head or source.words[-1] in draft.partners:
        return span
    lost = [
        w
        for w in takewhile(lambda word: word not in draft.partners, reversed(source.words))
        if is_content(w, draft)
    ]
    dangling = draft.language.connectives | draft.language.determiners
    if not lost or not _ends_in(draft.nodes[span[-1]], dangling, draft):
        return span
    last = draft.nodes[span[-1]]
    following = draft.nodes[span[-1] + 1 : span[-1] + len(lost) + 3]
    unlinked = list(
        takewhile(lambda n: n.is_spoken and not n.sources and n.sentence == last.sentence, following)
    )
    if 0 < len(unlinked) <= len(lost) + 1:
        return [*span, *range(span[-1] + 1, span[-1] + 1 + len(unlinked))]
    while (
        len(span) > 1
        and span[-1] != head
        and (not (node := draft.nodes[span[-1]]).is_spoken or _ends_in(node, dangling, draft))
    ):
        span = span[:-1]
    return span


def _ends_in(node: Node, words: frozenset[str], draft: Draft) -> bool:
    return node.is_spoken and node.parents is None and draft.language.keys(node.form)[-1] in words


def moved_fields(
    mention: Mention, span: Sequence[int], partners: Mapping[int, Sequence[int]]
) -> dict[str, str]:
    """GUM's `minspan` counts the mention's words, so it has to follow them to their partners in the span."""
    fields = dict(mention.fields)
    numbers = fields.pop("minspan", "").split(",")
    core = {
        at for n, word in enumerate(mention.words, 1) if str(n) in numbers for at in partners.get(word, ())
    }
    if minspan := ",".join(str(number) for number, position in enumerate(span, 1) if position in core):
        fields["minspan"] = minspan
    return fields
