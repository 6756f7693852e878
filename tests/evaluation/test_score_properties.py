"""The sparse scorer against the metrics' definitions, with every pair listed and every matrix dense."""

import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from strategies import documents

from asrcoref import Mention
from asrcoref.core.document import reading_order
from asrcoref.evaluation import assignment
from asrcoref.evaluation.assignment import official_pairs
from asrcoref.evaluation.scorer import score


@st.composite
def responses(draw, key):
    """The key with mentions dropped, relinked, resized, given another head, and invented."""
    chance, sentences = random.Random(draw(st.integers(0, 10**6))), []
    for sentence in key.sentences:
        mentions = {}
        for mention in (*sentence.mentions, *[None] * chance.randrange(3)):
            first = chance.randrange(len(sentence.words))
            words = set(mention.words) if mention else {first}
            if chance.random() < 0.3:
                words = (words ^ {first}) or words
            keeps_head = mention and mention.head in words and chance.random() < 0.8
            head = mention.head if keeps_head else chance.choice(sorted(words))
            entity = mention.entity if mention and chance.random() < 0.7 else f"e{chance.randrange(1, 8)}"
            if chance.random() < 0.85:
                mentions[frozenset(words)] = Mention(entity, tuple(sorted(words)), head)
        sentences.append(replace(sentence, mentions=tuple(sorted(mentions.values(), key=reading_order))))
    return replace(key, sentences=tuple(sentences))


pairs_of_documents = documents().flatmap(lambda key: st.tuples(st.just(key), responses(key)))


def assigned(rows, columns, weigh):
    matrix = np.array([[weigh(a, b) for b in columns] for a in rows], float).reshape(len(rows), len(columns))
    found = zip(*linear_sum_assignment(-matrix), strict=True)
    return [(rows[r], columns[c], matrix[r, c]) for r, c in found if matrix[r, c]]


def entities(doc, keep_singletons):
    found = {}
    for n, sentence in enumerate(doc.sentences):
        for m in sentence.mentions:
            found.setdefault(m.entity, []).append((tuple((n, w) for w in m.words), (n, m.head)))
    return [entity for entity in found.values() if keep_singletons or len(entity) > 1]


def by_definition(key, response, match, keep_singletons):
    key, response = entities(key, keep_singletons), entities(response, keep_singletons)
    ours, theirs = (
        sorted((m for e in side for m in e), key=lambda m: (m[0][0], m[0][-1], len(m[0])))
        for side in (key, response)
    )

    def overlap(a, b):
        return len(set(a[0]) & set(b[0]))

    def coverage(a, b):
        allowed = {"exact": False, "head": a[1] == b[1], "partial": a[1] in b[0] and set(b[0]) <= set(a[0])}
        return allowed[match] * overlap(a, b) / len(a[0])

    same = {b: a for a in ours for b in theirs if (a == b if match == "head" else a[0] == b[0])}
    left = [a for a in ours if a not in same.values()], [b for b in theirs if b not in same]
    same |= {b: a for a, b, _ in assigned(*left, coverage)}
    key, response = list(map(set, key)), [{same.get(m, (*m, "spurious")) for m in e} for e in response]

    def share(part, whole):
        return 100 * part / whole if whole else 0

    def links(side):
        return {frozenset(pair) for entity in side for pair in combinations(entity, 2)}

    def non_links(side):
        return links([set().union(*side)]) - links(side)

    def recalls(a, b):
        size = sum(map(len, a))
        parts = [sum(bool(x & y) for y in b) + len(x.difference(*b)) for x in a]
        resolved = [len(links([x]) & links(b)) / len(links([x])) if len(x) > 1 else x in b for x in a]
        kinds = [(kind(a), kind(b)) for kind in (links, non_links) if kind(a) or kind(b)]
        dice = assigned(a, b, lambda x, y: 2 * len(x & y) / (len(x) + len(y)))
        return {
            "muc": share(size - sum(parts), size - len(a)),
            "bcub": share(sum(len(x & y) ** 2 / len(x) for x in a for y in b), size),
            "ceafe": share(sum(weight for *_, weight in dice), len(a)),
            "ceafm": share(sum(weight for *_, weight in assigned(a, b, lambda x, y: len(x & y))), size),
            "lea": share(sum(len(x) * r for x, r in zip(a, resolved, strict=True)), size),
            "blanc": sum(share(len(x & y), len(x)) for x, y in kinds) / max(1, len(kinds)),
        }

    recall, precision = recalls(key, response), recalls(response, key)
    shared = sum(weight for *_, weight in assigned(ours, theirs, overlap))
    mor = tuple(share(shared, sum(len(words) for words, _ in side)) for side in (ours, theirs))
    return {"mor": mor, **{metric: (recall[metric], precision[metric]) for metric in recall}}


@given(pairs_of_documents, st.sampled_from(["exact", "partial", "head"]), st.booleans())
def test_any_response_scores_as_the_definitions_say(pair, match, keep_singletons):
    scores = score(*pair, match=match, keep_singletons=keep_singletons, zero_match="linear")
    for metric, expected in by_definition(*pair, match, keep_singletons).items():
        assert scores[metric][:2] == pytest.approx(expected), metric


@given(pairs_of_documents)
def test_any_exact_recall_is_the_precision_with_the_sides_swapped(pair):
    there, back = (score(*sides, match="exact", zero_match="linear") for sides in (pair, pair[::-1]))
    for metric in ("muc", "bcub", "ceafe", "ceafm", "blanc", "lea", "mor"):
        assert there[metric].recall == pytest.approx(back[metric].precision)


COLUMNS = 8
weight_tables = st.lists(
    st.dictionaries(st.integers(0, COLUMNS - 1), st.sampled_from([1, 1, 2, 1 / 3, 2 / 3, 0.4]), max_size=4),
    max_size=10,
)


def dense(weights):
    return assigned(range(len(weights)), range(COLUMNS), lambda row, column: weights[row].get(column, 0))


@given(weight_tables)
def test_any_sparse_assignment_is_as_good_as_scipy_s(weights):
    pairs = assignment.sparse_pairs(weights)
    assert len(set(pairs.values())) == len(pairs)
    assert assignment.best_total(weights) == pytest.approx(sum(weight for *_, weight in dense(weights)))


@given(weight_tables)
def test_any_tie_falls_as_in_the_whole_matrix(weights):
    assert assignment.official_pairs(weights, COLUMNS) == {row: column for row, column, _ in dense(weights)}


def test_a_matrix_too_large_to_hold_is_solved_all_the_same():
    size = 50_000
    pairs = assignment.official_pairs(
        [{row // 2 * 2: 1.0, row // 2 * 2 + 1: 1.0} for row in range(size)], size
    )
    assert sorted(pairs.values()) == list(range(size))


def test_ties_between_pairings_are_broken_as_in_the_official_scorer():
    rng = np.random.default_rng(0)
    for _ in range(1500):
        matrix = rng.choice([0, 0, 0, 1 / 3, 0.5, 1], rng.integers(1, 12, 2))
        weights = [{column: own for column, own in enumerate(row.tolist()) if own} for row in matrix]
        theirs = zip(*linear_sum_assignment(-matrix), strict=True)
        assert official_pairs(weights, matrix.shape[1]) == {r: c for r, c in theirs if matrix[r, c]}
