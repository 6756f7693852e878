"""A sentence's id, speaker and times follow its words through joins and splits."""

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
