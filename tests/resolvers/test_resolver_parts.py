"""Tags, windows, examples and restyling, which need no network."""

from collections import Counter
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from notation import document, show
from training import HUMAN

from asrcoref import (
    Mention,
    read_corefud,
    validate,
    write_corefud,
)
from asrcoref.languages import get_language
from asrcoref.resolvers import tags
from asrcoref.resolvers.baseline import link_same_lemmas
from asrcoref.resolvers.examples import Example, WordSpan, from_articles, to_example, with_spans
from asrcoref.resolvers.restyle import is_unpunctuated, restyle
from asrcoref.resolvers.windows import SubwordText

FRENCH = get_language("fr")

spans = st.sets(
    st.tuples(st.integers(0, 11), st.integers(0, 11)).map(lambda pair: tuple(sorted(pair))), max_size=8
)


@given(spans)
def test_any_mentions_survive_tagging_and_decoding(gold):
    words = range(12)
    encoded = tags.encode(gold, words)
    assert tags.decode(encoded, words) == gold
    classes = sorted({"", *encoded, "PUSH", "POP:3"})
    scores = np.array([[float(tag == own) for tag in classes] for own in encoded], np.float32)
    assert tags.Viterbi(classes, 8)(scores) == encoded


@given(st.integers(0, 999), st.integers(1, 9))
def test_any_scores_decode_to_balanced_tags(seed, length):
    classes = ["", "PUSH", "PUSH PUSH", "POP:1", "POP:2", "POP:1 POP:1", "PUSH POP:1", "POP:1 PUSH"]
    depth = 0
    for tag in tags.Viterbi(classes, 3)(
        np.random.default_rng(seed).normal(size=(length, 8)).astype(np.float32)
    ):
        depth = tags.depth_after(tag, depth)
        assert 0 <= depth <= 3
    assert depth == 0


def test_tags_pop_from_the_top_unless_mentions_cross():
    assert tags.encode([(0, 2), (0, 0), (1, 3)], range(4)) == ["PUSH PUSH POP:1", "PUSH", "POP:2", "POP:1"]


@given(
    st.lists(st.lists(st.integers(1, 30), min_size=1, max_size=60), min_size=1, max_size=6),
    st.booleans(),
    st.floats(0.25, 1),
)
def test_any_document_is_covered_by_windows_that_fit(lengths, with_context, first_share):
    ends = np.cumsum([len(sentence) for sentence in lengths]).tolist()
    sentences = [range(end - len(own), end) for own, end in zip(lengths, ends, strict=True)]
    text = SubwordText(
        Example(["a"] * ends[-1], sentences, []), [[7] * n for own in lengths for n in own], 2, 62
    )
    windows = list(text.windows(with_context=with_context, first_share=first_share))
    assert [word for window in windows for word in window.own] == list(range(ends[-1]))
    for window in windows:
        assert len(window.tokens()) == window.size <= 62
        assert [word for segment in text.segments_in(window.own) for word in segment] == list(window.own)


def test_a_coordination_stands_on_its_conjunction_and_what_is_left_out_is_counted():
    (sentence,) = document("[e1 [e2 Paul] et [e3 Léa]] [e4 *la [e5 *ville] même] a b c").sentences
    mentions = [replace(m, head={"e1": 0, "e4": 4}.get(m.entity, m.head)) for m in sentence.mentions]
    doc = replace(
        document("a"), sentences=(replace(sentence, mentions=(*mentions, Mention("e6", (6, 8), 6))),)
    )
    example = to_example(doc, FRENCH, left_out := Counter())
    assert [(s.first, s.last, s.anchor) for s in example.spans] == [
        (0, 2, 1),
        (0, 0, 0),
        (2, 2, 2),
        (3, 5, None),
        (4, 4, 4),
    ]
    assert left_out == {"discontinuous": 1}


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 1)), max_size=7))
def test_any_predicted_spans_make_valid_corefud(tmp_path_factory, found):
    predicted = [WordSpan(min(a, b), max(a, b), a, entity) for a, b, entity in found]
    write_corefud(
        [result := with_spans(document("a b c d e f"), predicted)],
        path := tmp_path_factory.getbasetemp() / "p.conllu",
    )
    assert [problem for problem in validate(path) if problem.severity == "error"] == []
    assert {(m.words[0], m.words[-1]) for _, m in result.mentions()} == {span[:2] for span in predicted}


def test_restyling_writes_as_whisper_does_and_keeps_the_mentions():
    human = document(
        """
        euh oui [e1 j'] [e2 je] vais à+ le [e3 marché] avec
        [e4 ma ma soeur] mais [e4 elle] n' aime pas ça
        hm hm
        est -ce que [e5 vous] [e6 vous] plaisez [e3 là] ?
        """
    )
    restyled = restyle(human, FRENCH)
    assert [sentence.text for sentence in restyled.sentences] == [
        "Oui, je vais au marché avec ma soeur, mais elle n'aime pas ça.",
        "Est-ce que vous vous plaisez là ?",
    ]
    assert "[e4 ma soeur] , mais [e4 elle]" in show(restyled)
    assert (is_unpunctuated(human), is_unpunctuated(restyled)) == (True, False)


def test_the_baseline_links_noun_phrases_by_their_heads_lemmas():
    found = link_same_lemmas(next(read_corefud(HUMAN)))
    chains = [[s.words[m.head].lemma for s, m in own] for own in found.entities().values() if len(own) > 1]
    assert chains == [[lemma] * 2 for lemma in ("quartier", "boulangerie", "boutique")]
    assert "[e1 combien de [e2 temps]] est -ce que vous habitez [e3 ce quartier] ?" in show(found)


def test_a_mention_is_moved_to_the_article_only_where_it_starts_with_a_contraction():
    text = document("il parle\nde+ le pain de+ le jour et de la mer")
    found = {WordSpan(2, 7, 2, 0): 0.9, WordSpan(5, 7, 7, 1): 0.8, WordSpan(9, 11, 11, 2): 0.7}
    assert from_articles(text, found, FRENCH) == {
        WordSpan(3, 7, 3, 0): 0.9,
        WordSpan(6, 7, 7, 1): 0.8,
        WordSpan(9, 11, 11, 2): 0.7,
    }
