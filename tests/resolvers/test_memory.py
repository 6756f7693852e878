"""What is remembered of a long document, which needs no network."""

import numpy as np
import pytest

from asrcoref.resolvers import memory
from asrcoref.resolvers.examples import Example, WordSpan
from asrcoref.resolvers.windows import SubwordText


def last_view(forms, entities):
    """Each word's vector is its number. `entities` has the entity of each word that is a mention."""
    spans = [WordSpan(word, word, word, entity, word) for word, entity in sorted(entities.items())]
    sentences = [range(start, start + 10) for start in range(0, len(forms), 10)]
    text = SubwordText(Example(forms, sentences, spans), [[7]] * len(forms), None, 40)
    kept = memory.ReadingMemory(text, 1, 50, lambda span: (span.anchor,))
    for window in text.windows(with_context=True):
        view = kept.view(window)
        vectors = np.concatenate([view.earlier, np.array(window.seen, np.float32)[:, None]])
        assert vectors[:, 0].tolist() == view.words.tolist()
        kept.keep(view, vectors, text.spans_in(window.own))
    return view


def test_an_entity_is_recalled_at_any_distance_when_its_head_word_is_said_again():
    view = last_view(["Paris", "Lyon", *["x"] * 4997, "paris"], {0: 0, 1: 1, 4999: 0})
    assert ([span.head for span in view.recalled], len(view.words) < 110) == ([0], True)


def test_a_head_word_keeps_the_last_mention_of_its_last_entities():
    entities = {0: 0, 1: 1, 2: 2, 3: 3, 4: 4, 5: 1, 6: 5}
    view = last_view(["rue"] * 7 + ["x"] * 492 + ["rue"], entities)
    assert [span.head for span in view.recalled] == [3, 4, 5, 6]


@pytest.mark.parametrize(("room", "recalled"), [(3, [1]), (4, [0, 1])])
def test_a_full_memory_forgets_the_word_that_has_gone_unsaid_for_longest(monkeypatch, room, recalled):
    monkeypatch.setattr(memory, "MAX_MENTIONS", room)
    view = last_view([*"abcd", *["x"] * 494, *"ab"], {0: 0, 1: 1, 2: 2, 3: 3})
    assert [span.head for span in view.recalled] == recalled
