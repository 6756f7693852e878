"""Documents that are each valid may still make a file that is not."""

from dataclasses import replace

import pytest
from notation import document

from asrcoref import read_corefud, validate, verify_release, write_corefud
from asrcoref.core.trees import with_deps
from asrcoref.release.findings import examine
from asrcoref.release.record import DocumentRecord, ReleaseError, ReleaseRecord
from asrcoref.release.settings import ReleaseSettings
from asrcoref.release.writing import Part, write_release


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
        (
            _same,
            lambda sentence: sentence.with_comment("sent_id", "a-1"),
            ["id a-1 is in both a and b"],
        ),
    ],
)
def test_a_release_of_valid_documents_is_refused_if_their_file_is_not_valid(tmp_path, first, second, codes):
    documents, parts = [], []
    for name, change, line in (("a", first, "[e1 il] dort"), ("b", second, "[e2 elle] lit")):
        write_corefud(document(line, name), path := tmp_path / f"{name}.conllu")
        (read,) = read_corefud(path)
        write_corefud(changed := replace(read, sentences=tuple(map(change, read.sentences))), path)
        assert [problem for problem in validate(path) if problem.severity == "error"] == []
        parts.append(Part(found := examine(changed, ()), path, None))
        documents.append(DocumentRecord.of(found, id=name, split="train", origin="projected"))
    settings = ReleaseSettings(name="A", version="1", licence="CC0 1.0", folder=str(tmp_path / "releases"))
    record = ReleaseRecord(about=settings.about, language="fr", provenance={}, documents=documents)
    if codes:
        with pytest.raises(ReleaseError, match=codes[0]):
            write_release(settings, record, parts)
        assert not settings.path("fr").exists()
    else:
        assert verify_release(write_release(settings, record, parts)) == []
