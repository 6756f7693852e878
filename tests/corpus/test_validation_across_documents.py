"""Documents that are each valid may still make a file that is not."""

from dataclasses import replace

import pytest
from notation import document

from asrcoref import read_corefud, validate, write_corefud
from asrcoref.core.trees import with_deps
from asrcoref.corpus.validation.validator import validate_files


def _unspaced(sentence):
    return replace(
        sentence, words=(*sentence.words[:-1], replace(sentence.words[-1], misc=("SpaceAfter=No",)))
    )


def _new_paragraph(sentence):
    return replace(sentence, comments=(*sentence.comments, "# newpar"))


def _parallel(sentence):
    return sentence.with_comment("parallel_id", "talks/1")


def _same(sentence):
    return sentence


@pytest.mark.parametrize(
    ("first", "second", "codes"),
    [
        (_same, _same, []),
        (with_deps, with_deps, []),
        (_same, with_deps, ["edeps-only-sometimes"]),
        (with_deps, _same, ["edeps-only-sometimes"]),
        (_unspaced, _new_paragraph, ["spaceafter-newdocpar"]),
        (_parallel, _parallel, ["non-unique-parallel-id"]),
        (_same, lambda sentence: sentence.with_comment("sent_id", "a-1"), ["non-unique-sent-id"]),
    ],
)
def test_checking_only_the_joins_finds_what_a_full_check_finds(tmp_path, first, second, codes):
    joined, text = tmp_path / "joined.conllu", ""
    for name, change, line in (("a", first, "[e1 il] dort"), ("b", second, "[e2 elle] lit")):
        write_corefud(document(line, name), part := tmp_path / f"{name}.conllu")
        (read,) = read_corefud(part)
        write_corefud(replace(read, sentences=tuple(map(change, read.sentences))), part)
        assert [problem for problem in validate(part) if problem.severity == "error"] == []
        text += part.read_text(encoding="utf-8")
    joined.write_text(text, encoding="utf-8")
    found = validate_files({joined: str(joined)}, "fr", are_valid_apart=True)
    errors = [problem for problem in found if problem.severity == "error"]
    assert errors == [problem for problem in validate(joined) if problem.severity == "error"]
    assert set(codes) <= {problem.code for problem in errors}
    assert bool(errors) == bool(codes)
