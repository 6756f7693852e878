"""A sentence's id, speaker, times and tree follow its words through joins and splits."""

from dataclasses import replace

import pytest
from notation import document

from asrcoref.languages import get_language
from asrcoref.review.corrections.editor import Editor


@pytest.fixture
def editor():
    doc = document("[e1 il] parle de+ le pain\noui [e1 il] est bon\nah bon")
    turns = (
        sentence.with_comment("speaker", "ABA"[n]).with_comment("turn_time", f"{10 * n}.000 {10 * n + 9}.000")
        for n, sentence in enumerate(doc.sentences)
    )
    return Editor(replace(doc, sentences=tuple(turns)), get_language("fr"))


def test_a_split_takes_a_join_back(editor):
    for edit, position in ((editor.join, 5), (editor.join, 9), (editor.split, 5), (editor.split, 9)):
        edit(position)
    assert tuple(editor.sentences) == editor.silver.sentences


def test_a_split_inside_the_joined_turn_gives_that_turns_speaker_and_id(editor):
    editor.join(5)
    editor.split(6)
    first, second, _ = editor.sentences
    assert [(s.id, s.get("speaker"), s.text) for s in (first, second)] == [
        ("doc-1", "A", "il parle du pain oui"),
        ("doc-2.2", "B", "il est bon"),
    ]
    assert [word.misc for word in (first.words[-1], *second.words)] == [("Speaker=B",), (), (), ()]
    assert (second.get("turn_time"), second.mentions[0].words) == ("10.000 19.000", (0,))


def test_words_that_projection_gave_to_another_speaker_become_that_speakers_sentence(editor):
    editor.join(5)
    mixed = Editor(editor.result()[0], editor.language)
    mixed.split(5)
    assert [sentence.get("speaker") for sentence in mixed.sentences] == ["A", "B", "A"]
    assert not any(word.misc for word in mixed.sentences[1].words)


def test_a_split_and_a_join_keep_the_edges_that_they_do_not_cut():
    plain = document("Paul dit que Anne dort\nelle rêve")

    def with_tree(sentence, edges):
        pairs = zip(sentence.words, (edge.split(":") for edge in edges.split()), strict=True)
        words = (replace(w, head=head, deprel=name, deps=f"{head}:{name}") for w, (head, name) in pairs)
        return replace(sentence, words=tuple(words)).with_comment("syntax", None)

    def trees():
        assert all(w.deps == f"{w.head}:{w.deprel}" for s in editor.sentences for w in s.words)
        return [" ".join(word.deps for word in sentence.words) for sentence in editor.sentences]

    edges = "2:nsubj 0:root 5:mark 5:nsubj 2:ccomp", "2:nsubj 0:root"
    editor = Editor(
        replace(plain, sentences=tuple(map(with_tree, plain.sentences, edges))), get_language("fr")
    )
    editor.split(3)
    assert trees() == ["2:nsubj 0:root 2:dep", "2:nsubj 0:root", edges[1]]
    editor.join(3)
    assert tuple(editor.sentences) == editor.silver.sentences
    editor.join(5)
    assert trees() == [f"{edges[0]} 7:nsubj 2:parataxis"]
